// Package savings says what to change, and what each change would save. It reads the history, and never Snowflake.
package savings

import "github.com/snowgauge/snowgauge/internal/cost/history"

// The kinds of a Saving.
const (
	KindAutoSuspend = "auto_suspend"
	KindOversized   = "oversized"
	KindSpilling    = "spilling"
	KindRepeated    = "repeated"
	KindFailing     = "failing"
	KindUnusedTable = "unused_table"
)

// Advice is all that could be saved in one account.
type Advice struct {
	// Savings has the largest first, and last those without a figure. No two count the same credits.
	Savings []Saving `json:"savings"`
	// Currency is empty without a price.
	Currency string `json:"currency,omitempty"`
	// From and To are the days that were looked at.
	From string `json:"from"`
	To   string `json:"to"`
	// Notes are sentences on what could not be looked for, and why.
	Notes []string `json:"notes,omitempty"`
	history.Completeness
}

// Saving is one change.
type Saving struct {
	Kind string `json:"kind"`
	// Subject is a warehouse, a workload or a table.
	Subject string `json:"subject"`
	// Warehouse is where the credits are spent, if on one.
	Warehouse string `json:"warehouse,omitempty"`
	// Team may see all of the saving: it names no other team's work.
	Team string `json:"team"`
	// Each is nil where it cannot be estimated.
	CreditsPerMonth *float64 `json:"credits_per_month"`
	MoneyPerMonth   *float64 `json:"money_per_month"`
	// Evidence is a few plain sentences. Statement is the SQL to run.
	Evidence  string `json:"evidence"`
	Statement string `json:"statement"`
	// IsPersonal keeps it off the pages: it names a person, as a table in a personal database does.
	IsPersonal bool `json:"-"`
}
