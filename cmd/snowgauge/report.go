package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"golang.org/x/term"

	"github.com/snowgauge/snowgauge/collector"
	"github.com/snowgauge/snowgauge/internal/cli/terminal"
	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
	"github.com/snowgauge/snowgauge/internal/report"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/state"
)

func reportCommands(app *kingpin.Application, opts *options) {
	command := app.Command("report", "List and run the scheduled reports.")
	accountName := command.Flag("account", "The account, if the config has several.").String()
	asJSON := command.Flag("json", "Print JSON.").Bool()

	opts.handle(command.Command("list", "Show each report's next run and last result."), func(ctx context.Context) error {
		return opts.withReports(ctx, *accountName, func(reports *report.Account, db *sql.DB) error {
			statuses, readAt, err := reports.List(ctx, db)
			switch {
			case err != nil:
				return err
			case *asJSON:
				return terminal.JSON(opts.stdout, statuses)
			case !readAt.IsZero():
				defer fmt.Fprintf(opts.stderr, "\nThe table was read at %s.\n", readAt.Format(time.DateTime+" MST"))
			}
			return report.PrintStatuses(opts.stdout, statuses)
		})
	})

	run := command.Command("run", "Run a report now, and send it.")
	name := run.Arg("name", "An item's name, or row-<ROWNUMBER>.").Required().String()
	dryRun := run.Flag("dry-run", "Print the result, and send nothing.").Bool()
	opts.handle(run, func(ctx context.Context) error {
		return opts.withReports(ctx, *accountName, func(reports *report.Account, db *sql.DB) error {
			if *dryRun {
				file, isFile := opts.stdout.(*os.File)
				return reports.DryRun(ctx, *name, report.Printer{Out: opts.stdout, Notes: opts.stderr, AsJSON: *asJSON, IsTerminal: isFile && term.IsTerminal(int(file.Fd()))})
			}
			delivery, err := reports.RunNow(ctx, db, *name)
			if err != nil {
				return err
			} else if *asJSON {
				return terminal.JSON(opts.stdout, delivery)
			}
			_, err = fmt.Fprintln(opts.stdout, delivery)
			return err
		})
	})
}

// withReports gives work the chosen account's reports, and the state if there is any.
func (o *options) withReports(ctx context.Context, accountName string, work func(*report.Account, *sql.DB) error) error {
	s, err := o.loadSettings()
	if err != nil {
		return err
	}
	a, err := s.chooseAccount(accountName)
	if err != nil {
		return err
	} else if a.Reports == nil {
		return fmt.Errorf("account %q has no reports section", a.Name)
	}
	var db *sql.DB
	if state.Exists(o.storagePath) {
		opened, err := state.OpenBeside(ctx, o.storagePath)
		if err != nil {
			return err
		}
		defer opened.Close()
		db = opened.DB
	}
	clk := clock.System{}
	err = work(s.reportsOf(a, snowflake.NewClient(&a.Config, clk), slack.NewClient(s.Slack, clk, nil), clk), db)
	if errors.Is(err, report.ErrUnknown) {
		return wrongCall{err}
	}
	return err
}

func (s *settings) reportsOf(a *account, client *snowflake.Client, poster *slack.Client, clk clock.Clock) *report.Account {
	return &report.Account{Name: a.Name, Config: a.Reports, Connection: &a.Config, Client: client, SMTP: s.SMTP, Slack: poster, Clock: clk}
}

func (s *settings) validateReports(a *account, problem config.Report) {
	if a.Reports == nil {
		return
	}
	if a.Reports.NeedsSMTP() && s.SMTP == nil {
		problem("reports", "has no way to send mail; add an smtp section, or set reports.integration")
	}
	for i, item := range a.Reports.Items {
		s.Slack.CheckName(problem, fmt.Sprintf("reports.items[%d].slack", i), item.Slack)
	}
}

func (s *server) addReports(ctx context.Context) error {
	var schedulers report.Metrics
	for i := range s.Accounts {
		a, target := &s.Accounts[i], &s.targets[i]
		if a.Reports == nil {
			continue
		}
		scheduler, err := report.NewScheduler(ctx, s.reportsOf(a, target.Client, s.slack, s.clock), s.db, s.logger)
		if err != nil {
			return err
		}
		if a.Reports.Table != nil {
			target.Guests = append(target.Guests, collector.Guest{Name: "reports", Variant: scheduler.TableVariant(), Read: scheduler.ReadTable})
		}
		s.addTask(scheduler.Run)
		schedulers = append(schedulers, scheduler)
	}
	return s.registry.Register(schedulers)
}

func (c *checker) checkReports(ctx context.Context, a *account, client *snowflake.Client) {
	if a.Reports != nil {
		c.reportsOf(a, client, nil, c.clock).Check(ctx, c.report)
	}
}

func (c *checker) checkSMTP(ctx context.Context) {
	if c.SMTP == nil {
		return
	} else if c.offline {
		c.report(fault.Passed, "smtp", "valid; the server is at "+string(c.SMTP.Address))
	} else if err := c.SMTP.Probe(ctx); err != nil {
		c.report(fault.Failed, "smtp", err.Error())
	} else {
		c.report(fault.Passed, "smtp", string(c.SMTP.Address)+" is ready to take mail")
	}
}
