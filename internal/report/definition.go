package report

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
	"unicode"

	"github.com/snowgauge/snowgauge/internal/job"
	"github.com/snowgauge/snowgauge/internal/notify/mail"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
)

// definition is a report, whether it is an item or a row. It never changes.
type definition struct {
	name      string
	schedule  job.Schedule
	statement string
	role      snowflake.Name
	timeout   time.Duration
	mayWrite  bool

	subject, body string
	recipients    []mail.Address
	slack         string
	format        Format
	// columns is the COLUMNNAME list.
	columns   string
	sendEmpty bool

	// revision changes with any edit that may mend the report.
	revision string
	// row is nil for an item.
	row *rowContent
	// refusal says why a row cannot be run.
	refusal error
}

var rowName = regexp.MustCompile(`(?i)^row-(-?\d{1,38}|null)$`)

func isRowName(name string) bool { return rowName.MatchString(name) }

func (c *Config) defineItems() (items []*definition) {
	for i := range c.Items {
		items = append(items, c.defineItem(&c.Items[i]))
	}
	return items
}

func (c *Config) defineItem(item *Item) *definition {
	d := &definition{
		name: string(item.Name), schedule: item.Schedule, statement: item.statement, role: c.Role, timeout: c.Timeout, mayWrite: item.AllowWrites,
		subject: cmp.Or(mail.OneLine(item.Subject), string(item.Name)), body: item.Body,
		recipients: item.recipients, slack: item.Slack, format: item.Format, sendEmpty: item.SendEmpty,
	}
	if item.Role != nil {
		d.role = item.Role
	}
	if item.Timeout != nil {
		d.timeout = *item.Timeout
	}
	d.revise()
	return d
}

func (c *Config) defineRow(row rowContent) *definition {
	d := &definition{
		name: row.name(), role: c.Role, timeout: c.Timeout, row: &row, format: FormatTable, columns: row.Columns,
		subject: cmp.Or(mail.OneLine(trimmed(row.Subject)), "Report "+row.name()), body: trimmed(row.Body),
	}
	var problems []string
	note := func(column string, err error) {
		if err != nil {
			problems = append(problems, fmt.Sprintf("%s: %v", column, err))
		}
	}
	if row.Number == "" {
		note("ROWNUMBER", errors.New("it is NULL; give the row a number of its own"))
	} else if row.IsDuplicate {
		note("ROWNUMBER", errors.New("several active rows have this one; give each its own"))
	}
	var err error
	d.schedule, err = job.ParseSchedule(sqltext.AsSeen(row.Frequency))
	note("FREQUENCY", err)
	statement, err := sqltext.Statement(row.Query)
	d.statement = statement.String()
	note("SQLQUERY", cmp.Or(err, statement.CheckOnlyReads(), c.checkLeavesMailsAlone(statement)))
	if d.recipients, err = parseRecipients(row.EmailTo); err == nil && len(d.recipients) == 0 {
		err = errors.New("it names nobody")
	}
	note("EMAILTO", cmp.Or(err, checkAllowed(d.recipients, c.AllowedRecipients)))
	if row.AsFile {
		d.format, d.columns = FormatStage, ""
		if c.Stage.Name == nil {
			note("SEND_AS_BLOB_FILE", errors.New("it needs reports.stage to be set"))
		}
	}
	if len(problems) > 0 {
		d.refusal = errors.New(strings.Join(problems, ". "))
	}
	d.revise()
	return d
}

func (d *definition) revise() {
	sum := sha256.Sum256(fmt.Append(nil, d.statement, d.role, d.timeout, d.recipients, d.slack, d.format, d.columns))
	d.revision = hex.EncodeToString(sum[:8])
}

// trimmed is for prose, within which an invisible mark can have a meaning.
func trimmed(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' })
}

var plainQuotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "‘", "'", "’", "'")
