// Package qli ingests Snowflake's query log.
package qli

// Config is an account's `qli` section.
type Config struct{}
