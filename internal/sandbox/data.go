package sandbox

import (
	"context"
	"embed"
	"fmt"

	"github.com/snowgauge/snowgauge/internal/sandbox/account"
)

//go:embed data/*.sql
var dataFiles embed.FS

// scriptsFor lists the files that build a set of data.
func scriptsFor(o Options) ([]string, error) {
	empty := []string{"data/roles.sql", "data/usage_views.sql"}
	if o.StandardEdition {
		empty = append(empty, "data/standard.sql")
	}
	switch o.Data {
	case "", "empty":
		return empty, nil
	case "demo":
		return append(empty, "data/demo.sql"), nil
	}
	return nil, fmt.Errorf("unknown data %q: use demo or empty", o.Data)
}

// load runs the scripts in a session of their own, so that they leave the console without a current database.
func (s *Server) load(scripts []string) error {
	session := account.NewConsole()
	for _, path := range scripts {
		script, err := dataFiles.ReadFile(path)
		if err != nil {
			return err
		}
		statements, err := SplitStatements(string(script))
		if err != nil {
			return fmt.Errorf("load %s: %w", path, err)
		}
		for i, statement := range statements {
			if _, err := s.execute(context.Background(), session, account.Statement{Text: statement}, nil); err != nil {
				return fmt.Errorf("load %s, statement %d: %w", path, i+1, err)
			}
		}
	}
	return nil
}
