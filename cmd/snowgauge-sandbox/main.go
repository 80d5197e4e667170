// Command snowgauge-sandbox runs snowgauge's stand-ins for the outside world.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kingpin/v2"
)

const (
	exitFailed    = 1
	exitWrongCall = 2
)

// command declares its flags on app, and returns what to run if it is the one chosen.
type command func(app *kingpin.Application) (*kingpin.CmdClause, func(ctx context.Context) error)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := run(ctx, os.Args[1:])
	stop()
	os.Exit(code)
}

func run(ctx context.Context, args []string) int {
	app := kingpin.New("snowgauge-sandbox", "Try snowgauge without a Snowflake account.")
	app.HelpFlag.Short('h')
	actions := map[string]func(context.Context) error{}
	for _, declare := range []command{
		snowflakeCommand,
		demoCommand,
	} {
		clause, action := declare(app)
		actions[clause.FullCommand()] = action
	}
	chosen, err := app.Parse(args)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v, try --help\n", app.Name, err)
		return exitWrongCall
	}
	if err := actions[chosen](ctx); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", app.Name, err)
		return exitFailed
	}
	return 0
}
