package report

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/snowgauge/snowgauge/internal/job"
	"github.com/snowgauge/snowgauge/internal/state"
)

// Store holds what is known of one account's reports, by name. It outlasts a reload.
type Store struct {
	*job.Runner
	rows       *state.Records[storedRow]
	deliveries *state.Records[delivery]
	// outcomes are written by `report run` too, beside `serve`.
	outcomes *state.Records[outcome]
	// readAt holds when the table was last read, by scope.
	readAt *state.Records[time.Time]
	// reading keeps an older read of the table from being applied after a newer one.
	reading sync.Mutex
}

// storedRow is an active row as it was last read.
type storedRow struct {
	rowContent
	// Scope is the account and table that it is from.
	Scope string `json:"scope"`
	// Since is the last read without the row, if it is new. Its slots count from then.
	Since time.Time `json:"since"`
}

// delivery is how far a report has come with its latest slot.
type delivery struct {
	Slot    time.Time  `json:"slot"`
	Reached milestones `json:"reached"`
	// IsUnderWay is stored before an attempt, so a process that finds it set follows one that died.
	IsUnderWay bool `json:"is_under_way"`
	// Claims holds this instance's latest, by which it knows its own after a crash.
	Claims []string `json:"claims"`
}

func (d delivery) hasClaimed(row tableRow) bool { return slices.Contains(d.Claims, row.lastStart) }

// outcome is how an attempt went.
type outcome struct {
	// Slot is the start of a run that had no slot, or was another instance's.
	Slot        time.Time `json:"slot"`
	Ended       time.Time `json:"ended"`
	LastSuccess time.Time `json:"last_success"`
	Claim       string    `json:"claim"`
	Error       string    `json:"error"`
	// Rows and Seconds are nil unless this instance saw the attempt end.
	Rows    *int     `json:"rows"`
	Seconds *float64 `json:"seconds"`
}

// OpenStore does not contact Snowflake.
func OpenStore(ctx context.Context, runner *job.Runner) (*Store, error) {
	s := &Store{Runner: runner}
	var errs [4]error
	s.rows, errs[0] = state.LoadRecords[storedRow](ctx, s.DB, "report rows", s.Account)
	s.deliveries, errs[1] = state.LoadRecords[delivery](ctx, s.DB, "report deliveries", s.Account)
	s.outcomes, errs[2] = state.LoadRecords[outcome](ctx, s.DB, "report outcomes", s.Account)
	s.readAt, errs[3] = state.LoadRecords[time.Time](ctx, s.DB, "report tables", s.Account)
	return s, errors.Join(errs[:]...)
}

// Recover records how the attempts of a process that died have ended. It is for `serve`, before any begins.
func (s *Store) Recover(ctx context.Context) {
	for name, d := range s.deliveries.All() {
		if !d.IsUnderWay {
			continue
		}
		o := outcome{Slot: d.Slot, Ended: s.Clock.Now(), Error: errInterrupted.Error()}
		if d.Reached.IsComplete {
			o.Error, o.Rows = reasonOf(d.Reached.shortfall()), &d.Reached.Rows
		}
		if len(d.Claims) > 0 {
			o.Claim = d.Claims[len(d.Claims)-1]
		}
		s.record(name, o)
		s.deliveries.Update(name, func(d *delivery) { d.IsUnderWay = false })
	}
	s.save(ctx)
}

// Refresh picks up what `report run` has stored.
func (s *Store) Refresh(ctx context.Context) error { return s.outcomes.Refresh(ctx) }

func (s *Store) record(name string, o outcome) {
	s.outcomes.Update(name, func(last *outcome) {
		if o.LastSuccess = last.LastSuccess; o.Error == "" {
			o.LastSuccess = o.Ended
		}
		*last = o
	})
}

// save only logs a failure, since the next call stores the same changes.
func (s *Store) save(ctx context.Context) {
	if err := cmp.Or(s.outcomes.Save(ctx), s.deliveries.Save(ctx), s.rows.Save(ctx), s.readAt.Save(ctx)); err != nil {
		s.Log.Note(job.StepSave, err)
	}
}
