package main

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/snowgauge/snowgauge/collector"
	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/digest"
	"github.com/snowgauge/snowgauge/internal/notify/mail"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
	"github.com/snowgauge/snowgauge/internal/qli"
	"github.com/snowgauge/snowgauge/internal/report"
	"github.com/snowgauge/snowgauge/internal/team"
	"github.com/snowgauge/snowgauge/receiver"
	"github.com/snowgauge/snowgauge/receiver/nifi"
)

// settings is the config file: the sections of every feature. A section that is left out is nil.
type settings struct {
	Accounts []account          `yaml:"accounts"`
	Receiver *receiver.Config   `yaml:"receiver"`
	Nifi     *nifi.Config       `yaml:"nifi"`
	Teams    team.List          `yaml:"teams"`
	Slack    slack.Destinations `yaml:"slack"`
	SMTP     *mail.Config       `yaml:"smtp"`
}

// account is one entry of `accounts`.
type account struct {
	collector.Account
	Digest  *digest.Config `yaml:"digest"`
	Reports *report.Config `yaml:"reports"`
	QLI     *qli.Config    `yaml:"qli"`
}

// Validate implements config.Validator, for what spans sections.
func (s *settings) Validate(problem config.Report) {
	if len(s.Accounts) == 0 && s.Receiver == nil && s.Nifi == nil {
		problem("accounts", "lists nothing to watch, and there is no receiver; `snowgauge init` writes a config to start from")
	}
	config.CheckUnique(problem.Under("accounts"), s.Accounts, func(a account) string { return a.Name })
	for i, t := range s.Teams {
		s.Slack.CheckName(problem, fmt.Sprintf("teams[%d].slack", i), t.Slack)
	}
	s.validateNifi(problem)
	s.validateIngestion(problem)
	var watched []*collector.Account
	for i := range s.Accounts {
		watched = append(watched, &s.Accounts[i].Account)
		inAccount := problem.Under(fmt.Sprintf("accounts[%d]", i))
		s.validateDigest(&s.Accounts[i], inAccount)
		s.validateReports(&s.Accounts[i], inAccount)
	}
	collector.ValidateTogether(problem.Under("accounts"), watched)
}

func (o *options) loadSettings() (*settings, error) {
	loaded := &settings{}
	err := config.Load(o.configFile, loaded)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w; set --config.file, or write one with `snowgauge init`", err)
	}
	return loaded, err
}

// chooseAccount returns the account that --account names, or the only one.
func (s *settings) chooseAccount(name string) (*account, error) {
	var names []string
	for i, a := range s.Accounts {
		if strings.EqualFold(a.Name, name) || (name == "" && len(s.Accounts) == 1) {
			return &s.Accounts[i], nil
		}
		names = append(names, a.Name)
	}
	if len(names) == 0 {
		return nil, errors.New("the config lists no accounts")
	}
	return nil, wrongCall{fmt.Errorf("set --account to one of: %s", strings.Join(names, ", "))}
}
