package display

import (
	"fmt"
	"io"
	"time"

	"github.com/snowgauge/snowgauge/internal/qli"
)

const hourLayout = "2006-01-02 15:04"

// Jobs prints the job table.
func Jobs(out io.Writer, jobs []qli.Job) error {
	var p page
	if len(jobs) == 0 {
		p.line("No job has run with this --storage.path.")
	}
	header := []string{"ID", "STARTED (UTC)", "TRIGGER", "FROM", "TO", "FOUND", "ADDED", "SKIPPED", "FILES", "DURATION", "STATUS", "ERRORS"}
	table(&p, "", jobs, header, func(j qli.Job) []string {
		return []string{
			fmt.Sprint(j.ID), j.Started.Format(time.DateTime), j.Trigger, j.From.Format(hourLayout), j.To.Format(hourLayout),
			number(j.Found), number(j.Added), number(j.Skipped), number(j.Files), duration(j.Seconds), string(j.Status), number(len(j.Problems)),
		}
	})
	return p.print(out)
}

// Job prints one job with its errors.
func Job(out io.Writer, j *qli.Job) error {
	var p page
	p.line("Job %d: %s", j.ID, j.Status)
	p.line("  Started   %s UTC (%s)", j.Started.Format(time.DateTime), j.Trigger)
	p.line("  Duration  %s", duration(j.Seconds))
	p.line("  Range     %s", j.Range)
	p.line("  Rows      %s found, %s written, %s added, %s skipped", number(j.Found), number(j.Written), number(j.Added), number(j.Skipped))
	p.line("  Files     %s written, %s kept, %s removed", number(j.Files), number(j.Kept), number(j.Removed))
	for _, problem := range j.Problems {
		p.line("")
		p.line("  Category  %s", problem.Category)
		p.line("  Message   %s", problem.Message)
		p.line("  Hint      %s", problem.Hint)
	}
	return p.print(out)
}
