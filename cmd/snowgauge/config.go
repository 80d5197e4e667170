package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/snowgauge/snowgauge/collector"
	"github.com/snowgauge/snowgauge/internal/config"
)

// settings is the config file: the sections of every feature.
type settings struct {
	collector.Config
}

// Validate implements config.Validator.
func (s *settings) Validate(report config.Report) {
	if len(s.Accounts) == 0 {
		report("accounts", "lists nothing to watch; `snowgauge init` writes a config to start from")
	}
	s.Config.Validate(report)
}

func (o *options) loadSettings() (*settings, error) {
	loaded := &settings{}
	err := config.Load(o.configFile, loaded)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; set --config.file, or write one with `snowgauge init`", err)
	}
	return loaded, err
}
