package report

import (
	"errors"
	"fmt"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/notify"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// step is a part of a run, as an error names it.
type step string

const (
	stepLogin  step = "login"
	stepTable  step = "reports table"
	stepState  step = "saving state"
	stepQuery  step = "query"
	stepUnload step = "unload"
)

// failure is an error and the step at which it happened.
type failure struct {
	step step
	err  error
}

func (f *failure) Error() string { return fmt.Sprintf("%s: %v", f.step, f.err) }
func (f *failure) Unwrap() error { return f.err }

// failed returns nil for nil.
func (s step) failed(err error) error {
	if err == nil {
		return nil
	}
	return &failure{s, err}
}

// isPassing reports whether another attempt may go better.
func isPassing(err error) bool {
	if fault, ok := errors.AsType[*snowflake.Error](err); ok {
		// From 1000 on, the numbers are for faults in a statement or its data, whichever Snowflake adds.
		return fault.Kind != snowflake.Lasting && (fault.Code < 1000 || fault.Code >= 200_000)
	}
	return fault.IsTransient(err) || errors.Is(err, errInterrupted)
}

const minuteLayout = notify.MinuteLayout

func countRows(n int) string { return notify.Count(n, "row") }

// forLog returns an error without what may quote a report's SQL, data or recipients.
func forLog(err error) string {
	f, ok := errors.AsType[*failure](err)
	_, isFault := err.(*fault.Error)
	switch {
	case isFault:
		return fault.Redact(err).Error()
	case errors.Is(err, errInterrupted):
		return errInterrupted.Error()
	case !ok:
		return "the row is refused"
	case f.step == stepQuery, f.step == stepUnload:
		if code := snowflake.AsError(f.err).Code; code != 0 {
			return fmt.Sprintf("%s: Snowflake's error %06d", f.step, code)
		}
		return string(f.step) + " failed"
	}
	return f.Error()
}

// Snowflake's numbers for which the usual hint is about snowgauge's own SQL or settings.
const (
	codeTimeout       = 630
	codeUnknownColumn = 904
	codeSyntax        = 1003
)

// aboutReport fits an error to SQL that somebody else wrote.
func aboutReport(err error, d *definition) error {
	fault, ok := errors.AsType[*snowflake.Error](err)
	if !ok {
		return err
	}
	fitted := *fault
	switch fault.Code {
	case codeUnknownColumn, codeSyntax:
		fitted.Hint = ""
	case codeTimeout: // another attempt would cost as much again
		fitted.Kind, fitted.Hint = snowflake.Lasting, fmt.Sprintf("make the query faster, or raise the report's timeout of %s", d.timeout)
	}
	return &fitted
}
