package dialect

import (
	"fmt"
	"strings"
)

func (t *Translator) comparison() expression {
	e := t.sum()
	for {
		operator := t.AcceptAny("=", "<>", "!=", "<", "<=", ">", ">=", "IS DISTINCT FROM", "IS NOT DISTINCT FROM",
			"IS NULL", "IS NOT NULL", "BETWEEN", "NOT BETWEEN", "IN", "NOT IN", "LIKE", "NOT LIKE", "ILIKE", "NOT ILIKE",
			"RLIKE", "NOT RLIKE", "REGEXP", "NOT REGEXP")
		switch strings.TrimPrefix(operator, "NOT ") {
		case "":
			return e
		case "IS NULL", "IS NOT NULL":
			e = operation(e.sql, operator)
		case "BETWEEN":
			e = operation(e.sql, operator, compared(t.sum(), e), t.Expect("AND"), compared(t.sum(), e))
		case "IN":
			if e.kind == Variant && t.peek(1).kind == stringToken {
				e = toText(e)
			}
			e = operation(e.sql, operator, t.candidates(e))
		case "LIKE", "ILIKE":
			e = t.like(toText(e), operator)
		case "RLIKE", "REGEXP":
			e = t.function("REGEXP_LIKE", []expression{e, t.sum()})
			if strings.HasPrefix(operator, "NOT ") {
				e = operation("NOT", e.sql)
			}
		default:
			right := t.sum()
			if e.kind == Variant && right.kind == Text || e.kind == Text && right.kind == Variant {
				e, right = toText(e), toText(right)
			}
			e = operation(compared(e, right), operator, compared(right, e))
		}
	}
}

// like reads the patterns after LIKE or ILIKE. Snowflake has no NOT LIKE ANY and no ILIKE ALL.
func (t *Translator) like(subject expression, operator string) expression {
	var patterns []expression
	joint := " OR "
	switch {
	case operator == "LIKE" && t.Accept("ALL"):
		joint, patterns = " AND ", parenthesized(t.Parser, t.expression)
	case !strings.HasPrefix(operator, "NOT ") && t.Accept("ANY"):
		patterns = parenthesized(t.Parser, t.expression)
	default:
		patterns = []expression{t.sum()}
	}
	escape := ""
	if t.Accept("ESCAPE") {
		escape = " ESCAPE " + stringSQL(t.Text())
	}
	tests := make([]string, len(patterns))
	for i, pattern := range patterns {
		tests[i] = subject.sql + " " + operator + " " + pattern.sql + escape
	}
	return operation(strings.Join(tests, joint))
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
