package dialect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

// Prelude defines what translated statements rely on. DuckDB adds only an INTEGER to a date.
const Prelude = `CREATE MACRO date_operand(x BIGINT) AS CAST(x AS INTEGER), (x DOUBLE) AS CAST(x AS INTEGER),
	(x DATE) AS x, (x INTERVAL) AS x;` + textMacros + formatMacros + variantMacros

// maxExpressionBytes bounds translations that repeat an operand, which double with each level.
const maxExpressionBytes = 32 << 20

// expression is a translated expression. Its sql is safe as an operand, without more parentheses.
type expression struct {
	sql    string
	kind   Kind // empty unless it is known without looking at a table
	column bool
	// aggregate marks the call of one, whose type DuckDB does not know yet when it picks among macros.
	aggregate bool
	literal   bool
	value     string // of a literal
	// exact is a timestamp with the offset and nanoseconds that DuckDB's own lack. See exactTime.
	exact string
	// json is a variant as compact text, where that is cheaper than printing sql.
	json string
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
			e = concatenation(e, right)
		case e.kind == Date && !right.aggregate:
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
	if n, err := strconv.ParseFloat(e.value, 64); err == nil && n != 0 {
		return e.sql
	}
	return fmt.Sprintf("(CASE WHEN %[1]s = 0 THEN %[2]s ELSE %[1]s END)", e.sql, failure("Division by zero"))
}

// failure is a number that fails with a message when it is computed.
// DuckDB's error() counts as a side effect, which would bar a later use of the column's alias.
func failure(message string) string { return "CAST(" + stringSQL(message) + " AS TINYINT)" }

func (t *Translator) signed() expression {
	defer t.nest()()
	if sign := t.AcceptAny("-", "+"); sign != "" {
		operand := t.signed()
		e := operation(sign, operand.sql)
		if operand.kind == Fixed {
			e.kind, e.value = Fixed, sign+operand.value
		}
		return e
	}
	e := t.primary()
	for len(e.sql) <= maxExpressionBytes {
		switch {
		case t.Accept("::"):
			e = t.explicitCast("CAST", e, t.dataType())
		case t.Is(":"), t.Is("["):
			e = t.path(e)
		case t.Accept("COLLATE"):
			e = t.collated(e, t.Text())
		default:
			return e
		}
	}
	t.Fail(sferr.Compilation(sferr.Syntax, "the expression is too large."))
	return expression{}
}

func (t *Translator) primary() expression {
	switch next := t.peek(0); {
	case next.kind == numberToken:
		return numberLiteral(t.next().text)
	case next.kind == stringToken:
		return stringLiteral(t.Text())
	case next.kind == bindToken:
		return t.bind(t.next().text)
	case next.kind == positionToken:
		return expression{sql: columnAt(t.next().text)}
	case t.Accept("["):
		return t.arrayConstant()
	case t.Accept("{"):
		return t.objectConstant()
	case t.Is("NULL"), t.Is("TRUE"), t.Is("FALSE"):
		return expression{sql: t.next().text}
	case t.atSubquery():
		return expression{sql: t.subquery()}
	case t.Accept("("):
		items := List(t.Parser, t.expression)
		t.Expect(")")
		if len(items) > 1 {
			return operation(commas(sqlOf(items)))
		}
		return items[0]
	case t.Accept("EXISTS"):
		return operation("EXISTS", t.subquery())
	case t.Accept("CASE"):
		return t.caseExpression()
	case t.Is("CAST ("), t.Is("TRY_CAST ("):
		return t.castExpression()
	case next.kind == wordToken && t.peek(1).kind == stringToken:
		return t.typedLiteral()
	case next.kind == wordToken && t.Is(next.text+" (") && (t.atIdent() || next.text == "RLIKE") && next.text != "IDENTIFIER":
		return t.call()
	case t.Is("CURRENT_DATE"), t.Is("CURRENT_TIME"), t.Is("CURRENT_TIMESTAMP"), t.Is("LOCALTIMESTAMP"), t.Is("CURRENT_USER"):
		return t.function(t.next().text, nil)
	}
	return t.columnReference()
}

// columnAt refers to a column by its position. DuckDB's macros would take a bare #1 for a named argument.
func columnAt(position string) string { return "coalesce(#" + position + ")" }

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
	e := t.explicitCast(operator, operand, t.dataType())
	t.Expect(")")
	return e
}

// typedLiteral reads DATE '2026-12-31', INTERVAL '1 day, 2 hours' and their like.
func (t *Translator) typedLiteral() expression {
	if t.Accept("INTERVAL") {
		return operation("INTERVAL", stringSQL(strings.ReplaceAll(t.Text(), ",", " ")))
	}
	if t.Accept("X") {
		return cast(stringLiteral(t.Text()), Type{Kind: Binary})
	}
	to := t.dataType()
	return t.explicitCast("CAST", stringLiteral(t.Text()), to)
}
