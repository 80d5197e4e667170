package report

import (
	"regexp"
	"strings"
)

// A spreadsheet takes text that matches formulaPattern as a whole for a formula, unless an apostrophe comes first.
// Snowflake applies the same patterns when it unloads.
const (
	formulaPattern  = `[[:space:]]*[-=+@＝＋－＠].*`
	negativePattern = `-[0-9]+([.][0-9]+)?([eE][-+]?[0-9]+)?`
)

var (
	formulaStart   = regexp.MustCompile(`^` + strings.TrimSuffix(formulaPattern, ".*"))
	negativeNumber = regexp.MustCompile(`^` + negativePattern + `$`)
)

func defuse(text string) string {
	if formulaStart.MatchString(text) && !negativeNumber.MatchString(text) {
		return "'" + text
	}
	return text
}

// appendCSV adds a line as Snowflake unloads one. Unlike encoding/csv it quotes all text, so that NULL and empty text differ.
func appendCSV(line []byte, columns []column, row []cell) []byte {
	for i, c := range row {
		if i > 0 {
			line = append(line, ',')
		}
		switch text := defuse(c.text); {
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
