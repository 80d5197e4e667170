package snowflake

import (
	"fmt"
	"strconv"
	"time"
)

// Row is one row of a result, valid until the next is read. Columns go by their upper-case
// name, since Snowflake adds and reorders them, and a missing one reads as NULL.
type Row struct {
	columns map[string]int
	values  []any
}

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
