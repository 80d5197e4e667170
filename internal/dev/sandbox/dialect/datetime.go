package dialect

import (
	"strings"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

func takesDatePart(function string) bool {
	switch function {
	case "DATEADD", "TIMEADD", "TIMESTAMPADD", "DATEDIFF", "TIMEDIFF", "TIMESTAMPDIFF", "DATE_TRUNC", "DATE_PART", "EXTRACT":
		return true
	}
	return false
}

// datePart reads a unit such as DAY or 'days' and returns it as DuckDB names it.
func (t *Translator) datePart() expression {
	written := t.next().text
	part := strings.ToLower(written)
	switch part {
	case "year", "years", "y", "yy", "yyyy", "yr":
		part = "year"
	case "quarter", "quarters", "q", "qtr":
		part = "quarter"
	case "month", "months", "mm", "mon":
		part = "month"
	case "week", "weeks", "w", "wk":
		part = "week"
	case "day", "days", "d", "dd", "dayofmonth":
		part = "day"
	case "hour", "hours", "h", "hh", "hr":
		part = "hour"
	case "minute", "minutes", "m", "mi", "min":
		part = "minute"
	case "second", "seconds", "s", "sec":
		part = "second"
	case "millisecond", "milliseconds", "ms", "msec":
		part = "millisecond"
	case "microsecond", "microseconds", "us", "usec":
		part = "microsecond"
	case "dayofweek", "weekday", "dow", "dw":
		part = "dayofweek"
	case "dayofweekiso", "dow_iso":
		part = "isodow"
	case "dayofyear", "doy", "dy":
		part = "dayofyear"
	case "epoch", "epoch_second", "epoch_seconds":
		part = "epoch"
	case "epoch_millisecond", "epoch_milliseconds":
		part = "epoch_ms"
	case "epoch_microsecond", "epoch_microseconds":
		part = "epoch_us"
	case "epoch_nanosecond", "epoch_nanoseconds":
		part = "epoch_ns"
	default:
		t.Fail(sferr.Compilation(sferr.InvalidValue, "['%s'] is not a valid date/time component.", written))
	}
	return stringLiteral(part)
}

func (t *Translator) dateFunction(name string, args []expression) (expression, bool) {
	switch signature(name, args) {
	case "CURRENT_DATE/0":
		return timeLiteral(t.env.Now, Date), true
	case "CURRENT_TIME/0":
		return timeLiteral(t.env.Now, Time), true
	case "CURRENT_TIMESTAMP/0", "CURRENT_TIMESTAMP/1", "LOCALTIMESTAMP/0", "GETDATE/0", "SYSTIMESTAMP/0":
		return timeLiteral(t.env.Now, TimestampLTZ), true
	case "SYSDATE/0":
		return timeLiteral(t.env.Now.UTC(), TimestampNTZ), true
	case "DATEADD/3", "TIMEADD/3", "TIMESTAMPADD/3":
		return dateAdd(args[0].value, args[1], temporal(args[2])), true
	case "ADD_MONTHS/2":
		return dateAdd("month", args[1], temporal(args[0])), true
	case "DATEDIFF/3", "TIMEDIFF/3", "TIMESTAMPDIFF/3":
		return dateDiff(args[0], temporal(args[1]), temporal(args[2])), true
	case "DATE_TRUNC/2":
		at := temporal(args[1])
		return sameType(call("date_trunc", args[0], at), at), true
	case "DATE_PART/2", "EXTRACT/2":
		if strings.HasPrefix(args[0].value, "epoch_") {
			return cast(call(args[0].value, temporal(args[1])), Type{Kind: Fixed}), true
		}
		if args[0].value == "epoch" { // date_part would go through ICU's calendar, which is slow
			return cast(call("floor", operation(call("epoch_us", temporal(args[1])).sql, "/", "1e6")), Type{Kind: Fixed}), true
		}
		return cast(call("floor", call("date_part", args[0], temporal(args[1]))), Type{Kind: Fixed}), true
	case "YEAR/1", "QUARTER/1", "MONTH/1", "DAY/1", "DAYOFMONTH/1", "DAYOFWEEK/1", "DAYOFYEAR/1", "HOUR/1", "MINUTE/1", "SECOND/1":
		return call(name, temporal(args[0])), true
	case "DAYOFWEEKISO/1":
		return call("isodow", temporal(args[0])), true
	case "LAST_DAY/1":
		return cast(call(name, temporal(args[0])), Type{Kind: Date}), true
	case "DATE_FROM_PARTS/3":
		return expression{sql: call("make_date", args...).sql, kind: Date}, true
	case "TIMESTAMP_FROM_PARTS/6", "TIMESTAMP_NTZ_FROM_PARTS/6":
		return call("make_timestamp", args...), true
	case "TIMESTAMP_LTZ_FROM_PARTS/6":
		return call("make_timestamptz", args...), true
	case "CONVERT_TIMEZONE/2":
		instant := cast(args[1], Type{Kind: TimestampLTZ})
		wall := call("timezone", args[0], instant)
		wall.kind, wall.exact = TimestampNTZ, exactTime(TimestampTZ, instant, wall, 0)
		return wall, true
	case "CONVERT_TIMEZONE/3":
		return call("timezone", args[1], call("timezone", args[0], cast(args[2], Type{Kind: TimestampNTZ}))), true
	}
	return expression{}, false
}

func call(function string, args ...expression) expression {
	return expression{sql: function + "(" + commas(sqlOf(args)) + ")"}
}

// temporal reads a string or NULL where a date or timestamp belongs as Snowflake does: as a TIMESTAMP_NTZ.
func temporal(e expression) expression {
	if e.kind == Text || e.sql == "NULL" {
		return cast(e, Type{Kind: TimestampNTZ})
	}
	return e
}

// sameType undoes DuckDB's habit of turning dates into timestamps.
func sameType(e, like expression) expression {
	if like.kind.hasDate() {
		return expression{sql: "CAST(" + e.sql + " AS " + Type{Kind: like.kind}.storage() + ")", kind: like.kind}
	}
	return call("cast_to_type", e, like)
}

func dateAdd(part string, count, at expression) expression {
	switch part {
	case "year", "quarter", "month", "week", "day":
		return sameType(operation(at.sql, "+", "to_"+part+"s(CAST("+count.sql+" AS INTEGER))"), at)
	}
	return operation(at.sql, "+", "to_"+part+"s(CAST("+count.sql+" AS BIGINT))")
}

// dateDiff counts the boundaries between two times.
func dateDiff(part, from, to expression) expression {
	e := call("date_diff", part, call("date_trunc", part, from), call("date_trunc", part, to))
	e.kind = Fixed
	return e
}
