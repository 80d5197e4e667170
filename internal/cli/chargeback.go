package cli

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kingpin/v2"

	"github.com/snowgauge/snowgauge/internal/app"
	"github.com/snowgauge/snowgauge/internal/cli/terminal"
	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/chargeback"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/sheet"
)

// statementFormats go by the ending of --out.
var statementFormats = map[string]func(io.Writer, chargeback.Statement) error{
	".csv":  func(out io.Writer, s chargeback.Statement) error { return sheet.WriteCSV(out, s.Table()) },
	".xlsx": func(out io.Writer, s chargeback.Statement) error { return sheet.WriteXLSX(out, s.Workbook()...) },
}

func chargebackCommand(parser *kingpin.Application, opts *options) {
	command := parser.Command("chargeback", "Show each team's share of a month's bill. Costs no credits.")
	accountName := command.Flag("account", "The account, if the config has several.").PlaceHolder("NAME").String()
	month := command.Flag("month", "The UTC month: 2026-11, this or last.").Default("last").String()
	teamName := command.Flag("team", "Show only this team's share.").PlaceHolder("NAME").String()
	path := command.Flag("out", "Write a .csv or .xlsx file, and print only the teams' totals.").PlaceHolder("FILE").String()
	asJSON := command.Flag("json", "Print JSON.").Bool()

	opts.handle(command, func(ctx context.Context) error {
		format := statementFormats[strings.ToLower(filepath.Ext(*path))]
		if *path != "" && format == nil {
			return fault.New(fault.Usage, "--out must end in .csv or .xlsx; --json prints JSON")
		}
		return opts.withAccount(ctx, *accountName, app.IfPresent, func(a *app.Account) error {
			now := a.Clock.Now()
			period, err := cost.ParseMonth(*month, now)
			if err != nil {
				return fault.New(fault.Usage, "--month: %v", err)
			}
			if *teamName != "" {
				if *teamName, err = a.Chargeback.ChooseTeam(*teamName); err != nil {
					return err
				}
			}
			s, err := a.Chargeback.Statement(ctx, period)
			if err == nil && *path != "" {
				err = writeWhole(*path, func(out io.Writer) error { return format(out, s.Only(*teamName)) })
			}
			if err != nil {
				return err
			} else if *asJSON {
				return terminal.JSON(opts.stdout, s.Only(*teamName))
			}
			return printStatement(opts.stdout, s.Hundredths().Only(*teamName), *path, now)
		})
	})
}
