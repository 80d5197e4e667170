package main

import (
	"context"
	"fmt"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/digest"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/receiver/webhook"
)

func (s *settings) validateDigest(a *account, problem config.Report) {
	if a.Digest != nil {
		s.Slack.CheckName(problem, "digest.slack", a.Digest.Slack)
	}
}

func (s *server) addSlack(context.Context) error {
	for i := range s.Accounts {
		if a := &s.Accounts[i]; a.Digest != nil {
			d := &digest.Digest{Account: a.Name, Config: a.Digest, Snapshots: s.gauges, Slack: s.slack, DB: s.db, Clock: s.clock, Logger: s.logger}
			s.addTask(d.Run)
		}
	}
	if s.receiver != nil {
		alerts := webhook.New(webhook.Options{
			Token: s.Receiver.WebhookToken, Destinations: s.Slack, Teams: s.Teams, Slack: s.slack,
			Usage: s.gauges.Usage, Bulletin: s.latestBulletin,
			DB: s.db, Clock: s.clock, Logger: s.logger,
		}, nil)
		s.receiver.Handle(webhook.Route, alerts)
		s.registry.MustRegister(alerts)
	}
	return s.registry.Register(s.slack)
}

func (s *server) latestBulletin(labels map[string]string) (webhook.Bulletin, bool) {
	b, found := s.nifi.LatestBulletin(labels)
	return webhook.Bulletin{Message: b.Message, Time: b.Time, Link: b.Link, Owner: b.Owner}, found
}

func (c *checker) checkSlack(ctx context.Context) {
	for i := range c.Slack {
		d := &c.Slack[i]
		subject := fmt.Sprintf("slack %q", d.Name)
		outcome, text := fault.Passed, "its secret can be read" // or the config would not have loaded
		if !c.offline {
			outcome, text = d.Check(ctx)
		}
		c.report(outcome, subject, text)
		if readers := webhook.Readers(d, c.Slack, c.Teams); len(readers) > 1 && c.Receiver != nil {
			c.report(fault.Warning, subject, fmt.Sprintf("teams %q and %q share this channel, so it shows no bulletin text", readers[0].Name, readers[1].Name))
		}
	}
}
