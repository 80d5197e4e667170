package qli

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// The first three categories do not fail a job.
const (
	categorySkipped     = "Skipped"
	categoryKept        = "Kept"
	categoryRetention   = "Retention"
	categoryAccess      = "Access"
	categorySource      = "Source"
	categorySnowflake   = "Snowflake"
	categoryDisk        = "Disk"
	categoryInterrupted = "Interrupted"
	categoryState       = "State"
)

// Snowflake's error numbers.
const (
	codeUnsupported = 2
	codeTimeout     = 630
	codeNotFound    = 2003
	codeBrokenView  = 2037
	codeForbidden   = 3001
)

// Problem is something that a job or command met. Its message may quote SQL or a row, so it is never logged.
type Problem struct {
	Category string `json:"category"`
	Message  string `json:"message"`
	Hint     string `json:"hint"`

	code      int
	isPassing bool
}

func (p *Problem) Error() string {
	return (&snowflake.Error{Message: p.Message, Hint: p.Hint}).Error()
}

func explain(err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	if failure, ok := errors.AsType[*snowflake.Error](err); ok {
		return explainSnowflake(failure)
	}
	_, isPath := errors.AsType[*fs.PathError](err)
	_, isRename := errors.AsType[*os.LinkError](err)
	switch {
	case errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT):
		return &Problem{Category: categoryDisk, Message: err.Error(), Hint: hintFreeSpace}
	case isPath || isRename:
		return &Problem{Category: categoryDisk, Message: err.Error(), Hint: "make sure that the user who runs snowgauge can write there; files already written are intact"}
	}
	return &Problem{Category: categoryState, Message: err.Error(), Hint: "check the disk of --storage.path"}
}

func explainSnowflake(failure *snowflake.Error) *Problem {
	p := &Problem{
		Category: categorySnowflake,
		Message:  failure.Message,
		Hint:     strings.ReplaceAll(failure.Hint, "query_timeout", "qli.query_timeout"),
		code:     failure.Code,
		// A statement that timed out would only use up the timeout again. A refused token may be renewed, and wakes nothing.
		isPassing: (failure.Kind == snowflake.Passing && failure.Code != codeTimeout) || failure.Kind == snowflake.Refused,
	}
	switch {
	case failure.IsRefusal() || strings.Contains(p.Hint, "GRANT "):
		p.Category = categoryAccess
	case p.code == codeBrokenView:
		p.Category = categoryAccess
		p.Hint = "the view's owner must be able to read what it selects from; for QUERY_HISTORY, run: GRANT " + governanceViewer + " TO ROLE <the owner>;"
	case snowflake.IsSQLError(p.code):
		p.Category = categorySource
		p.Hint = "if qli.view or qli.query is set, correct that; otherwise Snowflake has changed a view, so upgrade snowgauge"
	case p.Hint == "":
		p.Hint = "run `snowgauge qli test` to see whether it lasts, and look for the query tag " + snowflake.QueryTag + " in Snowflake's query history"
	}
	return p
}

func interruption() Problem {
	return Problem{
		Category: categoryInterrupted,
		Message:  "the process was stopped before the job had ended",
		Hint:     "its files are complete; the next scheduled job, or `snowgauge qli run`, goes on from there",
	}
}
