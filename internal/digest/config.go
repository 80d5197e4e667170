// Package digest posts an account's usage to Slack on a schedule.
package digest

import (
	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/job"
)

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
