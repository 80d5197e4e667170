package main

import (
	"context"
	"errors"

	"github.com/alecthomas/kingpin/v2"
	"github.com/go-kit/log/level"
	"github.com/prometheus/common/version"
	toolkit "github.com/prometheus/exporter-toolkit/web"
	"github.com/prometheus/exporter-toolkit/web/kingpinflag"

	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/state"
)

func serveCommand(app *kingpin.Application, opts *options) {
	command := app.Command("serve", "Run the exporter, the receivers and the schedules.").Default()
	webFlags := kingpinflag.AddFlags(app, ":9975")
	standby := command.Flag("standby", "Run as a further replica, which exports Snowflake's gauges and does nothing else.").Bool()
	opts.handle(command, func(ctx context.Context) error { return serve(ctx, opts, webFlags, *standby) })
}

func serve(ctx context.Context, opts *options, webFlags *toolkit.FlagConfig, standby bool) (err error) {
	s := &server{standby: standby, storagePath: opts.storagePath, clock: clock.System{}}
	if s.settings, err = opts.loadSettings(); err != nil {
		return err
	}
	s.logger, s.slogger = opts.logging.New(opts.stderr)
	level.Info(s.logger).Log("msg", "starting snowgauge", "version", version.Version, "accounts", len(s.Accounts), "standby", standby)

	// Starting takes a moment, and a signal meanwhile is no failure.
	startup := context.WithoutCancel(ctx)
	db, err := state.Open(startup, opts.storagePath)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	s.db = db.DB
	if err := s.assemble(startup); err != nil {
		return err
	}
	defer level.Info(s.logger).Log("msg", "stopped")
	return s.run(ctx, webFlags)
}
