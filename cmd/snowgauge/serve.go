package main

import (
	"context"
	"errors"
	"sync"

	"github.com/alecthomas/kingpin/v2"
	"github.com/go-kit/log/level"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	versioncollector "github.com/prometheus/client_golang/prometheus/collectors/version"
	"github.com/prometheus/common/version"
	toolkit "github.com/prometheus/exporter-toolkit/web"
	"github.com/prometheus/exporter-toolkit/web/kingpinflag"

	"github.com/snowgauge/snowgauge/collector"
	"github.com/snowgauge/snowgauge/internal/clock"
	"github.com/snowgauge/snowgauge/internal/state"
	"github.com/snowgauge/snowgauge/internal/web"
)

func serveCommand(app *kingpin.Application, opts *options) (*kingpin.CmdClause, action) {
	command := app.Command("serve", "Run the exporter.").Default()
	webFlags := kingpinflag.AddFlags(app, ":9975")
	standby := command.Flag("standby", "Run as a further replica, which exports Snowflake's gauges and does nothing else.").Bool()
	return command, func(ctx context.Context) error { return serve(ctx, opts, webFlags, *standby) }
}

func serve(ctx context.Context, opts *options, webFlags *toolkit.FlagConfig, standby bool) (err error) {
	settings, err := opts.loadSettings()
	if err != nil {
		return err
	}
	logger, slogger := opts.logging.New(opts.stderr)
	level.Info(logger).Log("msg", "starting snowgauge", "version", version.Version, "accounts", len(settings.Accounts), "standby", standby)

	// Starting takes a moment, and a signal meanwhile is no failure.
	startup := context.WithoutCancel(ctx)
	db, err := state.Open(startup, opts.storagePath)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	gauges, err := collector.New(startup, settings.Config, db.DB, clock.System{}, logger)
	if err != nil {
		return err
	}

	role := prometheus.NewGauge(prometheus.GaugeOpts{Name: "snowgauge_standby", Help: "Whether this replica runs with --standby."})
	if standby {
		role.Set(1)
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(gauges, role, versioncollector.NewCollector("snowgauge"),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	// Refreshing waits for the listener, so that a start that fails costs nothing.
	ctx, stop := context.WithCancel(ctx)
	listening := make(chan struct{})
	var refreshing sync.WaitGroup
	refreshing.Go(func() {
		select {
		case <-listening:
			gauges.Run(ctx)
		case <-ctx.Done():
		}
	})
	err = web.Serve(ctx, webFlags, registry, slogger, func() { close(listening) })
	stop()
	refreshing.Wait()
	level.Info(logger).Log("msg", "stopped")
	return err
}
