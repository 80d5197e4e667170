package main

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"net/http"

	"github.com/alecthomas/kingpin/v2"
	"github.com/go-kit/log"
	"github.com/go-kit/log/level"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	versioncollector "github.com/prometheus/client_golang/prometheus/collectors/version"
	"github.com/prometheus/common/version"
	toolkit "github.com/prometheus/exporter-toolkit/web"
	"github.com/prometheus/exporter-toolkit/web/kingpinflag"
	"golang.org/x/sync/errgroup"

	"github.com/snowgauge/snowgauge/collector"
	"github.com/snowgauge/snowgauge/internal/clock"
	"github.com/snowgauge/snowgauge/internal/slack"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/state"
	"github.com/snowgauge/snowgauge/internal/usage"
	"github.com/snowgauge/snowgauge/internal/web"
	"github.com/snowgauge/snowgauge/internal/web/status"
	"github.com/snowgauge/snowgauge/receiver"
	"github.com/snowgauge/snowgauge/receiver/nifi"
)

// server is what `serve` wires the features into.
type server struct {
	*settings
	storagePath string
	db          *sql.DB
	clock       clock.Clock
	logger      log.Logger
	slogger     *slog.Logger
	registry    *prometheus.Registry
	slack       *slack.Client

	// targets has an entry for each of Accounts, in the same order.
	targets []collector.Target
	gauges  *collector.Collector
	// receiver and nifi are nil while they are off.
	receiver *receiver.Server
	nifi     *nifi.Receiver

	// tasks start once the web listener is open, so that a start that fails costs nothing.
	// They return when their context is done, and an error from one stops the process.
	tasks []func(context.Context) error
}

func serveCommand(app *kingpin.Application, opts *options) {
	command := app.Command("serve", "Run the exporter, the receivers and the schedules.").Default()
	webFlags := kingpinflag.AddFlags(app, ":9975")
	standby := command.Flag("standby", "Run as a further replica, which exports Snowflake's gauges and does nothing else.").Bool()
	opts.handle(command, func(ctx context.Context) error { return serve(ctx, opts, webFlags, *standby) })
}

func serve(ctx context.Context, opts *options, webFlags *toolkit.FlagConfig, standby bool) (err error) {
	s := &server{storagePath: opts.storagePath, clock: clock.System{}, registry: prometheus.NewRegistry()}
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
	s.db, s.slack = db.DB, slack.NewClient(s.Slack, s.clock)
	for i := range s.Accounts {
		a := &s.Accounts[i].Account
		s.targets = append(s.targets, collector.Target{Account: a, Client: snowflake.NewClient(&a.Config, s.clock)})
	}

	role := prometheus.NewGauge(prometheus.GaugeOpts{Name: "snowgauge_standby", Help: "Whether this replica runs with --standby."})
	s.registry.MustRegister(role, versioncollector.NewCollector("snowgauge"),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	// Each may use what the earlier ones have added.
	features := []func(context.Context) error{s.addReports, s.addGauges, s.addIngestion, s.addReceiver, s.addNifi, s.addSlack}
	if standby {
		role.Set(1)
		features = []func(context.Context) error{s.addGauges}
	}
	for _, add := range features {
		if err := add(startup); err != nil {
			return err
		}
	}
	defer level.Info(s.logger).Log("msg", "stopped")
	return s.run(ctx, webFlags, s.statusPage(standby))
}

// addTask is for a task that cannot fail.
func (s *server) addTask(run func(context.Context)) {
	s.tasks = append(s.tasks, func(ctx context.Context) error {
		run(ctx)
		return nil
	})
}

func (s *server) addGauges(ctx context.Context) (err error) {
	if s.gauges, err = collector.New(ctx, s.targets, s.Teams, s.db, s.clock, s.logger); err != nil {
		return err
	}
	s.addTask(s.gauges.Run)
	return s.registry.Register(s.gauges)
}

func (s *server) addReceiver(context.Context) (err error) {
	if s.Receiver == nil {
		return nil
	}
	if s.receiver, err = receiver.Listen(s.Receiver); err != nil {
		return err
	}
	level.Info(s.logger).Log("msg", "receiving", "receiver", s.Receiver.ListenAddress, "tls", s.Receiver.TLS != nil)
	s.tasks = append(s.tasks, func(ctx context.Context) error { return s.receiver.Serve(ctx, s.slogger) })
	return nil
}

func (s *server) statusPage(standby bool) http.Handler {
	accounts := func() (all []usage.Account) {
		for _, a := range s.Accounts {
			known, _ := s.gauges.Usage(a.Name)
			all = append(all, known)
		}
		return all
	}
	return status.Handler(status.Sources{Accounts: accounts, Metrics: s.registry, Clock: s.clock, Version: version.Version, Standby: standby})
}

func (s *server) run(ctx context.Context, webFlags *toolkit.FlagConfig, page http.Handler) error {
	running, ctx := errgroup.WithContext(ctx)
	listening := make(chan struct{})
	for _, task := range s.tasks {
		running.Go(func() error {
			select {
			case <-listening:
				return task(ctx)
			case <-ctx.Done():
				return nil
			}
		})
	}
	running.Go(func() error {
		return web.Serve(ctx, webFlags, s.registry, page, s.slogger, func() { close(listening) })
	})
	return running.Wait()
}
