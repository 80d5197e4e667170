package team

import "github.com/snowgauge/snowgauge/internal/job"

// Digest is a team's `digest` section.
type Digest struct {
	Schedule job.Schedule `yaml:"schedule"`
	// TimeZone is the schedule's. The days that a digest shows are always UTC.
	TimeZone job.Zone `yaml:"time_zone"`
}

// SetDefaults implements config.Defaulter.
func (d *Digest) SetDefaults() { d.Schedule, _ = job.ParseSchedule("Weekly_1_09:00") }
