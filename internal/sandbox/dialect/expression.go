package dialect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/snowgauge/snowgauge/internal/sandbox/sferr"
)

// Prelude defines what translated statements rely on. DuckDB adds only an INTEGER to a date.
const Prelude = `CREATE MACRO date_operand(x BIGINT) AS CAST(x AS INTEGER), (x DOUBLE) AS CAST(x AS INTEGER),
	(x DATE) AS x, (x INTERVAL) AS x`

// maxExpressionBytes bounds translations that repeat an operand, which double with each level.
const maxExpressionBytes = 32 << 20

// expression is a translated expression. Its sql is safe as an operand, without more parentheses.
type expression struct {
	sql     string
	kind    Kind // empty unless it is known without looking at a table
	column  bool
	literal bool
	value   string // of a literal
}

func (e expression) isString() bool { return e.literal && e.kind == Text }

func sqlOf(expressions []expression) []string {
	sql := make([]string, len(expressions))
	for i, e := range expressions {
		sql[i] = e.sql
	}
	return sql
}

func operation(parts ...string) expression {
	return expression{sql: "(" + strings.Join(parts, " ") + ")"}
}

func (t *Translator) expressionSQL() string { return t.expression().sql }

func (t *Translator) expression() expression {
	e := t.conjunction()
	for t.Accept("OR") {
		e = operation(e.sql, "OR", t.conjunction().sql)
	}
	return e
}

func (t *Translator) conjunction() expression {
	e := t.negation()
	for t.Accept("AND") {
		e = operation(e.sql, "AND", t.negation().sql)
	}
	return e
}

func (t *Translator) negation() expression {
	defer t.nest()()
	if t.Accept("NOT") {
		return operation("NOT", t.negation().sql)
	}
	return t.comparison()
}

func (t *Translator) comparison() expression {
	e := t.sum()
	for {
		operator := t.AcceptAny("=", "<>", "!=", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM",
			"IS NULL", "IS NOT NULL", "BETWEEN", "NOT BETWEEN", "IN", "NOT IN", "LIKE", "NOT LIKE", "ILIKE", "NOT ILIKE")
		switch strings.TrimPrefix(operator, "NOT ") {
		case "":
			return e
		case "IS NULL", "IS NOT NULL":
			e = operation(e.sql, operator)
		case "BETWEEN":
			e = operation(e.sql, operator, compared(t.sum(), e), t.Expect("AND"), compared(t.sum(), e))
		case "IN":
			e = operation(e.sql, operator, t.candidates(e))
		case "LIKE", "ILIKE":
			pattern := t.sum().sql
			if t.Accept("ESCAPE") {
				pattern += " ESCAPE " + stringSQL(t.Text())
			}
			e = operation(e.sql, operator, pattern)
		default:
			right := t.sum()
			e = operation(compared(e, right), operator, compared(right, e))
		}
	}
}

// compared respells a timestamp literal so that DuckDB can coerce it, unless it is compared with text.
func compared(e, with expression) string {
	respelled := respell(e.value, TimestampLTZ)
	if !e.isString() || respelled == e.value || with.literal {
		return e.sql
	}
	return fmt.Sprintf("cast_to_type(CASE typeof(%[1]s) WHEN 'VARCHAR' THEN %[2]s ELSE %[3]s END, %[1]s)", with.sql, e.sql, stringSQL(respelled))
}

func (t *Translator) candidates(sought expression) string {
	if t.atSubquery() {
		return t.subquery()
	}
	return "(" + commas(parenthesized(t.Parser, func() string { return compared(t.expression(), sought) })) + ")"
}

func (t *Translator) sum() expression {
	e := t.product()
	for {
		operator := t.AcceptAny("+", "-", "||")
		if operator == "" {
			return e
		}
		right := t.product()
		switch {
		case operator == "||":
			e = operation(e.sql, operator, right.sql)
		case e.kind == Date:
			e = operation(e.sql, operator, "date_operand("+right.sql+")")
			if right.kind == Fixed {
				e.kind = Date
			}
		default:
			e = operation(widened(e), operator, right.sql)
		}
	}
}

func (t *Translator) product() expression {
	e := t.signed()
	for {
		switch operator := t.AcceptAny("*", "/", "%"); operator {
		case "":
			return e
		case "*":
			e = operation(widened(e), operator, t.signed().sql)
		default:
			e = operation(e.sql, operator, divisor(t.signed()))
		}
	}
}

