package report

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/snowgauge/snowgauge/internal/cli/terminal"
)

// Result is how a report stands.
type Result string

// Refused is for a row that cannot be run as it is written.
const (
	NotRun    Result = "not run"
	Succeeded Result = "ok"
	Failed    Result = "failed"
	Refused   Result = "refused"
)

// Status is a report's next run and last result. Its times are in the reports' zone.
type Status struct {
	Name        string    `json:"name"`
	Schedule    string    `json:"schedule"`
	Format      Format    `json:"format"`
	NextRun     time.Time `json:"next_run,omitzero"`
	LastRun     time.Time `json:"last_run,omitzero"`
	LastSuccess time.Time `json:"last_success,omitzero"`
	Result      Result    `json:"result"`
	// Error may quote the report's SQL, data and recipients.
	Error   string   `json:"error,omitempty"`
	Rows    *int     `json:"rows,omitempty"`
	Seconds *float64 `json:"duration_seconds,omitempty"`
}

func (p *plan) statuses() []Status {
	statuses := []Status{}
	for _, e := range p.sorted() {
		statuses = append(statuses, p.status(e))
	}
	return statuses
}

func (p *plan) status(e *entry) Status {
	o, zone := p.outcomes[e.name], p.zone()
	status := Status{
		Name: e.name, Schedule: e.schedule.String(), Format: e.format, Result: Succeeded,
		LastRun: o.Ended.In(zone), LastSuccess: o.LastSuccess.In(zone), Error: o.Error, Rows: o.Rows, Seconds: o.Seconds,
	}
	switch {
	case e.refusal != nil:
		status.Result, status.Error = Refused, reasonOf(e.refusal)
		return status
	case o.Ended.IsZero():
		status.Result = NotRun
	case o.Error != "":
		status.Result = Failed
	}
	status.NextRun = p.nextRun(e).In(zone)
	return status
}

// List describes every report, with the table as `serve` last read it. Only if it never has is the table read now. db may be nil.
func (a *Account) List(ctx context.Context, db *sql.DB) (_ []Status, readAt time.Time, err error) {
	p, err := a.loadPlan(ctx, db)
	if err != nil {
		return nil, time.Time{}, err
	}
	if a.Config.Table != nil && p.ledger.ReadAt.IsZero() {
		err = a.withControl(ctx, func(c *control) error {
			rows, err := c.readAll(ctx)
			p.absorb(rows, a.Clock.Now())
			return stepTable.failed(err)
		})
	}
	return p.statuses(), p.ledger.ReadAt.In(a.zone()), err
}

func (a *Account) withControl(ctx context.Context, work func(*control) error) error {
	c, err := a.openControl(ctx)
	if err != nil {
		return stepLogin.failed(err)
	}
	return errors.Join(work(c), c.session.Close(ctx))
}

// PrintStatuses writes a table for people, and below it the reason for each failure.
func PrintStatuses(out io.Writer, statuses []Status) error {
	when := func(t time.Time) string {
		if t.IsZero() {
			return "-"
		}
		return t.Format(minuteLayout)
	}
	var rows [][]string
	reasons := ""
	for _, s := range statuses {
		count := "-"
		if s.Rows != nil && s.Result == Succeeded {
			count = strconv.Itoa(*s.Rows)
		}
		rows = append(rows, []string{s.Name, cmp.Or(s.Schedule, "-"), string(s.Format), when(s.NextRun), when(s.LastRun), string(s.Result), count})
		if s.Error != "" {
			reasons += fmt.Sprintf("\n%s: %s\n", s.Name, terminal.Line(s.Error, maxErrorRunes))
		}
	}
	if err := terminal.Table(out, []string{"REPORT", "SCHEDULE", "FORMAT", "NEXT RUN", "LAST RUN", "RESULT", "ROWS"}, rows); err != nil {
		return err
	}
	_, err := io.WriteString(out, reasons)
	return err
}
