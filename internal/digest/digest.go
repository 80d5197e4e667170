package digest

import (
	"context"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/job"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
)

// Job posts what usage returns, which sends no SQL. It waits for a burst that is due at the same time.
func Job(config *Config, usage func() cost.Account, client *slack.Client) job.Job {
	const s, m = time.Second, time.Minute
	return job.Job{
		Name: "digest", Schedule: config.Schedule, Zone: config.TimeZone, After: job.BurstName,
		Policy: job.Policy{
			Retries:    []time.Duration{15 * s, 30 * s, m, 2 * m, 4 * m, 8 * m, 16 * m},
			AfterCrash: job.NeverRetry,
			MaxDelay:   10 * m, // so that a restart across the slot loses nothing
		},
		Run: func(ctx context.Context, _ *job.Attempt) error {
			return client.PostTable(ctx, config.Slack, table(usage()))
		},
	}
}
