package main

import (
	"context"
	"errors"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/receiver/nifi"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

// validateNifi gives a receiver without a `nifi` section that section's defaults.
func (s *settings) validateNifi(problem config.Report) {
	received := s.received()
	received.Complete(problem)
	s.Nifi = received.Nifi
}

func (s *settings) received() *nifi.Settings {
	return &nifi.Settings{Receiver: s.Receiver, Nifi: s.Nifi, Teams: s.Teams}
}

func (s *server) addNifi(ctx context.Context) (err error) {
	if s.receiver == nil {
		return nil
	}
	if s.nifi, err = nifi.New(ctx, s.received, s.db, s.clock, s.logger); err != nil {
		return err
	}
	s.nifi.Mount(s.mux)
	transport, err := sitetosite.Listen(&s.Nifi.Config, s.Receiver, func() *sitetosite.Config { return &s.Nifi.Config }, s.nifi, s.clock, s.logger)
	if err != nil {
		return err
	}
	transport.Mount(s.mux)
	s.tasks = append(s.tasks, transport.Serve, func(ctx context.Context) error {
		return s.receiver.Serve(ctx, s.mux, transport.ClientCAs, s.slogger)
	})
	return errors.Join(s.registry.Register(s.nifi), s.registry.Register(transport))
}

func (c *checker) checkNifi() {
	c.received().Check(c.report)
}
