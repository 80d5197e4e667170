package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/alecthomas/kingpin/v2"

	"github.com/snowgauge/snowgauge/collector"
	"github.com/snowgauge/snowgauge/internal/clock"
)

func checkCommand(app *kingpin.Application, opts *options) (*kingpin.CmdClause, action) {
	command := app.Command("check", "Validate the config, try everything that it enables, and name each missing grant.")
	offline := command.Flag("offline", "Validate the config and its secret files without contacting Snowflake.").Bool()
	return command, func(ctx context.Context) error {
		settings, err := opts.loadSettings()
		if err != nil {
			return err
		}
		var verdict error
		report := func(outcome collector.Outcome, subject, text string) {
			if ctx.Err() != nil {
				return // an interrupted step says nothing of the account
			}
			fmt.Fprintf(opts.stdout, "  %-8s %s: %s\n", outcome, subject, text)
			if outcome == collector.Failed {
				verdict = errors.New("the check failed; mend the lines marked FAILED")
			}
		}
		for _, account := range settings.Accounts {
			fmt.Fprintf(opts.stdout, "account %q\n", account.Name)
			if *offline {
				collector.CheckOffline(&account, report)
			} else {
				collector.Check(ctx, &account, clock.System{}.Now(), report)
			}
		}
		return errors.Join(verdict, context.Cause(ctx))
	}
}
