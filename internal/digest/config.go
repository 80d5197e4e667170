// Package digest posts an account's usage to Slack on a schedule.
package digest

// Config is an account's `digest` section.
type Config struct{}
