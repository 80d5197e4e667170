package snowflake

import (
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Row is one row of a result, valid until the next is read. Columns go by their upper-case
// name, since Snowflake adds and reorders them, and a missing one reads as NULL.
type Row struct {
	columns map[string]int
	values  []any
}

// Column describes a column of a result.
type Column struct {
	// Name is in the letter case that Snowflake gave it.
	Name string
	// Type is the driver's name for it, such as FIXED, REAL, TEXT or TIMESTAMP_NTZ.
	Type  string
	Scale int
}

// newRow returns a row, its columns, and the targets through which Scan fills it.
func newRow(types []*sql.ColumnType) (Row, []Column, []any) {
	row := Row{columns: map[string]int{}, values: make([]any, len(types))}
	columns, targets := make([]Column, len(types)), make([]any, len(types))
	for i, column := range types {
		_, scale, _ := column.DecimalSize()
		columns[i] = Column{Name: column.Name(), Type: column.DatabaseTypeName(), Scale: int(scale)}
		row.columns[strings.ToUpper(column.Name())], targets[i] = i, &row.values[i]
	}
	return row, columns, targets
}

// Values returns the row in the order of its columns, as the driver gives it: nil for NULL, and NUMBER as text.
func (r Row) Values() []any { return r.values }

// IsNull reports whether the value is NULL or the column missing.
func (r Row) IsNull(column string) bool { return r.value(column) == nil }

// Has reports whether the result has the column.
func (r Row) Has(column string) bool {
	_, has := r.columns[column]
	return has
}

func (r Row) value(column string) any {
	if i, has := r.columns[column]; has {
		return r.values[i]
	}
	return nil
}

// Text returns a value of any type as text, and "" for NULL.
func (r Row) Text(column string) string {
	if value := r.value(column); value != nil {
		return fmt.Sprint(value)
	}
	return ""
}

// Number returns a numeric value, and 0 for NULL, which is what SUM gives for nothing.
func (r Row) Number(column string) (float64, error) {
	if r.value(column) == nil {
		return 0, nil
	}
	number, err := strconv.ParseFloat(r.Text(column), 64)
	if err != nil {
		return 0, fmt.Errorf("column %s: %w", column, err)
	}
	return number, nil
}

// Time returns a date or timestamp. NULL is an error.
func (r Row) Time(column string) (time.Time, error) {
	value, isTime := r.value(column).(time.Time)
	if !isTime {
		return time.Time{}, fmt.Errorf("column %s: %q is not a date", column, r.Text(column))
	}
	return value, nil
}
