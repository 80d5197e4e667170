package dialect

import "strings"

// aggregateClauses is what only an aggregate or window function takes, in DuckDB's SQL.
type aggregateClauses struct{ distinct, order, nulls, window string }

func aggregate(name string, args []expression, c aggregateClauses) (expression, bool) {
	template := aggregateTemplate(name, args)
	if ordered := strings.Contains(template, "$o"); template == "" || c.order != "" && !ordered {
		return expression{}, false
	}
	return expression{sql: "(" + fill(template, args, "$d", c.distinct, "$o", c.order, "$n", c.nulls, "$w", c.window) + ")", aggregate: true}, true
}

// aggregateTemplate marks the places of DISTINCT, WITHIN GROUP's order, IGNORE NULLS and OVER with $d, $o, $n and $w.
func aggregateTemplate(name string, args []expression) string {
	switch signature(name, args) {
	case "COUNT/1", "COUNT_IF/1", "SUM/1", "AVG/1", "MIN/1", "MAX/1", "MEDIAN/1", "MODE/1", "STDDEV/1", "STDDEV_POP/1", "STDDEV_SAMP/1",
		"VARIANCE/1", "ANY_VALUE/1", "ROW_NUMBER/0", "RANK/0", "DENSE_RANK/0", "PERCENT_RANK/0", "CUME_DIST/0", "NTILE/1":
		return name + "($d $*)$w"
	case "LAG/1", "LAG/2", "LAG/3", "LEAD/1", "LEAD/2", "LEAD/3", "FIRST_VALUE/1", "LAST_VALUE/1":
		return name + "($* $n)$w"
	case "MIN_BY/2":
		return "arg_min_null($*)$w"
	case "MAX_BY/2":
		return "arg_max_null($*)$w"
	case "COUNT/2":
		return "count($d CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN ($*) END)$w"
	case "APPROX_COUNT_DISTINCT/1", "HLL/1":
		return "count(DISTINCT $1)$w"
	case "APPROX_PERCENTILE/2":
		return "quantile_cont(CAST($1 AS DOUBLE), $2)$w"
	case "PERCENTILE_CONT/1", "PERCENTILE_DISC/1":
		return name + "($1) WITHIN GROUP ($o)$w"
	case "BOOLOR_AGG/1":
		return "bool_or(CAST($1 AS BOOLEAN))$w"
	case "BOOLAND_AGG/1":
		return "bool_and(CAST($1 AS BOOLEAN))$w"
	case "BITXOR_AGG/1":
		return "bit_xor($d $1)$w"
	case "RATIO_TO_REPORT/1":
		return "$1 / nullif(sum($1)$w, 0)"
	case "LISTAGG/1":
		return "coalesce(string_agg($d $1, '' $o)$w, '')"
	case "LISTAGG/2":
		return "coalesce(string_agg($d $1, $2 $o)$w, '')"
	case "ARRAY_AGG/1":
		return "coalesce(to_json(list($d $1 $o) FILTER ($1 IS NOT NULL)$w), CAST('[]' AS JSON))"
	case "ARRAY_UNIQUE_AGG/1":
		return "coalesce(to_json(list(DISTINCT $1) FILTER ($1 IS NOT NULL)$w), CAST('[]' AS JSON))"
	}
	if name == "HASH_AGG" && len(args) > 0 {
		return "CAST(coalesce(sum($d hash($*))$w, 0) % 18446744073709551616 - 9223372036854775808 AS BIGINT)"
	}
	return ""
}
