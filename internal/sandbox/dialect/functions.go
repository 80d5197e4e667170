package dialect

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/snowgauge/snowgauge/internal/sandbox/sferr"
)

// sequenceColumn numbers the rows of a GENERATOR.
const sequenceColumn = "seq"

// function translates a call. The functions of this file and of datetime.go are all that there are.
func (t *Translator) function(name string, args []expression) expression {
	if value, ok := t.env.Context[name]; ok && len(args) == 0 {
		if value == "" {
			return cast(expression{sql: "NULL"}, Type{Kind: Text})
		}
		return stringLiteral(value)
	}
	if e, ok := t.dateFunction(name, args); ok {
		return e
	}
	if e, ok := conversion(name, args); ok {
		return e
	}
	if e, ok := variadic(name, args); ok {
		return e
	}
	if template := template(name, args); template != "" {
		return expression{sql: fill(template, args)}
	}
	t.Fail(sferr.Compilation(sferr.UnknownFunction, "Unknown function %s with %d argument(s).", name, len(args)))
	return expression{}
}

// fill puts the arguments in place of $1, $2 and so on, and all of them in place of $*.
func fill(template string, args []expression) string {
	pairs := []string{"$*", commas(sqlOf(args))}
	for i, arg := range args {
		pairs = append(pairs, fmt.Sprintf("$%d", i+1), arg.sql)
	}
	return strings.NewReplacer(pairs...).Replace(template)
}

func signature(name string, args []expression) string { return name + "/" + strconv.Itoa(len(args)) }

func template(name string, args []expression) string {
	switch signature(name, args) {
	case "COUNT/1", "COUNT_IF/1", "SUM/1", "AVG/1", "MIN/1", "MAX/1", "MEDIAN/1", "STDDEV/1", "ANY_VALUE/1",
		"MIN_BY/2", "MAX_BY/2", "ROW_NUMBER/0", "RANK/0", "DENSE_RANK/0", "LAG/1", "LAG/2", "LAG/3", "LEAD/1", "LEAD/2",
		"LEAD/3", "ABS/1", "SIGN/1", "FLOOR/1", "CEIL/1", "ROUND/1", "ROUND/2", "SQRT/1", "EXP/1", "LN/1", "SIN/1", "COS/1",
		"POW/2", "POWER/2", "NULLIF/2", "IFNULL/2", "LEFT/2", "RIGHT/2", "SUBSTR/2", "SUBSTR/3", "SUBSTRING/2",
		"SUBSTRING/3", "REPLACE/3", "SPLIT_PART/3", "CONTAINS/2", "TRIM/2", "LTRIM/2", "RTRIM/2":
		return name + "($*)"
	case "UPPER/1", "LOWER/1", "TRIM/1", "LTRIM/1", "RTRIM/1", "LENGTH/1", "LEN/1", "REVERSE/1", "MD5/1":
		return name + "(CAST($1 AS VARCHAR))"
	case "LPAD/3", "RPAD/3":
		return name + "(CAST($1 AS VARCHAR), CAST($2 AS INTEGER), $3)"
	case "OCTET_LENGTH/1":
		return "strlen(CAST($1 AS VARCHAR))"
	case "REPEAT/2":
		return "repeat(CAST($1 AS VARCHAR), CAST($2 AS BIGINT))"
	case "CHR/1", "CHAR/1":
		return "chr(CAST($1 AS INTEGER))"
	case "STARTSWITH/2":
		return "starts_with($*)"
	case "ENDSWITH/2":
		return "ends_with($*)"
	case "REGEXP_LIKE/2":
		return "regexp_full_match($*)"
	case "UUID_STRING/0":
		return "CAST(uuid() AS VARCHAR)"
	case "IFF/3":
		return "(CASE WHEN $1 THEN $2 ELSE $3 END)"
	case "NVL/2":
		return "coalesce($*)"
	case "NVL2/3":
		return "(CASE WHEN $1 IS NOT NULL THEN $2 ELSE $3 END)"
	case "ZEROIFNULL/1":
		return "coalesce($1, 0)"
	case "NULLIFZERO/1":
		return "nullif($1, 0)"
	case "EQUAL_NULL/2":
		return "($1 IS NOT DISTINCT FROM $2)"
	case "DIV0/2":
		return "(CASE WHEN $2 = 0 THEN 0 ELSE $1 / $2 END)"
	case "MOD/2":
		return "($1 % " + divisor(expression{sql: "$2"}) + ")"
	case "SEQ4/0", "SEQ8/0":
		return sequenceColumn
	case "RANDOM/0":
		return "CAST((random() - 0.5) * 1.8e19 AS BIGINT)"
	case "UNIFORM/3":
		if args[0].kind == Fixed && args[1].kind == Fixed {
			return "($1 + CAST(hash($3) >> 1 AS BIGINT) % ($2 - $1 + 1))"
		}
		return "($1 + hash($3) / 18446744073709551616e0 * ($2 - $1))"
	case "PARSE_JSON/1":
		return "CAST($1 AS JSON)"
	case "TO_VARIANT/1":
		return "to_json($1)"
	}
	return ""
}

func variadic(name string, args []expression) (expression, bool) {
	if len(args) == 0 {
		return expression{}, false
	}
	sql := sqlOf(args)
	switch name {
	case "COALESCE":
		return expression{sql: "coalesce(" + commas(sql) + ")"}, len(args) > 1
	case "CONCAT":
		return operation(strings.Join(append(sql, "''"), " || ")), true
	case "GREATEST", "LEAST":
		// DuckDB would skip NULLs.
		return operation("CASE WHEN", strings.Join(sql, " IS NULL OR "), "IS NULL THEN NULL ELSE", name+"("+commas(sql)+")", "END"), true
	case "DECODE":
		parts, rest := []string{"CASE"}, sql[1:]
		for ; len(rest) >= 2; rest = rest[2:] {
			parts = append(parts, "WHEN", sql[0], "IS NOT DISTINCT FROM", rest[0], "THEN", rest[1])
		}
		if len(rest) == 1 {
			parts = append(parts, "ELSE", rest[0])
		}
		return operation(append(parts, "END")...), len(args) > 2
	}
	return expression{}, false
}

// conversion translates the TO_ and TRY_TO_ functions that take no format.
func conversion(name string, args []expression) (expression, bool) {
	operator := "CAST"
	if rest, ok := strings.CutPrefix(name, "TRY_"); ok {
		operator, name = "TRY_CAST", rest
	}
	var to Type
	switch signature(name, args) {
	case "TO_CHAR/1", "TO_VARCHAR/1":
		to.Kind = Text
	case "TO_DOUBLE/1":
		to.Kind = Real
	case "TO_BOOLEAN/1":
		to.Kind = Boolean
	case "TO_DATE/1", "DATE/1":
		to.Kind = Date
	case "TO_TIME/1":
		to.Kind = Time
	case "TO_TIMESTAMP/1", "TO_TIMESTAMP_NTZ/1":
		to.Kind = TimestampNTZ
	case "TO_TIMESTAMP_LTZ/1", "TO_TIMESTAMP_TZ/1":
		to.Kind = TimestampLTZ
	case "TO_NUMBER/1", "TO_DECIMAL/1":
		to.Kind = Fixed
	case "TO_NUMBER/3", "TO_DECIMAL/3":
		precision, precisionErr := strconv.Atoi(args[1].value)
		scale, scaleErr := strconv.Atoi(args[2].value)
		if precisionErr != nil || scaleErr != nil {
			return expression{}, false
		}
		to = Type{Fixed, precision, scale}
	default:
		return expression{}, false
	}
	return convert(operator, args[0], to), true
}
