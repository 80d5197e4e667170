// Package nifi turns NiFi's bulletins and statuses into metrics by team.
package nifi

// Config is the `nifi` section.
type Config struct{}

// Receiver holds what NiFi has sent.
type Receiver struct{}
