package sandbox

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/account"
)

//go:embed data/*.sql
var dataFiles embed.FS

// scale is what the templates of the data take.
type scale struct{ Warehouses, Tables, Queries, Days int }

// Hours is how many the days have.
func (s scale) Hours() int { return 24 * s.Days }

// AllQueries adds those of today.
func (s scale) AllQueries() int { return s.Queries + 1000 }

// Batches returns the bounds of the queries' numbers in each insert. The engine compresses between inserts.
func (s scale) Batches() (bounds [][2]int) {
	const size = 250_000
	for first := 0; first < s.AllQueries(); first += size {
		bounds = append(bounds, [2]int{first, first + size - 1})
	}
	return bounds
}

// scriptsFor lists the files that build a set of data.
func scriptsFor(o Options) ([]string, error) {
	scripts := []string{"roles.sql", "usage_views.sql"}
	switch o.Data {
	case "", "empty":
	case "demo", "large":
		scripts = append(scripts, o.Data+".sql", "history.sql", "consumers.sql", "dynamic_tables.sql", "queries.sql", "contract.sql", billScript)
		if o.Data == "demo" {
			scripts = slices.Insert(scripts, slices.Index(scripts, "history.sql")+1, "legacy.sql")
		}
	default:
		return nil, fmt.Errorf("unknown data %q: use demo, large or empty", o.Data)
	}
	if o.Queries < 0 || o.Tables < 0 || o.Data != "large" && (o.Queries+o.Tables > 0 || o.Days != 0) {
		return nil, errors.New("the numbers of queries, tables and days must be positive, and are only for the large data")
	}
	if o.Days != 0 && (o.Days < 11 || o.Days > 365) {
		return nil, errors.New("the days must be from 11, which the queries cover, to 365, which Snowflake keeps")
	}
	if o.StandardEdition {
		scripts = append(scripts, "standard.sql")
	} else {
		scripts = append(scripts, "adaptive.sql")
	}
	return scripts, nil
}

// load runs the scripts in a session of their own, so that they leave the console without a current database.
func (s *Server) load(scripts []string, o Options) error {
	size := scale{Warehouses: 200, Tables: cmp.Or(o.Tables, 50_000), Queries: cmp.Or(o.Queries, 5_000_000), Days: cmp.Or(o.Days, 35)}
	if o.Data != "large" {
		size = scale{Days: 35}
	}
	session := account.NewConsole()
	for _, name := range scripts {
		statements, err := statementsOf(name, size)
		if err != nil {
			return fmt.Errorf("load %s: %w", name, err)
		}
		for i, statement := range statements {
			if err := s.write(session, account.Statement{Text: statement}); err != nil {
				return fmt.Errorf("load %s, statement %d: %w", name, i+1, err)
			}
		}
	}
	return nil
}

func statementsOf(name string, size scale) ([]string, error) {
	parsed, err := template.ParseFS(dataFiles, "data/"+name)
	if err != nil {
		return nil, err
	}
	var script strings.Builder
	if err := parsed.Execute(&script, size); err != nil {
		return nil, err
	}
	return SplitStatements(script.String())
}
