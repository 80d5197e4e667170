// Package digest sends, on a schedule, an account's usage to Slack, and each team its own.
package digest

import (
	"context"
	"time"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/job"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
)

// Jobs returns none without a config. The digest posts what usage returns, after any burst of the same time.
func Jobs(config *Config, usage func() cost.Account, client *slack.Client) []job.Job {
	if config == nil {
		return nil
	}
	const s, m = time.Second, time.Minute
	return []job.Job{{
		Name: "digest", Schedule: config.Schedule, Zone: config.TimeZone, After: job.BurstName,
		Policy: job.Policy{
			Retries:    []time.Duration{15 * s, 30 * s, m, 2 * m, 4 * m, 8 * m, 16 * m},
			AfterCrash: job.NeverRetry,
			MaxDelay:   10 * m, // so that a restart across the slot loses nothing
		},
		Run: func(ctx context.Context, _ *job.Attempt) error {
			return client.To(config.Slack)(ctx, message(usage()))
		},
	}}
}

// Config is an account's `digest` section.
type Config struct {
	Slack    string       `yaml:"slack"`
	Schedule job.Schedule `yaml:"schedule"`
	// TimeZone is the schedule's. The days that a digest shows are always UTC.
	TimeZone job.Zone `yaml:"time_zone"`
}

// SetDefaults implements config.Defaulter.
func (c *Config) SetDefaults() { c.Schedule, _ = job.ParseSchedule("0 * * * *") }

// Validate implements config.Validator.
func (c *Config) Validate(report config.Report) {
	if c.Slack == "" {
		report("slack", "is required: the name of a destination under slack")
	}
}
