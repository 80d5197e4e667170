package dialect

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/snowgauge/snowgauge/internal/sandbox/sferr"
)

// Kind is a family of data types, named as on Snowflake's wire.
type Kind string

// The kinds of value. TIMESTAMP_TZ is held as TimestampLTZ, and OBJECT and ARRAY as Variant.
const (
	Fixed        Kind = "fixed"
	Real         Kind = "real"
	Text         Kind = "text"
	Boolean      Kind = "boolean"
	Date         Kind = "date"
	Time         Kind = "time"
	TimestampNTZ Kind = "timestamp_ntz"
	TimestampLTZ Kind = "timestamp_ltz"
	Variant      Kind = "variant"
)

// MaxPrecision is the most digits that a NUMBER has.
const MaxPrecision = 38

// Type is a data type.
type Type struct {
	Kind Kind
	// Precision is the digits of a Fixed, or the most characters of a Text, where 0 is no limit.
	Precision int
	Scale     int
}

// Column is a column of a table or a result.
type Column struct {
	Name string
	Type
}

func (p *Parser) dataType() Type {
	name := p.take(wordToken)
	var t Type
	switch name {
	case "NUMBER", "NUMERIC", "DECIMAL", "DEC", "INT", "INTEGER", "BIGINT", "SMALLINT", "TINYINT", "BYTEINT":
		t = Type{Kind: Fixed, Precision: MaxPrecision}
	case "FLOAT", "FLOAT4", "FLOAT8", "DOUBLE", "REAL":
		p.Accept("PRECISION")
		return Type{Kind: Real}
	case "VARCHAR", "STRING", "TEXT", "NVARCHAR":
		t.Kind = Text
	case "CHAR", "CHARACTER":
		t = Type{Kind: Text, Precision: 1}
	case "BOOLEAN":
		return Type{Kind: Boolean}
	case "DATE":
		return Type{Kind: Date}
	case "TIME":
		t.Kind = Time
	case "TIMESTAMP", "DATETIME", "TIMESTAMP_NTZ", "TIMESTAMPNTZ":
		t.Kind = TimestampNTZ
	case "TIMESTAMP_LTZ", "TIMESTAMPLTZ", "TIMESTAMP_TZ", "TIMESTAMPTZ":
		t.Kind = TimestampLTZ
	case "VARIANT", "OBJECT", "ARRAY":
		return Type{Kind: Variant}
	default:
		p.Fail(sferr.Compilation(sferr.UnknownType, "Unsupported data type '%s'.", name))
	}
	if p.Accept("(") {
		t.Precision = p.integer()
		if t.Kind == Fixed && p.Accept(",") {
			t.Scale = p.integer()
		}
		p.Expect(")")
	}
	return t
}

// storage names the DuckDB type. Whole numbers are BIGINT, which unlike DECIMAL every function takes.
func (t Type) storage() string {
	switch t.Kind {
	case Fixed:
		if t.Scale == 0 {
			return "BIGINT"
		}
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case Real:
		return "DOUBLE"
	case Text:
		return "VARCHAR"
	case TimestampNTZ:
		return "TIMESTAMP"
	case TimestampLTZ:
		return "TIMESTAMPTZ"
	case Variant:
		return "JSON"
	}
	return strings.ToUpper(string(t.Kind))
}

// DuckDB takes a timestamp's UTC offset only directly after the seconds.
var (
	offsetAfterMinutes = regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?[ T]\d\d?:\d\d)( *(?:Z|[+-][\d:]+))$`)
	offsetAfterSeconds = regexp.MustCompile(`^(\d{4}-\d\d?-\d\d?[ T]\d\d?:\d\d:[\d.]+) *(Z|[+-][\d:]+)$`)
)

// respell rewrites a timestamp with an offset for DuckDB. A kind without a zone keeps only the wall time.
func respell(text string, to Kind) string {
	kept := "$1"
	if to == TimestampLTZ {
		kept = "$1$2"
	}
	return offsetAfterSeconds.ReplaceAllString(offsetAfterMinutes.ReplaceAllString(text, "$1:00$2"), kept)
}

// respellSQL is respell for text that is known only when the statement runs.
func respellSQL(text string, to Kind) string {
	kept := `\1`
	if to == TimestampLTZ {
		kept = `\1\2`
	}
	return fmt.Sprintf(`regexp_replace(regexp_replace(%s, '%s', '\1:00\2'), '%s', '%s')`, text, offsetAfterMinutes, offsetAfterSeconds, kept)
}

func cast(e expression, to Type) expression { return convert("CAST", e, to) }

// convert applies DuckDB's CAST or TRY_CAST with Snowflake's reading of dates and timestamps.
func convert(operator string, e expression, to Type) expression {
	plain := func(sql string) string { return operator + "(" + sql + " AS " + to.storage() + ")" }
	result := expression{sql: plain(e.sql), kind: to.Kind}
	if !to.Kind.hasDate() || e.kind.hasDate() {
		return result
	}
	if e.isString() {
		result.sql = plain(stringSQL(respell(e.value, to.Kind)))
		return result
	}
	text := "CAST(" + e.sql + " AS VARCHAR)"
	fromText := plain(respellSQL(text, to.Kind))
	fromEpoch := "to_timestamp(CAST(" + text + " AS DOUBLE))"
	if to.Kind != TimestampLTZ {
		fromEpoch = "timezone('UTC', " + fromEpoch + ")"
	}
	result.sql = fmt.Sprintf("(CASE typeof(%s) WHEN 'VARCHAR' THEN %s WHEN 'INTEGER' THEN %[3]s WHEN 'BIGINT' THEN %[3]s ELSE %s END)",
		e.sql, fromText, plain(fromEpoch), result.sql)
	return result
}

func (k Kind) hasDate() bool { return k == Date || k == TimestampNTZ || k == TimestampLTZ }
