package report

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

var errOrderLost = errors.New("the file would not be in the order of the query's ORDER BY; select each key as a column with a name of its own, and sort by those names")

// ordering is a query's outermost ORDER BY. RESULT_SCAN does not promise to keep
// the order of a result, so an unload has to sort by the same keys again.
type ordering struct {
	// statement is the query, with a column added at the end for each key that it did not select.
	statement string
	added     int
	keys      []sortKey
	// needsProof says that an added key has an alias in it. Snowflake does not document
	// whether ORDER BY takes that for the alias or for a table's column of the same name.
	needsProof bool
}

// sortKey is a column by its name or its position from 1, or else all columns.
type sortKey struct {
	name       string
	position   int
	direction  string
	isOptional bool
}

// ordering has no keys unless the result is unloaded.
func (d *definition) ordering() ordering {
	if d.format != FormatStage {
		return ordering{statement: d.statement}
	}
	return orderingOf(d.statement)
}

func orderingOf(statement string) ordering {
	o := ordering{statement: statement}
	w := wordsOf(statement)
	if w.is(0, "SHOW") { // its documented order
		for _, name := range []string{"database_name", "schema_name", "name"} {
			o.keys = append(o.keys, sortKey{name: name, isOptional: true})
		}
		return o
	} else if !isQuery(w) {
		return o
	}
	w = w.withoutBrackets()
	orderBy := w.clause(0, "ORDER")
	if !w.is(orderBy+1, "BY") {
		return o
	}
	terms := w[orderBy+2 : w.clause(min(orderBy+3, len(w)), "LIMIT", "OFFSET", "FETCH", "FOR")]
	var list words // without one, ORDER BY sees only the result's columns
	if !w.hasSetOperator() {
		list = w.selectList()
	}
	outputs := outputsOf(list)

	var additions strings.Builder
	for _, term := range terms.split() {
		key, term := cutDirection(term)
		if len(term) == 0 {
			return ordering{statement: statement} // it does not compile
		}
		position, err := strconv.Atoi(term.in(statement))
		switch {
		case len(term) == 1 && term.is(0, "ALL"):
		case err == nil:
			key.position = position
		case len(term) == 1 && term[0].name() != "" && (len(list) == 0 || outputs.names[term[0].name()]):
			key.name = term[0].name()
		default:
			text, hasAlias := outputs.selectable(term, statement)
			o.added, o.needsProof = o.added+1, o.needsProof || hasAlias
			key.name = fmt.Sprintf("SNOWGAUGE_SORT_%d", o.added)
			fmt.Fprintf(&additions, ", %s AS %s", text, key.name)
		}
		o.keys = append(o.keys, key)
	}
	if o.added > 0 && len(list) == 0 {
		o.statement = fmt.Sprintf("SELECT *%s FROM (%s) ORDER BY %s", &additions, statement, terms.in(statement))
	} else if o.added > 0 {
		end := list[len(list)-1].end
		o.statement = statement[:end] + additions.String() + statement[end:]
	}
	return o
}

func (w words) hasSetOperator() bool {
	return w.clause(0, "UNION", "INTERSECT", "EXCEPT", "MINUS") < len(w)
}

// withoutBrackets returns the query within (query), or within WITH ... (query).
func (w words) withoutBrackets() words {
	for len(w) > 2 && w.is(len(w)-1, ")") && w.clause(0, "SELECT", "ORDER") == len(w) && !w.hasSetOperator() {
		open := len(w) - 2
		for open > 0 && w[open].depth > w[0].depth {
			open--
		}
		w = w[open+1 : len(w)-1]
	}
	return w
}

func cutDirection(term words) (key sortKey, expression words) {
	end := len(term)
	if term.is(end-2, "NULLS") && term.is(end-1, "FIRST", "LAST") {
		end -= 2
	}
	if term.is(end-1, "ASC", "DESC") {
		end--
	}
	for _, w := range term[end:] {
		key.direction += " " + w.name()
	}
	return key, term[:end]
}

// sortColumn is a key by its place in the result, from 0.
type sortColumn struct {
	source    int
	direction string
}

// in finds the keys in a result with these columns.
func (o ordering) in(columns []snowflake.Column) (found []sortColumn, err error) {
	for _, key := range o.keys {
		before := len(found)
		for i, c := range columns {
			if isAll := key.name == "" && key.position == 0; isAll || key.position == i+1 || (key.name != "" && key.name == c.Name) {
				found = append(found, sortColumn{i, key.direction})
			}
		}
		if key.name != "" && len(found) != before+1 && !key.isOptional {
			return nil, errOrderLost
		}
	}
	return found, nil
}
