package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"golang.org/x/term"

	"github.com/snowgauge/snowgauge/internal/app"
	"github.com/snowgauge/snowgauge/internal/cli/terminal"
	"github.com/snowgauge/snowgauge/internal/report"
)

func reportCommands(parser *kingpin.Application, opts *options) {
	command := parser.Command("report", "List and run the scheduled reports.")
	accountName := command.Flag("account", "The account, if the config has several.").String()
	asJSON := command.Flag("json", "Print JSON.").Bool()

	opts.handle(command.Command("list", "Show each report's next run and last result."), func(ctx context.Context) error {
		return opts.withReports(ctx, *accountName, func(reports *report.Account) error {
			statuses, readAt, err := reports.List(ctx)
			switch {
			case err != nil:
				return err
			case *asJSON:
				return terminal.JSON(opts.stdout, statuses)
			case !readAt.IsZero():
				defer fmt.Fprintf(opts.stderr, "The table was read at %s.\n", readAt.Format(time.DateTime+" MST"))
			}
			defer fmt.Fprintln(opts.stderr, "\nCredits are for the resumes that a report adds to the bursts', on an X-Small.")
			return report.PrintStatuses(opts.stdout, statuses)
		})
	})

	run := command.Command("run", "Run a report now, and send it.")
	name := run.Arg("name", "An item's name, or row-<ROWNUMBER>.").Required().String()
	dryRun := run.Flag("dry-run", "Print the result, and send nothing.").Bool()
	opts.handle(run, func(ctx context.Context) error {
		return opts.withReports(ctx, *accountName, func(reports *report.Account) error {
			if *dryRun {
				file, isFile := opts.stdout.(*os.File)
				return reports.DryRun(ctx, *name, report.Printer{Out: opts.stdout, Notes: opts.stderr, AsJSON: *asJSON, IsTerminal: isFile && term.IsTerminal(int(file.Fd()))})
			}
			delivery, err := reports.RunNow(ctx, *name)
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

func (o *options) withReports(ctx context.Context, accountName string, work func(*report.Account) error) error {
	return o.withAccount(ctx, accountName, app.IfPresent, func(a *app.Account) error {
		if a.Reports == nil {
			return fmt.Errorf("account %q has no reports section", a.Account)
		}
		return work(a.Reports)
	})
}
