package report

import (
	"fmt"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// The parts of a run, as an error names them.
const (
	stepLogin       = "login"
	stepTable       = "reports table"
	stepQuery       = "query"
	stepUnload      = "unload"
	stepSMTP        = "mail"
	stepIntegration = "SYSTEM$SEND_EMAIL"
	stepSlack       = "Slack"
)

// aboutUsersText is for an error that may quote a report's SQL, data or recipients, or be caused by them.
func aboutUsersText(err error) error {
	if err == nil {
		return nil
	}
	failure := *fault.From(err)
	if failure.Redacted = "it failed"; failure.Code != 0 {
		failure.Redacted = fmt.Sprintf("Snowflake's error %06d", failure.Code)
	}
	// These numbers are for faults in a statement or its data, whichever Snowflake adds.
	if failure.Class == fault.Transient && failure.Code >= 1000 && failure.Code < 200_000 {
		failure.Class = fault.Permanent
	}
	return &failure
}

// aboutReport fits a hint to SQL that somebody else wrote.
func aboutReport(err error, d *definition) error {
	fitted := *fault.From(err)
	switch fitted.Code {
	case snowflake.CodeUnknownColumn, snowflake.CodeSyntax:
		fitted.Hint = ""
	case snowflake.CodeTimeout: // another attempt would cost as much again
		fitted.Class, fitted.Hint = fault.Permanent, fmt.Sprintf("make the query faster, or raise the report's timeout of %s", d.timeout)
	default:
		return err
	}
	return &fitted
}
