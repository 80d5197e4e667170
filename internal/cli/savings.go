package cli

import (
	"context"

	"github.com/alecthomas/kingpin/v2"

	"github.com/snowgauge/snowgauge/internal/app"
	"github.com/snowgauge/snowgauge/internal/cli/terminal"
	"github.com/snowgauge/snowgauge/internal/cost"
)

func savingsCommand(parser *kingpin.Application, opts *options) {
	command := parser.Command("savings", "Show what to change, ranked by what it saves in a month. Runs nothing, and costs no credits.")
	accountName := command.Flag("account", "The account, if the config has several.").PlaceHolder("NAME").String()
	team := command.Flag("team", "Show only this team's savings.").PlaceHolder("NAME").String()
	asJSON := command.Flag("json", "Print JSON.").Bool()

	opts.handle(command, func(ctx context.Context) error {
		return opts.withAccount(ctx, *accountName, app.IfPresent, func(a *app.Account) (err error) {
			subject := "account " + a.Config.Name
			if *team != "" {
				if *team, err = cost.Choose("team", *team, a.Savings.Teams.Labels()); err != nil {
					return err
				}
				subject = "team " + *team
			}
			advice, err := a.Savings.Advise(ctx)
			if err != nil {
				return err
			} else if *team != "" {
				advice = advice.Of(*team)
			}
			if *asJSON {
				return terminal.JSON(opts.stdout, advice)
			}
			return printAdvice(opts.stdout, subject, advice, a.Clock.Now())
		})
	})
}
