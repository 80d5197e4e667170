package dialect

import "github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"

func (t *Translator) call() expression {
	name := t.next().text
	t.Expect("(")
	var args []expression
	var clauses aggregateClauses
	switch {
	case name == "GET_PRESIGNED_URL":
		return t.presignedURL()
	case name == "COUNT" && t.Accept("*"):
		args = []expression{{sql: "*"}}
	case (name == "HASH" || name == "HASH_AGG") && t.Accept("*"):
		args = []expression{{sql: "*COLUMNS(*)"}}
	case name == "POSITION":
		args = []expression{t.sum()}
		t.Expect(",", "IN")
		args = append(args, t.expression())
	case takesDatePart(name):
		args = []expression{t.datePart()}
		t.Expect(",", "FROM")
		args = append(args, List(t.Parser, t.expression)...)
	case !t.Is(")"):
		clauses.distinct = t.AcceptAny("DISTINCT")
		args = List(t.Parser, t.expression)
	}
	t.Expect(")")
	if t.Accept("WITHIN GROUP (") {
		clauses.order = t.orderBy()
		t.Expect(")")
	}
	clauses.nulls = t.AcceptAny("IGNORE NULLS", "RESPECT NULLS")
	if t.Accept("OVER") {
		clauses.window = " OVER " + t.window()
	}
	if e, ok := aggregate(name, args, clauses); ok {
		return e
	}
	e := t.function(name, args)
	if clauses != (aggregateClauses{}) {
		t.Fail(sferr.Compilation(sferr.Syntax, "Invalid function type [%s] for an aggregate or window.", name))
	}
	return e
}

func (t *Translator) window() string {
	sql := t.Expect("(")
	if t.Accept("PARTITION BY") {
		sql += "PARTITION BY " + commas(List(t.Parser, t.expressionSQL))
	}
	sql += t.orderBy()
	if frame := t.AcceptAny("ROWS BETWEEN", "RANGE BETWEEN"); frame != "" {
		sql += " " + frame + " " + t.frameBound() + " " + t.Expect("AND") + " " + t.frameBound()
	}
	return sql + t.Expect(")")
}

func (t *Translator) frameBound() string {
	if bound := t.AcceptAny("CURRENT ROW", "UNBOUNDED PRECEDING", "UNBOUNDED FOLLOWING"); bound != "" {
		return bound
	}
	return t.constant() + " " + t.Expect("PRECEDING", "FOLLOWING")
}
