package report

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/job"
	"github.com/snowgauge/snowgauge/internal/notify"
)

// find returns an item, or a row as the table has it now. It logs in only for a name that may be a row's.
func (a *Account) find(ctx context.Context, name string) (*definition, tableRow, error) {
	var names []string
	for i, item := range a.Config.Items {
		if item.Name.Is(name) {
			return a.Config.defineItem(&a.Config.Items[i]), tableRow{}, nil
		}
		names = append(names, string(item.Name))
	}
	if a.Config.Table != nil {
		names = append(names, "row-<ROWNUMBER>")
	}
	name = strings.TrimSpace(name)
	if a.Config.Table == nil || !isRowName(name) || strings.EqualFold(name, rowContent{}.name()) {
		return nil, tableRow{}, fault.New(fault.Usage, "there is no such report: %.80q; choose from %s", name, strings.Join(names, ", "))
	}
	_, number, _ := strings.Cut(name, "-")
	rows, err := a.readAgain(ctx, tableRow{rowContent: rowContent{Number: number}})
	if err != nil {
		return nil, tableRow{}, fault.In(stepTable, err)
	} else if len(rows) == 0 {
		return nil, tableRow{}, fault.New(fault.Usage, "there is no such report: the table has no ROWNUMBER %s", number)
	}
	d := a.Config.defineRow(rows[0].rowContent)
	if d.refusal != nil {
		return nil, tableRow{}, fmt.Errorf("%s is refused: %w", d.name, d.refusal)
	}
	return d, rows[0], nil
}

// Delivery is what a run by hand did.
type Delivery struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
	// Email and Slack are where it went.
	Email string `json:"email,omitempty"`
	Slack string `json:"slack,omitempty"`
}

func (d Delivery) String() string {
	summary := d.Name + ": " + notify.Count(d.Rows, "row")
	if d.Email != "" {
		summary += "; mailed to " + d.Email
	}
	if d.Slack != "" {
		summary += "; posted to " + d.Slack
	}
	if d.Email == "" && d.Slack == "" {
		summary += "; nothing was sent"
	}
	return summary
}

// RunNow runs and sends a report once, outside its schedule. It stores only the outcome, since `serve` may be running.
func (a *Account) RunNow(ctx context.Context, name string) (Delivery, error) {
	d, row, err := a.find(ctx, name)
	if err != nil {
		return Delivery{}, err
	}
	now := a.Clock.Now()
	r := &run{account: a, definition: d, slot: now, started: now, remember: func(milestones) {}}
	if d.row != nil {
		if err := r.claimNow(ctx, row); err != nil {
			return Delivery{}, err
		}
	}
	err = r.execute(ctx)
	r.ended = a.Clock.Now()
	a.record(d.name, r.outcome(err))
	lingering, cancel := linger(ctx)
	defer cancel()
	otherErr := errors.Join(fault.In(stepTable, a.markEnded(lingering, r.endings(err))), fault.In(job.StepSave, a.outcomes.Save(ctx)))

	sent := Delivery{Name: d.name, Rows: r.reached.Rows}
	if r.reached.Mailed {
		sent.Email = joinAddresses(r.recipients)
	}
	if r.reached.Posted {
		sent.Slack = r.slack
	}
	if err != nil && (r.reached.Mailed || r.reached.Posted) {
		err = fmt.Errorf("%s, but %w", sent, err)
	}
	return sent, errors.Join(err, otherErr)
}

func (r *run) claimNow(ctx context.Context, row tableRow) error {
	a, claim := r.account, r.account.newClaim()
	after, err := a.claim(ctx, []tableRow{row}, claim, func(row tableRow) bool { return !a.isHeld(row) })
	row = after[r.name]
	switch {
	case err != nil:
		return fault.In(stepTable, err)
	case row.isClaimedBy(claim):
		r.definition, r.claim = a.Config.defineRow(row.rowContent), claim
		return nil
	case !row.isActive:
		return fmt.Errorf("%s is switched off; set its ISACTIVE, or look at it with --dry-run", r.name)
	}
	start, _ := a.startOf(row)
	return fmt.Errorf("%s has been running since %s", r.name, start.In(a.zone()).Format(time.DateTime))
}