// widened keeps arithmetic on literals from overflowing DuckDB's 32-bit integers.
func widened(e expression) string {
	if _, err := strconv.ParseInt(e.value, 10, 32); err == nil && e.kind == Fixed {
		return cast(e, Type{Kind: Fixed}).sql
	}
	return e.sql
}

// divisor fails on zero, where DuckDB would answer infinity or NULL.
func divisor(e expression) string {
	return fmt.Sprintf("(CASE WHEN %[1]s = 0 THEN error('Division by zero') ELSE %[1]s END)", e.sql)
}

func (t *Translator) signed() expression {
	defer t.nest()()
	if sign := t.AcceptAny("-", "+"); sign != "" {
		operand := t.signed()
		e := operation(sign, operand.sql)
		if operand.kind == Fixed {
			e.kind = Fixed
		}
		return e
	}
	e := t.primary()
	for len(e.sql) <= maxExpressionBytes && t.Accept("::") {
		e = cast(e, t.dataType())
	}
	if len(e.sql) > maxExpressionBytes {
		t.Fail(sferr.Compilation(sferr.Syntax, "the expression is too large."))
		return expression{}
	}
	return e
}

func (t *Translator) primary() expression {
	switch next := t.peek(0); {
	case next.kind == numberToken:
		return numberLiteral(t.next().text)
	case next.kind == stringToken:
		return stringLiteral(t.Text())
	case next.kind == bindToken:
		return t.bind(t.next().text)
	case t.Is("NULL"), t.Is("TRUE"), t.Is("FALSE"):
		return expression{sql: t.next().text}
	case t.atSubquery():
		return expression{sql: t.subquery()}
	case t.Accept("("):
		e := t.expression()
		t.Expect(")")
		return e
	case t.Accept("EXISTS"):
		return operation("EXISTS", t.subquery())
	case t.Accept("CASE"):
		return t.caseExpression()
	case t.Is("CAST ("), t.Is("TRY_CAST ("):
		return t.castExpression()
	case next.kind == wordToken && t.peek(1).kind == stringToken:
		return t.typedLiteral()
	case next.kind == wordToken && t.atIdent() && t.Is(next.text+" ("):
		return t.call()
	case t.Is("CURRENT_DATE"), t.Is("CURRENT_TIME"), t.Is("CURRENT_TIMESTAMP"), t.Is("LOCALTIMESTAMP"), t.Is("CURRENT_USER"):
		return t.function(t.next().text, nil)
	}
	return t.columnReference()
}

func (t *Translator) columnReference() expression {
	name := t.Name()
	sql := identifier(name.Last())
	if len(name) > 1 {
		sql = identifier(name[len(name)-2]) + "." + sql
	}
	return expression{sql: sql, column: true}
}

func (t *Translator) caseExpression() expression {
	parts := []string{"CASE"}
	if !t.Is("WHEN") {
		parts = append(parts, t.expressionSQL())
	}
	for t.Accept("WHEN") {
		parts = append(parts, "WHEN", t.expressionSQL(), t.Expect("THEN"), t.expressionSQL())
	}
	return operation(append(parts, t.condition("ELSE"), t.Expect("END"))...)
}

func (t *Translator) castExpression() expression {
	operator := t.next().text
	t.Expect("(")
	operand := t.expression()
	t.Expect("AS")
	e := convert(operator, operand, t.dataType())
	t.Expect(")")
	return e
}

// typedLiteral reads DATE '2026-12-31', INTERVAL '1 day, 2 hours' and their like.
func (t *Translator) typedLiteral() expression {
	if t.Accept("INTERVAL") {
		return operation("INTERVAL", stringSQL(strings.ReplaceAll(t.Text(), ",", " ")))
	}
	to := t.dataType()
	return cast(stringLiteral(t.Text()), to)
}

func (t *Translator) call() expression {
	name := t.next().text
	t.Expect("(")
	var args []expression
	switch {
	case name == "COUNT" && t.Accept("*"):
		args = []expression{{sql: "*"}}
	case takesDatePart(name):
		args = []expression{t.datePart()}
		t.Expect(",", "FROM")
		args = append(args, List(t.Parser, t.expression)...)
	case t.Accept("DISTINCT"):
		args = List(t.Parser, t.expression)
		args[0] = expression{sql: "DISTINCT " + args[0].sql}
	case !t.Is(")"):
		args = List(t.Parser, t.expression)
	}
	t.Expect(")")
	e := t.function(name, args)
	if t.Accept("OVER") {
		e = operation(e.sql, "OVER", t.window())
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
