package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/sheet"
)

// The driver's names for the types of columns.
const (
	typeFloat   = "REAL"
	typeText    = "TEXT"
	typeVariant = "VARIANT"
	typeDate    = "DATE"
	typeTime    = "TIME"
	typeNTZ     = "TIMESTAMP_NTZ"
	typeLTZ     = "TIMESTAMP_LTZ"
	typeTZ      = "TIMESTAMP_TZ"
)

func isNumeric(columnType string) bool {
	return columnType == "FIXED" || columnType == typeFloat || columnType == "DECFLOAT"
}

// cell is a value with every digit that Snowflake has of it.
type cell struct {
	text   string
	isNull bool
}

func (c cell) String() string {
	if c.isNull {
		return "NULL"
	}
	return c.text
}

func newCell(value any, columnType string) cell {
	switch v := value.(type) {
	case nil:
		return cell{isNull: true}
	case string:
		return cell{text: v}
	case []byte:
		return cell{text: fmt.Sprintf("%X", v)}
	case time.Time:
		return cell{text: v.Format(layoutOf(columnType))}
	case float64:
		if size := math.Abs(v); size >= 1e-6 && size < 1e21 {
			return cell{text: strconv.FormatFloat(v, 'f', -1, 64)}
		}
	}
	return cell{text: fmt.Sprint(value)}
}

func layoutOf(columnType string) string {
	switch columnType {
	case typeDate:
		return time.DateOnly
	case typeTime:
		return "15:04:05.999999999"
	case typeNTZ:
		return "2006-01-02 15:04:05.999999999"
	}
	return "2006-01-02 15:04:05.999999999 -07:00"
}

// appendCSV adds a line as Snowflake unloads one. Unlike encoding/csv it quotes all text, so that NULL and empty text differ.
func appendCSV(line []byte, columns []column, row []cell) []byte {
	for i, c := range row {
		if i > 0 {
			line = append(line, ',')
		}
		switch text := sheet.Defuse(c.text); {
		case c.isNull:
		case columns[i].isNumeric:
			line = append(line, text...)
		default:
			line = append(append(append(line, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
		}
	}
	return append(line, '\r', '\n')
}

func csvHeader(columns []column) []byte {
	row := make([]cell, len(columns))
	for i, c := range columns {
		row[i].text = c.heading
	}
	return appendCSV(nil, make([]column, len(columns)), row)
}
