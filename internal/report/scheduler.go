package report

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-kit/log"
	"github.com/go-kit/log/level"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// repairTime bounds the statuses that one read of the table writes back. The next read goes on with the rest.
const repairTime = 20 * time.Second

// Scheduler runs one account's reports at their slots.
type Scheduler struct {
	*Account
	db        *sql.DB
	logger    log.Logger
	startedAt time.Time
	// tableRead asks Run to plan again. Run closes the channel that it is sent once it has booked the warehouse.
	tableRead chan chan struct{}
	// reading keeps an older read of the table from being absorbed after a newer one.
	reading sync.Mutex

	mu   sync.Mutex
	plan *plan
}

// NewScheduler restores the stored rows and progress. It does not contact Snowflake.
func NewScheduler(ctx context.Context, account *Account, db *sql.DB, logger log.Logger) (*Scheduler, error) {
	p, err := account.loadPlan(ctx, db)
	if err != nil {
		return nil, err
	}
	s := &Scheduler{Account: account, db: db, logger: log.With(logger, "account", account.Name), startedAt: account.Clock.Now(), tableRead: make(chan chan struct{}), plan: p}
	p.recoverFromCrash(s.startedAt)
	s.logUnless(p.save(ctx, db), string(stepState))
	return s, nil
}

// TableVariant holds the settings whose change calls for reading the table at once.
func (s *Scheduler) TableVariant() string {
	c := s.Config
	return fmt.Sprint(c.Table, c.AllowedRecipients, c.Stage)
}

// ReadTable is for the refresh burst, whose session has the account's own role. Run must be running.
func (s *Scheduler) ReadTable(ctx context.Context, session *snowflake.Session, _ time.Time) error {
	_, readErr, otherErr := s.refresh(ctx, &control{Account: s.Account, session: session})
	planned := make(chan struct{})
	select {
	case s.tableRead <- planned:
		<-planned
	case <-ctx.Done():
	}
	return cmp.Or(readErr, otherErr)
}

// refresh reads the table into the plan, and puts its statuses right. The rows are good unless there is a readErr.
func (s *Scheduler) refresh(ctx context.Context, c *control) (byName map[string]tableRow, readErr, otherErr error) {
	s.reading.Lock()
	rows, err := c.readAll(ctx)
	if err != nil && !errors.Is(err, errTooManyRows) {
		s.reading.Unlock()
		return nil, err, nil
	}
	var repairs []repair
	var refused []string
	s.change(ctx, func(p *plan) {
		s.logUnless(p.loadOutcomes(context.WithoutCancel(ctx), s.db), "reading state")
		repairs, refused = p.absorb(rows, s.Clock.Now())
	})
	s.reading.Unlock()

	for _, name := range refused {
		level.Warn(s.logger).Log("msg", "a row of the reports table is refused; its LASTRUNERROR says why", "report", name)
	}
	byName = map[string]tableRow{}
	for _, row := range rows {
		byName[row.name()] = row
	}
	limited, cancel := context.WithTimeout(ctx, 2*repairTime) // for a table that somebody keeps locked
	defer cancel()
	for stop := time.Now().Add(repairTime); len(repairs) > 0 && time.Now().Before(stop); repairs = repairs[1:] {
		if err := repairs[0](limited, c); err != nil {
			return byName, nil, err
		}
	}
	return byName, nil, err
}

// change edits the plan and stores it. What could not be stored is tried again with the next change.
func (s *Scheduler) change(ctx context.Context, edit func(*plan)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(s.plan)
	s.logUnless(s.plan.save(ctx, s.db), string(stepState))
}

func (s *Scheduler) logUnless(err error, step string) {
	if err != nil {
		level.Error(s.logger).Log("msg", "reports: "+step+" failed", "err", err)
	}
}

// Run works until ctx is done, and returns once every report has ended.
func (s *Scheduler) Run(ctx context.Context) {
	rounds, roundEnded := 0, make(chan struct{})
	booking := s.Client.Book(s.Clock.Now())
	var planned chan struct{} // not nil while a burst waits, with the warehouse running
	for {
		due, next := s.begin(ctx, planned != nil)
		if len(due) > 0 {
			rounds++
			go func(own *snowflake.Booking) {
				s.round(ctx, due, own)
				roundEnded <- struct{}{}
			}(s.Client.Book(s.Clock.Now()))
		}
		former := booking
		booking = s.Client.Book(next)
		s.logUnless(former.Release(ctx), stepSuspend)
		if planned != nil {
			close(planned)
			planned = nil
		}

		if rounds == 0 {
			planned = s.sleepUntil(ctx, next)
		} else {
			select { // it sleeps on the clock only while idle, which is how a simulated clock knows to move on
			case <-roundEnded:
				rounds--
			case planned = <-s.tableRead:
			case <-time.After(time.Second):
			}
		}
		if ctx.Err() != nil && rounds == 0 && planned == nil {
			s.logUnless(booking.Release(ctx), stepSuspend)
			return
		}
	}
}

const stepSuspend = "suspending the warehouse"

// sleepUntil returns early, with the channel to close, if the table has been read.
func (s *Scheduler) sleepUntil(ctx context.Context, at time.Time) (planned chan struct{}) {
	ctx, wake := context.WithCancel(ctx)
	awake := make(chan struct{})
	go func() {
		defer close(awake)
		_ = s.Clock.SleepUntil(ctx, at) // Run looks at the clock and the context itself
	}()
	select {
	case <-awake:
	case planned = <-s.tableRead:
	}
	wake()
	<-awake
	return planned
}

// begin stores the attempts that are due before they are made. With a disk that takes no writes, only
// slots that this process saw begin are run: reports go on, and a crash loop neither mails nor costs.
func (s *Scheduler) begin(ctx context.Context, isAwake bool) (due []*entry, next time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.Clock.Now()
	if ctx.Err() == nil {
		due = s.plan.begin(now, isAwake)
	}
	if len(due) == 0 {
		return nil, s.plan.nextWake(now)
	}
	if err := s.plan.save(ctx, s.db); err != nil {
		s.logUnless(err, string(stepState))
		due = slices.DeleteFunc(due, func(e *entry) bool {
			if e.Open.Slot.After(s.startedAt) {
				return false
			}
			s.plan.record(e.name, outcome{Slot: e.Open.Slot, Ended: now, Error: reasonOf(stepState.failed(err))})
			s.plan.end(e, false)
			return true
		})
	}
	return due, s.plan.nextWake(now)
}
