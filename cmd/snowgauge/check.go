package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/alecthomas/kingpin/v2"

	"github.com/snowgauge/snowgauge/collector"
	"github.com/snowgauge/snowgauge/internal/cli/terminal"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// checker is one run of `check`.
type checker struct {
	*settings
	offline bool
	clock   clock.Clock
	report  fault.Report
}

func checkCommand(app *kingpin.Application, opts *options) {
	command := app.Command("check", "Validate the config, try everything that it enables, and name each missing grant. Sends no message.")
	offline := command.Flag("offline", "Validate the config and its secret files without contacting anything.").Bool()
	opts.handle(command, func(ctx context.Context) error {
		settings, err := opts.loadSettings()
		if err != nil {
			return err
		}
		var verdict error
		c := &checker{settings: settings, offline: *offline, clock: clock.System{}}
		c.report = func(outcome fault.Outcome, subject, text string) {
			if ctx.Err() != nil {
				return // an interrupted step says nothing of the account
			}
			fmt.Fprintf(opts.stdout, "  %-8s %s\n", outcome, terminal.Printable(subject+": "+text))
			if outcome == fault.Failed {
				verdict = errors.New("the check failed; mend the lines marked FAILED")
			}
		}
		for i := range settings.Accounts {
			fmt.Fprintf(opts.stdout, "account %q\n", settings.Accounts[i].Name)
			c.checkAccount(ctx, &settings.Accounts[i])
		}
		if settings.Receiver != nil || settings.Slack != nil || settings.SMTP != nil {
			fmt.Fprintln(opts.stdout, "receiving and sending")
			c.checkNifi()
			c.checkSlack(ctx)
			c.checkSMTP(ctx)
		}
		return errors.Join(verdict, context.Cause(ctx))
	})
}

// checkAccount resumes the warehouse once for all features.
func (c *checker) checkAccount(ctx context.Context, a *account) {
	if c.offline {
		collector.CheckOffline(&a.Account, c.report)
		return
	}
	client := snowflake.NewClient(&a.Config, c.clock)
	booking := client.Book(c.clock.Now())
	if !collector.Check(ctx, &a.Account, client, c.clock.Now(), c.report) {
		return
	}
	c.checkReports(ctx, a, client)
	c.checkIngestion(ctx, a, client)
	if err := booking.Release(ctx); err != nil {
		c.report(fault.Failed, "suspend", err.Error())
	} else if a.SuspendWarehouse {
		c.report(fault.Passed, "suspend", a.Warehouse.String()+" is suspended")
	}
}
