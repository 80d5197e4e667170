package main

import (
	"context"

	"github.com/alecthomas/kingpin/v2"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

func reportCommands(*kingpin.Application, *options) {}

func (s *settings) validateReports(*account, config.Report) {}

func (s *server) addReports(context.Context) error { return nil }

func (c *checker) checkReports(context.Context, *account, *snowflake.Client) {}

func (c *checker) checkSMTP(context.Context) {}
