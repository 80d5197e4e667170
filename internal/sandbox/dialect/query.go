package dialect

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/sandbox/sferr"
)

// Environment is what a statement's meaning depends on, besides its text.
type Environment struct {
	// Now is the current time, in the session's zone.
	Now   time.Time
	Binds map[string]Bind
	// Context holds the values of CURRENT_USER and its like, by function name. Empty is NULL.
	Context map[string]string
	// Resolve returns the full name of a table that the statement reads, or the reason why it may not.
	Resolve func(Name) (Name, error)
}

// Translator reads the parts of a statement that DuckDB executes, and returns them in DuckDB's SQL.
// What it returns is meaningful only if the Parser ends without a failure.
type Translator struct {
	*Parser
	// Tables lists the tables read so far.
	Tables []Name
	// Generates reports that rows come from GENERATOR, which like a table needs a warehouse.
	Generates bool

	env          Environment
	commonTables []string
	depth        int
}

// NewTranslator continues from where p stands.
func NewTranslator(p *Parser, env Environment) *Translator {
	return &Translator{Parser: p, env: env}
}

// Query reads a query.
func (t *Translator) Query() string {
	defer t.nest()()
	outer := len(t.commonTables)
	defer func() { t.commonTables = t.commonTables[:outer] }()

	var sql string
	if t.Accept("WITH") {
		sql = "WITH " + commas(List(t.Parser, t.commonTable)) + " "
	}
	first, top := t.selectBlock()
	sql += first
	for top == "" {
		operator := t.AcceptAny("UNION ALL", "UNION", "INTERSECT", "EXCEPT", "MINUS")
		if operator == "" {
			break
		}
		next, top := t.selectBlock()
		sql += " " + strings.Replace(operator, "MINUS", "EXCEPT", 1) + " "
		if top != "" {
			next = "(" + next + top + ")"
		}
		sql += next
	}
	sql += t.orderBy() + top
	if t.Accept("LIMIT") {
		sql += " LIMIT " + t.constant()
		if t.Accept("OFFSET") {
			sql += " OFFSET " + t.constant()
		}
	}
	return sql
}

// nest guards the stack against absurdly nested statements, and returns the way back out.
func (t *Translator) nest() (leave func()) {
	const maxDepth = 500
	if t.depth++; t.depth > maxDepth {
		t.Fail(sferr.Compilation(sferr.Syntax, "the statement is nested too deeply."))
	}
	return func() { t.depth-- }
}

func (t *Translator) commonTable() string {
	name := t.Ident()
	columns := t.columnAliases()
	t.Expect("AS")
	body := t.subquery()
	t.commonTables = append(t.commonTables, name)
	return commonTableStorage(name) + columns + " AS " + body
}

// commonTableStorage is spelled like no table's Storage, so neither hides the other.
func commonTableStorage(name string) string { return identifier("with " + name) }

func (t *Translator) subquery() string {
	t.Expect("(")
	sql := t.Query()
	t.Expect(")")
	return "(" + sql + ")"
}

func (t *Translator) atSubquery() bool { return t.Is("( SELECT") || t.Is("( WITH") }

// selectBlock returns TOP apart, as the LIMIT clause that has to follow any ORDER BY.
func (t *Translator) selectBlock() (sql, top string) {
	if t.Is("(") {
		return t.subquery(), ""
	}
	t.Expect("SELECT")
	sql = "SELECT " + t.AcceptAny("DISTINCT", "ALL")
	if t.peek(1).kind == numberToken && t.Accept("TOP") {
		top = " LIMIT " + t.constant()
	}
	sql += " " + commas(List(t.Parser, t.selectItem))
	if t.Accept("FROM") {
		sql += " FROM " + t.sources()
	}
	sql += t.condition("WHERE")
	if t.Accept("GROUP BY ALL") {
		sql += " GROUP BY ALL"
	} else if t.Accept("GROUP BY") {
		sql += " GROUP BY " + commas(List(t.Parser, t.expressionSQL))
	}
	return sql + t.condition("HAVING") + t.condition("QUALIFY"), top
}

