package engine

import (
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/snowgauge/snowgauge/internal/sandbox/dialect"
	"github.com/snowgauge/snowgauge/internal/sandbox/sferr"
)

// bigintPrecision marks the columns whose values are int64.
const bigintPrecision = 19

// Rows is the result of a query.
type Rows struct {
	Columns []dialect.Column
	rows    *sql.Rows
}

// IsInt64 reports whether the values of a Fixed column are int64. Otherwise they are a *big.Int,
// to be divided by ten to the power of the scale.
func IsInt64(t dialect.Type) bool { return t.Precision == bigintPrecision && t.Scale == 0 }

func newRows(rows *sql.Rows) (*Rows, error) {
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	result := &Rows{rows: rows}
	for _, column := range types {
		t, err := snowflakeType(column.DatabaseTypeName())
		if err != nil {
			return nil, err
		}
		result.Columns = append(result.Columns, dialect.Column{Name: dialect.OriginalName(column.Name()), Type: t})
	}
	return result, nil
}

func snowflakeType(stored string) (dialect.Type, error) {
	var t dialect.Type
	switch stored {
	case "TINYINT", "INTEGER", "BIGINT":
		t = dialect.Type{Kind: dialect.Fixed, Precision: bigintPrecision}
	case "HUGEINT":
		t = dialect.Type{Kind: dialect.Fixed, Precision: dialect.MaxPrecision}
	case "DOUBLE":
		t.Kind = dialect.Real
	case "VARCHAR", "NULL":
		t.Kind = dialect.Text
	case "BOOLEAN":
		t.Kind = dialect.Boolean
	case "DATE":
		t.Kind = dialect.Date
	case "TIME":
		t.Kind = dialect.Time
	case "TIMESTAMP":
		t.Kind = dialect.TimestampNTZ
	case "TIMESTAMPTZ":
		t.Kind = dialect.TimestampLTZ
	case "JSON":
		t.Kind = dialect.Variant
	default:
		t.Kind = dialect.Fixed
		if _, err := fmt.Sscanf(stored, "DECIMAL(%d,%d)", &t.Precision, &t.Scale); err != nil {
			return t, sferr.Compilation(sferr.UnknownType, "Unsupported data type '%s'.", stored)
		}
		if IsInt64(t) {
			t.Precision++
		}
	}
	return t, nil
}

// Each calls visit with every row, in a slice that it reuses. A value is nil, a number (see IsInt64),
// a float64, a bool, a time.Time or a string, which for a Variant is JSON.
func (r *Rows) Each(visit func(row []any) error) error {
	row := make([]any, len(r.Columns))
	targets := make([]any, len(row))
	for i := range row {
		targets[i] = &row[i]
	}
	for r.rows.Next() {
		if err := r.rows.Scan(targets...); err != nil {
			return err
		}
		for i, column := range r.Columns {
			var err error
			if row[i], err = plainValue(row[i], column.Kind); err != nil {
				return err
			}
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return r.rows.Err()
}

func plainValue(value any, kind dialect.Kind) (any, error) {
	if kind == dialect.Variant && value != nil {
		text, err := json.MarshalIndent(value, "", "  ")
		return string(text), err
	}
	switch v := value.(type) {
	case int8:
		return int64(v), nil
	case int32:
		return int64(v), nil
	case duckdb.Decimal:
		return v.Value, nil
	}
	return value, nil
}
