package engine

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/dialect"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

var (
	storedName    = regexp.MustCompile(`\$[\w^$]+`)
	unknownColumn = regexp.MustCompile(`(?:Referenced column|Referenced table|column named) "([^"]*)"`)
)

// asSnowflake gives a failure the number that Snowflake would. A cancelled statement fails with the cause.
func asSnowflake(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	failure, ok := errors.AsType[*duckdb.Error](err)
	if !ok {
		return err
	}
	// The other lines quote the translated statement, which the caller never wrote.
	message, _, _ := strings.Cut(failure.Msg, "\n")
	_, message, _ = strings.Cut(message, ": ")
	if match := unknownColumn.FindStringSubmatch(message); match != nil {
		return sferr.Compilation(sferr.InvalidIdentifier, "invalid identifier '%s'", dialect.Name{dialect.OriginalName(match[1])})
	}
	if failure.Type != duckdb.ErrorTypeConversion { // That one quotes a value, and no name.
		message = storedName.ReplaceAllStringFunc(message, dialect.OriginalName)
	}
	says := func(text string) bool { return strings.Contains(message, text) }
	switch {
	case says("Division by zero"):
		return sferr.New(sferr.DivisionByZero, "Division by zero")
	case says(sferr.Numbered(sferr.TryCastType).Message):
		return sferr.Numbered(sferr.TryCastType)
	case says("NOT NULL constraint"):
		return sferr.New(sferr.NullInNotNullColumn, "NULL result in a non-nullable column")
	case says("CHECK constraint"):
		return sferr.New(sferr.StringWouldTruncate, "String is too long and would be truncated")
	case says("GROUP BY clause"):
		return sferr.Compilation(sferr.NotGrouped, "%s", message)
	case says("columns but"), says("columns available but"), says("in REPLACE list not found"):
		return sferr.Compilation(sferr.ValueCount, "Insert value list does not match column list")
	}
	switch failure.Type {
	case duckdb.ErrorTypeParser, duckdb.ErrorTypeSyntax, duckdb.ErrorTypeCatalog:
		return sferr.Compilation(sferr.Syntax, "%s", message)
	case duckdb.ErrorTypeBinder:
		return sferr.Compilation(sferr.ArgumentTypes, "%s", message)
	case duckdb.ErrorTypeConversion, duckdb.ErrorTypeInvalidInput, duckdb.ErrorTypeOutOfRange:
		if says("timestamp") || says("date") {
			return sferr.New(sferr.TimeNotRecognized, "%s", message)
		}
		return sferr.New(sferr.NumberNotRecognized, "%s", message)
	}
	return sferr.From(errors.New(message))
}
