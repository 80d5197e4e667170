package dialect

import (
	"fmt"
	"strings"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

// Kind is a family of data types, named as on Snowflake's wire.
type Kind string

// The kinds of value. OBJECT and ARRAY are held as Variant, and a table holds TimestampTZ as TimestampLTZ.
const (
	Fixed        Kind = "fixed"
	Real         Kind = "real"
	Text         Kind = "text"
	Boolean      Kind = "boolean"
	Date         Kind = "date"
	Time         Kind = "time"
	TimestampNTZ Kind = "timestamp_ntz"
	TimestampLTZ Kind = "timestamp_ltz"
	TimestampTZ  Kind = "timestamp_tz"
	Binary       Kind = "binary"
	Variant      Kind = "variant"
)

// MaxPrecision is the most digits that a NUMBER has.
const MaxPrecision = 38

// Int64Precision is the most digits of a whole number that is held in 64 bits.
const Int64Precision = 19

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
		t = Type{Kind: Fixed, Precision: Int64Precision}
	case "FLOAT", "FLOAT4", "FLOAT8", "DOUBLE", "REAL":
		p.Accept("PRECISION")
		return Type{Kind: Real}
	case "VARCHAR", "STRING", "TEXT", "NVARCHAR":
		t.Kind = Text
	case "CHAR", "CHARACTER":
		t = Type{Kind: Text, Precision: 1}
	case "BINARY", "VARBINARY":
		t.Kind = Binary
	case "BOOLEAN":
		return Type{Kind: Boolean}
	case "DATE":
		return Type{Kind: Date}
	case "TIME":
		t.Kind = Time
	case "TIMESTAMP", "DATETIME", "TIMESTAMP_NTZ", "TIMESTAMPNTZ":
		t.Kind = TimestampNTZ
	case "TIMESTAMP_LTZ", "TIMESTAMPLTZ":
		t.Kind = TimestampLTZ
	case "TIMESTAMP_TZ", "TIMESTAMPTZ":
		t.Kind = TimestampTZ
	case "VARIANT", "OBJECT", "ARRAY":
		return Type{Kind: Variant}
	default:
		p.Fail(sferr.Compilation(sferr.UnknownType, "Unsupported data type '%s'.", name))
	}
	if p.Accept("(") {
		t.Precision = p.Integer()
		if t.Kind == Fixed && p.Accept(",") {
			t.Scale = p.Integer()
		}
		p.Expect(")")
	}
	return t
}

// storage names the DuckDB type. Whole numbers are integers, which unlike DECIMAL every function takes.
func (t Type) storage() string {
	switch t.Kind {
	case Fixed:
		if t.Scale == 0 && t.Precision <= Int64Precision {
			return "BIGINT"
		}
		if t.Scale == 0 {
			return "HUGEINT"
		}
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case Real:
		return "DOUBLE"
	case Text:
		return "VARCHAR"
	case TimestampNTZ:
		return "TIMESTAMP"
	case TimestampLTZ, TimestampTZ:
		return "TIMESTAMPTZ"
	case Binary:
		return "BLOB"
	case Variant:
		return "JSON"
	}
	return strings.ToUpper(string(t.Kind))
}

func (k Kind) hasDate() bool { return k == Date || k == TimestampNTZ || k == TimestampLTZ }
