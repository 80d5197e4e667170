package main

import (
	"context"
	"database/sql"
	"log/slog"
	"net/http"

	"github.com/go-kit/log"
	"github.com/go-kit/log/level"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	versioncollector "github.com/prometheus/client_golang/prometheus/collectors/version"
	"github.com/prometheus/common/version"
	toolkit "github.com/prometheus/exporter-toolkit/web"
	"golang.org/x/sync/errgroup"

	"github.com/snowgauge/snowgauge/collector"
	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/job/clock"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/web"
	"github.com/snowgauge/snowgauge/internal/web/status"
	"github.com/snowgauge/snowgauge/receiver"
	"github.com/snowgauge/snowgauge/receiver/nifi"
)

// server is what `serve` wires the features into.
type server struct {
	*settings
	standby     bool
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

// assemble restores every feature from the state, and opens the receiver's ports. It contacts nothing.
func (s *server) assemble(ctx context.Context) error {
	s.registry, s.slack = prometheus.NewRegistry(), slack.NewClient(s.Slack, s.clock, nil)
	for i := range s.Accounts {
		a := &s.Accounts[i].Account
		s.targets = append(s.targets, collector.Target{Account: a, Client: snowflake.NewClient(&a.Config, s.clock)})
	}

	role := prometheus.NewGauge(prometheus.GaugeOpts{Name: "snowgauge_standby", Help: "Whether this replica runs with --standby."})
	s.registry.MustRegister(role, versioncollector.NewCollector("snowgauge"),
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	// Each may use what the earlier ones have added.
	features := []func(context.Context) error{s.addReports, s.addGauges, s.addIngestion, s.addReceiver, s.addNifi, s.addSlack}
	if s.standby {
		role.Set(1)
		features = []func(context.Context) error{s.addGauges}
	}
	for _, add := range features {
		if err := add(ctx); err != nil {
			return err
		}
	}
	return nil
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

func (s *server) statusPage() http.Handler {
	accounts := func() (all []cost.Account) {
		for _, a := range s.Accounts {
			known, _ := s.gauges.Usage(a.Name)
			all = append(all, known)
		}
		return all
	}
	return status.Handler(status.Sources{Accounts: accounts, Metrics: s.registry, Clock: s.clock, Version: version.Version, Standby: s.standby})
}

func (s *server) run(ctx context.Context, webFlags *toolkit.FlagConfig) error {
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
		return web.Serve(ctx, webFlags, s.registry, s.statusPage(), s.slogger, func() { close(listening) })
	})
	return running.Wait()
}
