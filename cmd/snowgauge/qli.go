package main

import (
	"context"

	"github.com/alecthomas/kingpin/v2"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

func qliCommands(*kingpin.Application, *options) {}

func (s *server) addIngestion(context.Context) error { return nil }

func (c *checker) checkIngestion(context.Context, *account, *snowflake.Client) {}
