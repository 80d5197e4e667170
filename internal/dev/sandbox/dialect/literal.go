package dialect

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

// Bind is a bound value as the driver sends it. A nil Value is NULL.
type Bind struct {
	Type  string  `json:"type"`
	Value *string `json:"value"`
}

// TextBinds binds strings to the positions 1, 2 and so on.
func TextBinds(values ...*string) map[string]Bind {
	binds := map[string]Bind{}
	for i, value := range values {
		binds[strconv.Itoa(i+1)] = Bind{Type: "TEXT", Value: value}
	}
	return binds
}

func (t *Translator) bind(position string) expression {
	bind, ok := t.env.Binds[position]
	if !ok {
		t.Fail(sferr.Compilation(sferr.BindNotSet, "Bind variable :%s not set.", position))
	}
	if bind.Value == nil {
		return expression{sql: "NULL"}
	}
	kind, value := Kind(strings.ToLower(bind.Type)), *bind.Value
	if kind == Text {
		return stringLiteral(value)
	}
	if kind == Real || kind == Boolean {
		return cast(stringLiteral(value), Type{Kind: kind})
	}
	n, err := strconv.ParseInt(value, 10, 64)
	switch {
	case err == nil && kind == Fixed:
		return expression{sql: fmt.Sprintf("(%d)", n), kind: Fixed, literal: true, value: value}
	case err == nil && kind == Date:
		return timeLiteral(time.UnixMilli(n).UTC(), Date)
	case err == nil && kind.hasDate():
		return timeLiteral(time.Unix(0, n).UTC(), kind)
	}
	t.Fail(sferr.Compilation(sferr.Unsupported, "Unsupported value of type %s for bind variable :%s.", bind.Type, position))
	return expression{}
}

func stringLiteral(value string) expression {
	return expression{sql: stringSQL(value), kind: Text, literal: true, value: value}
}

// stringSQL spells a string for DuckDB, whose statements end at a NUL byte.
func stringSQL(value string) string {
	quoted := "'" + strings.ReplaceAll(value, "'", "''") + "'"
	if strings.Contains(value, "\x00") {
		return "(" + strings.ReplaceAll(quoted, "\x00", "' || chr(0) || '") + ")"
	}
	return quoted
}

func numberLiteral(digits string) expression {
	e := expression{sql: digits, kind: Real, literal: true, value: digits}
	if span(digits, isDigit) == len(digits) {
		e.kind = Fixed
	}
	return e
}

// timeLiteral takes the wall time of at, in its location, for the kinds that have no zone.
func timeLiteral(at time.Time, kind Kind) expression {
	layout := "2006-01-02 15:04:05.000000"
	switch kind {
	case Date:
		layout = time.DateOnly
	case Time:
		layout = time.TimeOnly
	case TimestampLTZ:
		layout += "-07:00"
	}
	return expression{sql: fmt.Sprintf("CAST('%s' AS %s)", at.Format(layout), Type{Kind: kind}.storage()), kind: kind}
}