func (t *Translator) selectItem() string {
	if t.Accept("*") {
		return "*"
	}
	if t.atIdent() && t.peek(1).text == "." && t.peek(2).kind == symbolToken {
		table := t.Ident()
		t.Expect(". *")
		return identifier(table) + ".*"
	}
	start := t.peek(0).start
	e := t.expression()
	written := t.source[start:t.tokens[t.at-1].end]
	if alias, ok := t.alias(); ok {
		return e.sql + " AS " + identifier(alias)
	}
	if e.column {
		return e.sql
	}
	return e.sql + " AS " + identifier(strings.ToUpper(strings.ReplaceAll(written, "\x00", "")))
}

func (t *Translator) alias() (string, bool) {
	if t.Accept("AS") || t.atIdent() && (t.peek(0).kind == quotedToken || !startsClause(t.peek(0).text)) {
		return t.Ident(), true
	}
	return "", false
}

func (t *Translator) columnAliases() string {
	if !t.Is("(") {
		return ""
	}
	return "(" + commas(parenthesized(t.Parser, func() string { return identifier(t.Ident()) })) + ")"
}

func (t *Translator) condition(keyword string) string {
	if !t.Accept(keyword) {
		return ""
	}
	return " " + keyword + " " + t.expressionSQL()
}

func (t *Translator) orderBy() string {
	if !t.Accept("ORDER BY") {
		return ""
	}
	return " ORDER BY " + commas(List(t.Parser, func() string {
		return t.expressionSQL() + " " + t.AcceptAny("ASC", "DESC") + " " + t.AcceptAny("NULLS FIRST", "NULLS LAST")
	}))
}

// constant reads a row count, for which Snowflake takes no expression.
func (t *Translator) constant() string {
	if kind := t.peek(0).kind; kind != numberToken && kind != bindToken && !t.Is("NULL") {
		t.unexpected()
	}
	return cast(t.primary(), Type{Kind: Fixed}).sql
}

func (t *Translator) sources() string {
	sql := t.rowSource()
	for {
		join := t.AcceptAny(",", "JOIN", "INNER JOIN", "CROSS JOIN", "LEFT JOIN", "LEFT OUTER JOIN",
			"RIGHT JOIN", "RIGHT OUTER JOIN", "FULL JOIN", "FULL OUTER JOIN")
		if join == "" {
			return sql
		}
		sql += " " + join + " " + t.rowSource() + t.condition("ON")
		if t.Accept("USING") {
			sql += " USING " + t.columnAliases()
		}
	}
}

func (t *Translator) rowSource() string {
	var sql, columns string
	name := fmt.Sprintf("source %d", t.at)
	switch {
	case t.Accept("TABLE ( GENERATOR ( ROWCOUNT =>"):
		sql, columns = "range("+t.constant()+")", "("+sequenceColumn+")"
		t.Expect(") )")
		t.Generates = true
	case t.Accept("VALUES"):
		sql, columns = t.valuesSource()
	case t.Accept("( VALUES"):
		sql, columns = t.valuesSource()
		t.Expect(")")
	case t.Is("("):
		sql = t.subquery()
	default:
		table := t.Name()
		sql, name = t.table(table), table.Last()
	}
	if alias, ok := t.alias(); ok {
		name = alias
		if t.Is("(") {
			columns = t.columnAliases()
		}
	}
	return sql + " AS " + identifier(name) + columns
}

func (t *Translator) table(name Name) string {
	if len(name) == 1 && slices.Contains(t.commonTables, name[0]) {
		return commonTableStorage(name[0])
	}
	full, err := t.env.Resolve(name)
	if err != nil {
		t.Fail(err)
		return ""
	}
	t.Tables = append(t.Tables, full)
	return full.Storage()
}

func (t *Translator) valuesSource() (sql, columns string) {
	width := 0
	sql = t.values(func(row []expression) []expression {
		width = len(row)
		return row
	})
	return "(" + sql + ")", "(" + commas(numberedColumns(width)) + ")"
}

// values reads the rows after VALUES and passes each through adjust.
func (t *Translator) values(adjust func([]expression) []expression) string {
	var rows []string
	for {
		rows = append(rows, "("+commas(sqlOf(adjust(parenthesized(t.Parser, t.expression))))+")")
		if !t.Is(", (") {
			return "VALUES " + commas(rows)
		}
		t.Expect(",")
	}
}

func numberedColumns(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = identifier(fmt.Sprintf("COLUMN%d", i+1))
	}
	return names
}
