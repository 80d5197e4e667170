package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// ordering is a query's outermost ORDER BY. RESULT_SCAN does not promise to keep
// the order of a result, so an unload has to sort by the same keys again.
type ordering struct {
	// statement is the query, with a column added at the end for each key that it did not select.
	statement string
	added     int
	keys      []sortKey
}

// sortKey is a column by its name or its position from 1, or else all columns.
type sortKey struct {
	name      string
	position  int
	direction string
}

// orderingOf has no keys if the statement has no order that can be repeated.
func orderingOf(statement string) ordering {
	asItIs := ordering{statement: statement}
	w := wordsOf(statement)
	for w.is(0, "(") && w.after(0) == len(w) {
		w = w[1 : len(w)-1]
	}
	orderBy := w.clause(0, "ORDER")
	if !isQuery(w) || !w.is(orderBy+1, "BY") {
		return asItIs
	}
	list := w.selectList()
	canAdd := len(list) > 0 && w.clause(0, "UNION", "INTERSECT", "EXCEPT", "MINUS") == len(w)
	names, aliases := outputNames(list)

	var o ordering
	var additions strings.Builder
	for _, term := range w[orderBy+2 : w.clause(min(orderBy+3, len(w)), "LIMIT", "OFFSET", "FETCH", "FOR")].split() {
		key, term := cutDirection(term)
		if len(term) == 0 {
			return asItIs
		}
		text := statement[term[0].start:term[len(term)-1].end]
		position, err := strconv.Atoi(text)
		switch {
		case strings.EqualFold(text, "ALL"):
		case err == nil:
			key.position = position
		case len(term) == 1 && term[0].name() != "" && (!canAdd || slices.Contains(names, term[0].name())):
			key.name = term[0].name()
		case !canAdd || term.mentions(aliases): // in the select list, that name might mean a table's column instead
			return asItIs
		default:
			o.added++
			key.name = fmt.Sprintf("SNOWGAUGE_SORT_%d", o.added)
			fmt.Fprintf(&additions, ", %s AS %s", text, key.name)
		}
		o.keys = append(o.keys, key)
	}
	if o.statement = statement; o.added > 0 {
		end := list[len(list)-1].end
		o.statement = statement[:end] + additions.String() + statement[end:]
	}
	return o
}

// clause returns the place of the first of the keywords from start on, outside any brackets, or len(w).
func (w words) clause(start int, keywords ...string) int {
	for i := start; i < len(w); i++ {
		if w[i].depth == w[0].depth && w.is(i, keywords...) && !w.is(i-1, ".", ":") {
			return i
		}
	}
	return len(w)
}

// selectList returns what stands between the outermost SELECT and its FROM, if there are both.
func (w words) selectList() words {
	start := w.clause(0, "SELECT") + 1
	end := w.clause(start, "FROM")
	for end < len(w) && (w.is(end-1, "DISTINCT") || (w.is(end+1, "FIRST", "LAST") && w.is(end+2, "OVER", "IGNORE", "RESPECT"))) {
		end = w.clause(end+1, "FROM")
	}
	if end == len(w) {
		return nil
	}
	if w.is(end-1, ",") {
		end--
	}
	return w[start:end]
}

// split cuts a list at the commas outside brackets.
func (w words) split() (parts []words) {
	for len(w) > 0 {
		comma := w.clause(0, ",")
		parts, w = append(parts, w[:comma]), w[min(comma+1, len(w)):]
	}
	return parts
}

// outputNames returns the names that a select list gives its columns, and those among them that are aliases.
func outputNames(list words) (names, aliases []string) {
	for list.is(0, "DISTINCT", "ALL") {
		list = list[1:]
	}
	if list.is(0, "TOP") && len(list) > 2 {
		list = list[2:]
	}
	for _, item := range list.split() {
		last := len(item) - 1
		if last < 0 || item[last].name() == "" {
			continue
		}
		isColumn := last == 0 || (last == 2 && item.is(1, "."))
		isAlias := last > 0 && (item.is(last-1, ")", "]") || item[last-1].name() != "" || strings.HasSuffix(item[last-1].Text, "'"))
		if isColumn || isAlias {
			names = append(names, item[last].name())
		}
		if isAlias {
			aliases = append(aliases, item[last].name())
		}
	}
	return names, aliases
}

// mentions reports whether an expression has one of the names, other than after a dot or as a function's.
func (w words) mentions(names []string) bool {
	for i := range w {
		if slices.Contains(names, w[i].name()) && !w.is(i-1, ".") && !w.is(i+1, "(") {
			return true
		}
	}
	return false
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

// orderBy returns the clause for a result with these columns, which column writes by their place from 0.
// It is empty unless each key is clearly one column.
func (o ordering) orderBy(columns []snowflake.Column, column func(int) string) string {
	var terms []string
	for _, key := range o.keys {
		found := 0
		for i, c := range columns {
			if isAll := key.name == "" && key.position == 0; isAll || key.position == i+1 || (key.name != "" && key.name == c.Name) {
				terms = append(terms, column(i)+key.direction)
				found++
			}
		}
		if found == 0 || (found > 1 && key.name != "") {
			return ""
		}
	}
	if len(terms) == 0 {
		return ""
	}
	return " ORDER BY " + strings.Join(terms, ", ")
}
