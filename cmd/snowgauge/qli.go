package main

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/qli"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// validateIngestion keeps two accounts from replacing each other's files.
func (s *settings) validateIngestion(problem config.Report) {
	owners := map[string]string{}
	for i, a := range s.Accounts {
		if a.QLI == nil || !a.QLI.HasDestination() {
			continue
		}
		key, place := "directory", filepath.Clean(a.QLI.Destination())
		if a.QLI.Directory == "" {
			key, place = "stage", a.Identifier.Host+place
		}
		if owner, isTaken := owners[place]; isTaken {
			problem(fmt.Sprintf("accounts[%d].qli.%s", i, key), "is also that of account %q; give each its own", owner)
		}
		owners[place] = a.Name
	}
}

func (s *server) addIngestion(context.Context) error {
	var ingesters []*qli.Ingester
	for i, a := range s.Accounts {
		if a.QLI == nil || !a.QLI.HasDestination() {
			continue
		}
		account := qli.Account{Name: a.Name, Config: a.QLI, Client: s.targets[i].Client, Clock: s.clock}
		ingester := qli.NewIngester(account, s.db, s.storagePath, qli.SystemDisk)
		ingesters = append(ingesters, ingester)
		if a.QLI.Schedule.IsSet() {
			s.addTask(func(ctx context.Context) { ingester.RunSchedule(ctx, s.logger) })
		}
	}
	return s.registry.Register(qli.NewMetrics(ingesters, s.logger))
}

func (c *checker) checkIngestion(ctx context.Context, a *account, client *snowflake.Client) {
	if a.QLI != nil {
		account := qli.Account{Name: a.Name, Config: a.QLI, Client: client, Clock: c.clock}
		account.Check(ctx, func(outcome fault.Outcome, subject, text string) { c.report(outcome, "ingestion "+subject, text) })
	}
}
