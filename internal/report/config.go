// Package report runs SQL on a schedule and sends the result.
package report

// Config is an account's `reports` section.
type Config struct{}
