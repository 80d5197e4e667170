package report

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/state"
)

// ErrUnknown is wrapped by the error for a name that no report has.
var ErrUnknown = errors.New("there is no such report")

// find returns an item, or a row as the table has it now.
func (c *control) find(ctx context.Context, name string) (*definition, tableRow, error) {
	for i, item := range c.Config.Items {
		if item.Name.Is(name) {
			return c.Config.defineItem(&c.Config.Items[i]), tableRow{}, nil
		}
	}
	_, number, _ := strings.Cut(strings.TrimSpace(name), "-")
	row, err := c.readOne(ctx, number)
	if err != nil {
		return nil, row, stepTable.failed(err)
	} else if row.Number == "" {
		return nil, row, fmt.Errorf("%w: the table has no ROWNUMBER %s", ErrUnknown, number)
	}
	d := c.Config.defineRow(row.rowContent)
	if d.refusal != nil {
		return nil, row, fmt.Errorf("%s is refused: %w", d.name, d.refusal)
	}
	return d, row, nil
}

// withReport logs in only for a name that may be a report's.
func (a *Account) withReport(ctx context.Context, name string, work func(*control, *definition, tableRow) error) error {
	var names []string
	isKnown := a.Config.Table != nil && isRowName(strings.TrimSpace(name)) && strings.ContainsAny(name, "0123456789")
	for _, item := range a.Config.Items {
		names, isKnown = append(names, string(item.Name)), isKnown || item.Name.Is(name)
	}
	if a.Config.Table != nil {
		names = append(names, "row-<ROWNUMBER>")
	}
	if !isKnown {
		return fmt.Errorf("%w: %.80q; choose from %s", ErrUnknown, name, strings.Join(names, ", "))
	}
	return a.withControl(ctx, func(c *control) error {
		d, row, err := c.find(ctx, name)
		if err != nil {
			return err
		}
		return work(c, d, row)
	})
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
	summary := d.Name + ": " + countRows(d.Rows)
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

// RunNow runs and sends a report once, outside its schedule. The outcome is stored for `serve` if db is not nil.
func (a *Account) RunNow(ctx context.Context, db *sql.DB, name string) (delivery Delivery, err error) {
	err = a.withReport(ctx, name, func(c *control, d *definition, row tableRow) (err error) {
		started, claim := a.Clock.Now(), ""
		r := &run{control: c, definition: d, slot: started, remember: func(milestones) {}}
		if d.row == nil {
			err = r.execute(ctx)
		} else {
			claim = a.newClaim()
			if row, err = c.claimNow(ctx, row, claim); err != nil {
				return err
			}
			err = r.executeRow(ctx, row)
		}
		o, statusErr := r.finish(ctx, claim, started, err)
		if delivery = (Delivery{Name: d.name, Rows: r.reached.Rows}); r.reached.Mailed {
			delivery.Email = joinAddresses(r.recipients)
		}
		if r.reached.Posted {
			delivery.Slack = r.slack
		}
		if err != nil && (r.reached.Mailed || r.reached.Posted) {
			err = fmt.Errorf("%s, but %w", delivery, err)
		}
		return errors.Join(err, statusErr, stepState.failed(a.storeOutcome(context.WithoutCancel(ctx), db, d.name, o)))
	})
	return delivery, err
}

func (c *control) claimNow(ctx context.Context, row tableRow, claim string) (tableRow, error) {
	name := row.name()
	row, won, err := c.claim(ctx, row, claim, func(row tableRow) bool { return !c.isHeld(row) })
	switch start, _ := c.startOf(row); {
	case err != nil || won:
		return row, stepTable.failed(err)
	case !row.isActive:
		return row, fmt.Errorf("%s is switched off; set its ISACTIVE, or look at it with --dry-run", name)
	default:
		return row, fmt.Errorf("%s has been running since %s", name, start.In(c.zone()).Format(time.DateTime))
	}
}

// storeOutcome leaves the rest of the state to `serve`, which may be running.
func (a *Account) storeOutcome(ctx context.Context, db *sql.DB, name string, o outcome) error {
	p, err := a.loadPlan(ctx, db)
	if err != nil || db == nil || p.replacesAll {
		return err
	}
	p.record(name, o)
	_, err = db.ExecContext(ctx, replaceOutcome, a.Name, name, state.JSON(p.outcomes[name]))
	return err
}
