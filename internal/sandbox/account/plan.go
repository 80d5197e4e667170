package account

import (
	"time"

	"github.com/snowgauge/snowgauge/internal/sandbox/dialect"
	"github.com/snowgauge/snowgauge/internal/sandbox/sferr"
)

// Plan is what remains to be done for a statement that was parsed and authorized.
// A statement that changes no table has taken effect already, and has only a Result.
type Plan struct {
	// Type is the statement's QUERY_TYPE.
	Type string
	// Query is the engine's query whose rows are the result or, if there are Steps, feed them.
	Query string
	// Steps are the engine's statements that change a table.
	Steps []string
	// Tables lists what the statement reads or changes.
	Tables         []dialect.Name
	NeedsWarehouse bool
	// Result is called once the Steps have succeeded, with the number of rows that they changed.
	// It is nil for a query.
	Result func(changed int64) Result
}

// Result is a result that the account gives without the engine.
// A value is nil, a string, an int64 or a time.Time.
type Result struct {
	Columns []dialect.Column
	Rows    [][]any
}

// request is one statement on its way to a Plan.
type request struct {
	*dialect.Translator
	access
	now time.Time
}

// Plan reads one statement, and checks it against the session's grants.
func (a *Account) Plan(s *Session, text string, binds map[string]dialect.Bind, now time.Time) (*Plan, error) {
	parser, err := dialect.NewParser(text)
	if err != nil {
		return nil, err
	}
	r := &request{access: a.accessOf(s), now: now}
	r.Translator = dialect.NewTranslator(parser, dialect.Environment{
		Now:   now.In(s.Zone),
		Binds: binds,
		Context: map[string]string{
			"CURRENT_USER": s.User, "CURRENT_ROLE": s.Role, "CURRENT_WAREHOUSE": s.Warehouse,
			"CURRENT_DATABASE": s.Database, "CURRENT_SCHEMA": s.Schema,
			"CURRENT_ACCOUNT": Name, "CURRENT_ACCOUNT_NAME": Name, "CURRENT_ORGANIZATION_NAME": Name,
			"CURRENT_REGION": "AWS_US_WEST_2", "CURRENT_VERSION": Version,
		},
		Resolve: func(name dialect.Name) (dialect.Name, error) { return r.find(kindTable, name, "SELECT") },
	})
	switch {
	case r.Accept("INSERT INTO"):
		return r.change("INSERT", r.Insert, "number of rows inserted")
	case r.Accept("UPDATE"):
		return r.change("UPDATE", r.Update, "number of rows updated", "number of multi-joined rows updated")
	case r.Accept("DELETE FROM"):
		return r.change("DELETE", r.Delete, "number of rows deleted")
	case r.Accept("TRUNCATE"):
		return r.truncate()
	case r.Accept("CREATE"):
		return r.create()
	case r.Accept("DROP"):
		return r.drop()
	case r.Accept("ALTER WAREHOUSE"):
		return r.alterWarehouse()
	case r.Accept("ALTER TABLE"):
		return r.alterTable()
	case r.Accept("ALTER USER"):
		return r.alterUser()
	case r.Accept("ALTER SESSION"):
		return r.alterSession()
	case r.Is("GRANT"), r.Is("REVOKE"):
		return r.grantOrRevoke()
	case r.Accept("USE"):
		return r.use()
	case r.Accept("SHOW"):
		return r.show()
	}
	plan := &Plan{Type: "SELECT", Query: r.Query()}
	plan.Tables, plan.NeedsWarehouse = r.Tables, len(r.Tables) > 0 || r.Generates
	return plan, r.End()
}

// change plans INSERT, UPDATE or DELETE, each of which needs the privilege of its name.
func (r *request) change(verb string, translate func(dialect.Table) string, counts ...string) (*Plan, error) {
	name, err := r.find(kindTable, r.Name(), verb)
	if r.Fail(err); err != nil {
		return nil, r.End()
	}
	columns, err := r.engine.Columns(name)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Type: verb, Steps: []string{translate(dialect.Table{Name: name, Columns: columns})}, NeedsWarehouse: true}
	plan.Tables = append([]dialect.Name{name}, r.Tables...)
	plan.Result = func(changed int64) Result {
		result := Result{Rows: [][]any{nil}}
		for _, count := range counts {
			result.Columns = append(result.Columns, column(count, dialect.Fixed))
			result.Rows[0], changed = append(result.Rows[0], changed), 0
		}
		return result
	}
	return plan, r.End()
}

func (r *request) truncate() (*Plan, error) {
	r.Accept(kindTable)
	name := r.Name()
	if err := r.End(); err != nil {
		return nil, err
	}
	name, err := r.find(kindTable, name, "TRUNCATE")
	plan := executed("TRUNCATE_TABLE")
	plan.Steps, plan.Tables = []string{r.Delete(dialect.Table{Name: name})}, []dialect.Name{name}
	return plan, err
}

func (r *request) alterTable() (*Plan, error) {
	name, err := r.find(kindTable, r.Name(), ownership)
	r.Fail(err)
	plan := executed("ALTER_TABLE")
	plan.Steps = []string{r.AlterTable(name)}
	return plan, r.End()
}

func column(name string, kind dialect.Kind) dialect.Column {
	c := dialect.Column{Name: name, Type: dialect.Type{Kind: kind}}
	if kind == dialect.Fixed {
		c.Precision = dialect.MaxPrecision
	}
	return c
}

func finished(queryType string, result Result) *Plan {
	return &Plan{Type: queryType, Result: func(int64) Result { return result }}
}

func status(message string) Result {
	return Result{[]dialect.Column{column("status", dialect.Text)}, [][]any{{message}}}
}

func executed(queryType string) *Plan {
	return finished(queryType, status("Statement executed successfully."))
}

// unlessMissing passes on a failed look-up, except for a missing object that IF EXISTS made optional.
func unlessMissing(queryType string, optional bool, err error) (*Plan, error) {
	if optional && sferr.From(err).Code == sferr.NotFound {
		return executed(queryType), nil
	}
	return nil, err
}
