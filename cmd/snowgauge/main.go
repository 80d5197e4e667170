// Command snowgauge exports Snowflake's credits, thresholds and query-log volume to Prometheus.
package main

import (
	"context"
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

	"github.com/snowgauge/snowgauge/internal/logging"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

const (
	exitFailed    = 1
	exitWrongCall = 2
)

// options are what every command is given.
type options struct {
	configFile, storagePath string
	logging                 *logging.Options
	stdout, stderr          io.Writer
}

type action func(context.Context) error

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if build, ok := debug.ReadBuildInfo(); ok && version.Version == "" {
		version.Version = build.Main.Version // `go install` passes no version to the linker
	}
	app := kingpin.New("snowgauge", "Watches Snowflake's credits, thresholds and query-log volume for Prometheus.")
	app.UsageWriter(stdout).ErrorWriter(stderr).Version(version.Print(app.Name)).HelpFlag.Short('h')
	opts := &options{stdout: stdout, stderr: stderr}
	app.Flag("config.file", "The configuration file.").Default("snowgauge.yml").StringVar(&opts.configFile)
	app.Flag("storage.path", "The directory for state that survives a restart.").Default("data").StringVar(&opts.storagePath)
	opts.logging = logging.AddFlags(app)

	actions := map[string]action{}
	for _, command := range []func(*kingpin.Application, *options) (*kingpin.CmdClause, action){serveCommand, initCommand, checkCommand} {
		clause, do := command(app, opts)
		actions[clause.FullCommand()] = do
	}

	chosen, err := app.Parse(args)
	if err != nil {
		fmt.Fprintf(stderr, "snowgauge: %v; try --help\n", err)
		return exitWrongCall
	}
	if err = snowflake.SilenceDriver(); err == nil {
		err = actions[chosen](ctx)
	}
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			fmt.Fprintln(stderr, "snowgauge:", line)
		}
		return exitFailed
	}
	return 0
}
