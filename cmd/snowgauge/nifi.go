package main

import (
	"context"

	"github.com/snowgauge/snowgauge/internal/config"
)

func (s *settings) validateNifi(config.Report) {}

func (s *server) addNifi(context.Context) error { return nil }

func (c *checker) checkNifi() {}
