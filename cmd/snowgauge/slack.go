package main

import (
	"context"

	"github.com/snowgauge/snowgauge/internal/config"
)

func (s *settings) validateDigest(*account, config.Report) {}

func (s *server) addSlack(context.Context) error { return nil }

func (c *checker) checkSlack(context.Context) {}
