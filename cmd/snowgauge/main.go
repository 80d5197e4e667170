// Command snowgauge watches Snowflake and Apache NiFi for Prometheus.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	_ "time/tzdata" // without it, the driver falls back to the local zone where the machine has no zone data

	"github.com/alecthomas/kingpin/v2"
	"github.com/prometheus/common/version"

	"github.com/snowgauge/snowgauge/internal/cli/terminal"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

const (
	exitFailed    = 1
	exitWrongCall = 2
)

// options are what every command is given.
type options struct {
	configFile, storagePath string
	logging                 *logOptions
	stdout, stderr          io.Writer
	actions                 map[string]func(context.Context) error
}

// handle says what to do if command is the one chosen.
func (o *options) handle(command *kingpin.CmdClause, action func(context.Context) error) {
	o.actions[command.FullCommand()] = action
}

// wrongCall is an error in the command line that shows only once the command runs.
type wrongCall struct{ error }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if build, ok := debug.ReadBuildInfo(); ok && version.Version == "" {
		version.Version = build.Main.Version // `go install` passes no version to the linker
	}
	app := kingpin.New("snowgauge", "Watches Snowflake and Apache NiFi for Prometheus.")
	app.UsageWriter(stdout).ErrorWriter(stderr).Version(version.Print(app.Name)).HelpFlag.Short('h')
	opts := &options{stdout: stdout, stderr: stderr, actions: map[string]func(context.Context) error{}}
	app.Flag("config.file", "The configuration file.").Default("snowgauge.yml").Envar("SNOWGAUGE_CONFIG_FILE").StringVar(&opts.configFile)
	app.Flag("storage.path", "The directory for state that survives a restart.").Default("data").Envar("SNOWGAUGE_STORAGE_PATH").StringVar(&opts.storagePath)
	opts.logging = addLogFlags(app)

	for _, declare := range []func(*kingpin.Application, *options){
		serveCommand, initCommand, checkCommand, alertmanagerCommand, reportCommands, qliCommands,
	} {
		declare(app, opts)
	}

	chosen, err := app.Parse(args)
	if err != nil {
		err = wrongCall{err}
	} else if err = snowflake.SilenceDriver(); err == nil {
		err = opts.actions[chosen](ctx)
	}
	if _, isWrong := errors.AsType[wrongCall](err); isWrong {
		fmt.Fprintf(stderr, "snowgauge: %s; try --help\n", terminal.Printable(err.Error()))
		return exitWrongCall
	}
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			fmt.Fprintln(stderr, "snowgauge:", terminal.Printable(line))
		}
		return exitFailed
	}
	return 0
}
