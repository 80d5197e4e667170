package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/snowgauge/snowgauge/internal/cli/terminal"
	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/job"
	"github.com/snowgauge/snowgauge/internal/notify"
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
	RetryAt     time.Time `json:"retry_at,omitzero"`
	IsSlowed    bool      `json:"is_slowed,omitempty"`
	LastRun     time.Time `json:"last_run,omitzero"`
	LastSuccess time.Time `json:"last_success,omitzero"`
	Result      Result    `json:"result"`
	// Error may quote the report's SQL, data and recipients.
	Error   string   `json:"error,omitempty"`
	Rows    *int     `json:"rows,omitempty"`
	Seconds *float64 `json:"duration_seconds,omitempty"`
	// CreditsADay is what its resumes cost on an X-Small. Only List works it out.
	CreditsADay *float64 `json:"credits_a_day,omitempty"`
}

// Statuses describes every report, from memory.
func (a *Account) Statuses() []Status {
	statuses := []Status{}
	for _, d := range a.definitions() {
		statuses = append(statuses, a.statusOf(d))
	}
	return statuses
}

func (a *Account) statusOf(d *definition) Status {
	o, zone := a.outcomes.Get(d.name), a.zone()
	status := Status{
		Name: d.name, Schedule: d.schedule.String(), Format: d.format, Result: Succeeded,
		LastRun: o.Ended.In(zone), LastSuccess: o.LastSuccess.In(zone), Error: o.Error, Rows: o.Rows, Seconds: o.Seconds,
	}
	switch {
	case d.refusal != nil:
		status.Result, status.Error = Refused, reasonOf(d.refusal)
		return status
	case o.Ended.IsZero():
		status.Result = NotRun
	case o.Error != "":
		status.Result = Failed
	}
	planned := a.Status(a.jobOf(d))
	status.NextRun, status.RetryAt, status.IsSlowed = planned.Next.In(zone), planned.RetryAt.In(zone), planned.IsSlowed
	return status
}

// List is Statuses with costs, and with the table as `serve` last read it. Only if it never has is the table read now.
func (a *Account) List(ctx context.Context) (statuses []Status, readAt time.Time, err error) {
	if a.Config.Table != nil && a.readAt.Get(a.scope()).IsZero() {
		rows, err := a.readAll(ctx)
		if err != nil {
			return nil, readAt, fault.In(stepTable, err)
		}
		a.apply(rows, a.Clock.Now())
	}
	statuses, costs := []Status{}, map[string]*float64{}
	for _, d := range a.definitions() {
		status := a.statusOf(d)
		if d.refusal == nil {
			if costs[status.Schedule] == nil {
				costs[status.Schedule] = new(a.creditsADay(d.schedule))
			}
			status.CreditsADay = costs[status.Schedule]
		}
		statuses = append(statuses, status)
	}
	return statuses, a.readAt.Get(a.scope()).In(a.zone()), nil
}

// PrintStatuses writes a table for people, and below it the reason for each failure.
func PrintStatuses(out io.Writer, statuses []Status) error {
	when := func(t time.Time) string {
		if t.IsZero() {
			return "-"
		}
		return t.Format(notify.MinuteLayout)
	}
	var rows [][]string
	reasons := ""
	for _, s := range statuses {
		count, credits := "-", "-"
		if s.CreditsADay != nil {
			credits = cost.Credits(*s.CreditsADay)
		}
		if s.Rows != nil && s.Result == Succeeded {
			count = strconv.Itoa(*s.Rows)
		}
		rows = append(rows, []string{s.Name, cmp.Or(s.Schedule, "-"), string(s.Format), when(s.NextRun), when(s.LastRun), string(s.Result), count, credits})
		if s.Error != "" {
			reasons += fmt.Sprintf("\n%s: %s\n", s.Name, terminal.Line(s.Error, maxErrorRunes))
		}
		if !s.RetryAt.IsZero() {
			reasons += fmt.Sprintf("%s is retried by %s.\n", s.Name, when(s.RetryAt))
		} else if s.IsSlowed {
			reasons += s.Name + " keeps failing, so it runs less often than its schedule says.\n"
		}
	}
	if err := terminal.Table(out, []string{"REPORT", "SCHEDULE", "FORMAT", "NEXT RUN", "LAST RUN", "RESULT", "ROWS", "CREDITS A DAY"}, rows); err != nil {
		return err
	}
	_, err := io.WriteString(out, reasons)
	return err
}

// creditsPerWake is the minute for which a resume is billed at least, on an X-Small.
const creditsPerWake = 1.0 / 60

// creditsADay is the least that a schedule adds to the bill, by its slots that fall in no burst.
// It averages over whole weeks, and over as many as a rare schedule needs.
func (a *Account) creditsADay(schedule job.Schedule) float64 {
	const enoughSlots, mostDays = 100, 52 * 7
	bursts, sharesBursts := job.Every(a.RefreshInterval), a.Client.Config.IsOwnWarehouse(a.Config.Warehouse)
	now := a.Clock.Now()
	var slots, wakes, days int
	for slot := schedule.Next(now, a.Config.TimeZone); slots < enoughSlots && days < mostDays; {
		days += 7
		for end := now.AddDate(0, 0, days); !slot.After(end); slot = schedule.Next(slot, a.Config.TimeZone) {
			if slots++; !sharesBursts || !bursts.Has(slot, job.Zone{}) {
				wakes++
			}
		}
	}
	return float64(wakes) * creditsPerWake / float64(days)
}

func describeCost(creditsADay float64) string {
	if creditsADay == 0 {
		return "it shares the bursts' resumes"
	}
	return "its resumes cost " + cost.Credits(creditsADay) + " credits a day on an X-Small"
}
