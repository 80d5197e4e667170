package report

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/notify/mail"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// stopGrace is how long a mail that is under way, or a row's status, may hold up a shutdown.
const stopGrace = 5 * time.Second

// Account is one account's reports, and what they are run and sent with.
type Account struct {
	Name       string
	Config     *Config
	Connection *snowflake.Config
	Client     *snowflake.Client
	// SMTP is nil unless the config has that section.
	SMTP  *mail.Config
	Slack *slack.Client
	Clock clock.Clock
}

func (a *Account) zone() *time.Location { return a.Config.TimeZone.Location() }

// login starts a session for one report alone, so that nothing that its SQL sets reaches another.
func (a *Account) login(ctx context.Context, d *definition) (*snowflake.Session, error) {
	database, schema := a.Config.namespace()
	session, err := a.Client.Login(ctx, snowflake.SessionOptions{
		StatementTimeout: d.timeout, Role: d.role, Warehouse: a.Config.Warehouse, Database: database, Schema: schema, TimeZone: a.Config.TimeZone.String(),
		KeepsFormats: true,
		// The driver holds each chunk that it has fetched ahead, at several times its size. These are the least values.
		Parameters: map[string]string{"client_prefetch_threads": "1", "client_result_chunk_size": "16"},
	})
	return session, stepLogin.failed(err)
}

// milestones are the parts of a slot's work that another attempt must not repeat.
type milestones struct {
	// HasWritten says that a statement which may write has been sent. ResultID is its result, if that arrived.
	HasWritten bool   `json:"has_written"`
	ResultID   string `json:"result_id"`
	Mailed     bool   `json:"mailed"`
	Posted     bool   `json:"posted"`
	// Shortfall says who was left out of the mail.
	Shortfall string `json:"shortfall"`
	// IsComplete says that nothing is left to run or send. Rows is then the size of the result.
	IsComplete bool `json:"is_complete"`
	Rows       int  `json:"rows"`
}

func (m milestones) shortfall() error {
	if m.Shortfall == "" {
		return nil
	}
	return fault.In("mail", &fault.Error{Class: fault.Partial, Message: m.Shortfall, Redacted: "it was refused for some recipients"})
}

// run is one attempt at a report.
type run struct {
	control *control
	*definition
	slot    time.Time
	reached milestones
	// remember stores reached.
	remember func(milestones)
}

// execute does whatever is left of the slot's work.
func (r *run) execute(ctx context.Context) error {
	if !r.reached.IsComplete {
		limited, cancel := context.WithTimeout(ctx, r.timeout+deliveryTime) // it ends before its claim does
		defer cancel()
		found, err := r.query(limited)
		if err == nil && (found.total > 0 || r.sendEmpty) {
			err = r.deliver(limited, found)
		}
		if err != nil && ctx.Err() != nil {
			return errInterrupted
		} else if err != nil {
			return err
		}
		r.reached.IsComplete = true
	}
	return r.reached.shortfall()
}

func (r *run) query(ctx context.Context) (_ *result, err error) {
	order := r.ordering()
	if r.reached.HasWritten {
		if r.reached.ResultID == "" {
			return nil, stepQuery.failed(errors.New("the statement was cut off and may have taken effect, so it is not repeated before the next slot"))
		}
		order.statement, order.needsProof = "SELECT * FROM "+scanOf(r.reached.ResultID), false
	}
	session, err := r.control.login(ctx, r.definition)
	if err != nil {
		return nil, err
	}
	defer session.Close(ctx) // the control session outlasts it, so it has nothing to suspend
	ctx, cancel := snowflake.WithTimeout(ctx, r.timeout)
	defer cancel()

	if r.mayWrite {
		r.reached.HasWritten = true
		r.remember(r.reached)
	}
	found := &result{}
	err = found.fetch(ctx, session, r.definition, order)
	if r.reached.Rows = found.total; r.mayWrite && found.id != "" {
		r.reached.ResultID = found.id
		r.remember(r.reached)
	}
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fmt.Errorf("it took longer than the report's timeout of %s", r.timeout)
	} else if err != nil && r.mayWrite && r.reached.ResultID == "" {
		err = errors.New(err.Error()) // no longer a passing fault
	}
	if err != nil || r.format != FormatStage || found.total == 0 {
		return found, stepQuery.failed(err)
	}
	found.file, err = r.control.unload(ctx, session, r.definition, found)
	return found, stepUnload.failed(err)
}

// linger returns a context that ends stopGrace after ctx does.
func linger(ctx context.Context) (context.Context, context.CancelFunc) {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, cancel) })
	return lingering, func() {
		stop()
		cancel()
	}
}
