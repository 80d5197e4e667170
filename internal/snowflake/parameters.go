package snowflake

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
)

// Parameters are session parameters, by their lower-case names.
type Parameters map[string]string

// QuotedCase is the parameter under which a name in double quotes becomes upper case too.
const QuotedCase = "quoted_identifiers_ignore_case"

const zonedFormat = "YYYY-MM-DD HH24:MI:SS.FF3 TZHTZM"

// An account or a user may change any session parameter. These two sets have each one that can change a result.
// The others serve other drivers, DDL, logging, Parquet files or transactions, or can only make a statement fail.
// SEARCH_PATH cannot be set at a login, so our SQL writes every name in full.
var (
	// delivery decides what arrives of a result, and whether a change lasts.
	delivery = Parameters{
		"rows_per_resultset":      "0",
		"multi_statement_count":   "1",
		"autocommit":              "true",
		"go_query_result_format":  "ARROW",
		"json_indent":             "2",
		"geography_output_format": "GeoJSON",
		"geometry_output_format":  "GeoJSON",
	}
	// dialect decides what a statement means. These are Snowflake's defaults.
	dialect = Parameters{
		QuotedCase:                         "false",
		"default_null_ordering":            "LAST",
		"error_on_nondeterministic_merge":  "true",
		"error_on_nondeterministic_update": "false",
		"strict_json_output":               "false",
		"week_start":                       "0",
		"week_of_year_policy":              "0",
		"two_digit_century_start":          "1970",
		"timestamp_day_is_always_24h":      "false",
		"timestamp_type_mapping":           "TIMESTAMP_NTZ",
		"binary_input_format":              "HEX",
		"date_input_format":                "AUTO",
		"time_input_format":                "AUTO",
		"timestamp_input_format":           "AUTO",
		"binary_output_format":             "HEX",
		"date_output_format":               "YYYY-MM-DD",
		"time_output_format":               "HH24:MI:SS",
		"timestamp_ntz_output_format":      "YYYY-MM-DD HH24:MI:SS.FF3",
		"timestamp_ltz_output_format":      zonedFormat,
		"timestamp_tz_output_format":       zonedFormat,
		"timestamp_output_format":          zonedFormat,
	}
)

// Dialect names the parameters that decide what a statement means, such as the first day of a week.
func Dialect() []string { return slices.Sorted(maps.Keys(dialect)) }

// loginParameters go with the login itself, and so cost no statement.
func (o SessionOptions) loginParameters() map[string]*string {
	all := Parameters{
		"timezone":                     cmp.Or(o.TimeZone, "UTC"),
		"query_tag":                    QueryTag,
		"statement_timeout_in_seconds": strconv.Itoa(int(math.Ceil(o.StatementTimeout.Seconds()))),
		"client_telemetry_enabled":     "false",
		// With more, the driver reads far ahead of a slow consumer, and memory grows with the result.
		"client_prefetch_threads": "2",
	}
	for _, set := range []Parameters{delivery, dialect, o.Parameters} {
		maps.Copy(all, set)
	}
	forDriver := map[string]*string{}
	for name, value := range all {
		if !slices.Contains(o.Inherits, name) {
			forDriver[name] = &value
		}
	}
	return forDriver
}
