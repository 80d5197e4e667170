package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

const (
	maxTableRows = 1000
	// maxErrorRunes is the width of LASTRUNERROR.
	maxErrorRunes = 1000
	isNumber      = "ROWNUMBER = CAST(? AS NUMBER(38, 0))"
)

var errTooManyRows = fmt.Errorf("the table has more than %d active rows; those with the highest ROWNUMBER are ignored", maxTableRows)

// rowContent is what people write in a row of the table. NULL reads as empty.
type rowContent struct {
	Number      string `json:"number"`
	Query       string `json:"query"`
	Frequency   string `json:"frequency"`
	EmailTo     string `json:"email_to"`
	Subject     string `json:"subject"`
	Body        string `json:"body"`
	Columns     string `json:"columns"`
	AsFile      bool   `json:"as_file"`
	IsDuplicate bool   `json:"is_duplicate"`
}

func (r rowContent) name() string { return "row-" + cmp.Or(r.Number, "null") }

// tableRow is a row as it was just read.
type tableRow struct {
	rowContent
	isActive, isRunning, succeeded bool
	lastStart, lastError           string
	// lastEnd is a time on the wall.
	lastEnd time.Time
}

func rowsByName(rows []tableRow) map[string]tableRow {
	byName := map[string]tableRow{}
	for _, row := range rows {
		byName[row.name()] = row
	}
	return byName
}

// withOwnRole lends a session under the account's own role. That keeps the table
// and sends through the integration, neither of which a report's SQL may do.
func (a *Account) withOwnRole(ctx context.Context, work func(context.Context, *snowflake.Session) error) error {
	timeout := a.Client.Config.QueryTimeout
	return a.Client.Do(ctx, snowflake.SessionOptions{StatementTimeout: timeout}, func(session *snowflake.Session) error {
		ctx, cancel := snowflake.WithTimeout(ctx, timeout)
		defer cancel()
		return work(ctx, session)
	})
}

func (a *Account) tableNeeds() []string { return a.Config.Table.Needs("SELECT, UPDATE ON TABLE") }

// readAll returns a row for each ROWNUMBER that is active or running. With errTooManyRows it returns the first.
func (a *Account) readAll(ctx context.Context) ([]tableRow, error) {
	return a.read(ctx, " WHERE ISACTIVE OR ISRUNNING ORDER BY ROWNUMBER")
}

// readAgain returns those of the rows that still exist.
func (a *Account) readAgain(ctx context.Context, rows ...tableRow) ([]tableRow, error) {
	var numbers []any
	for _, row := range rows {
		numbers = append(numbers, row.Number)
	}
	return a.read(ctx, " WHERE "+repeat(isNumber, " OR ", len(rows))+" ORDER BY ROWNUMBER", numbers...)
}

func repeat(sql, between string, times int) string {
	return strings.Join(slices.Repeat([]string{sql}, times), between)
}

func (a *Account) read(ctx context.Context, where string, args ...any) (rows []tableRow, err error) {
	// Only some copies of the table have BODY, so the columns cannot be listed.
	query := snowflake.Query{SQL: "SELECT * FROM " + a.Config.Table.SQL() + where, Args: args, Needs: a.tableNeeds(), Columns: checkTableColumns}
	err = a.withOwnRole(ctx, func(ctx context.Context, session *snowflake.Session) error {
		return session.Query(ctx, query, func(values snowflake.Row) error {
			row := scanRow(values)
			switch last := len(rows) - 1; {
			case last < 0 || rows[last].Number != row.Number:
				if len(rows) == maxTableRows {
					return errTooManyRows
				}
				rows = append(rows, row)
			case row.isActive:
				row.IsDuplicate = rows[last].isActive
				rows[last] = row
			}
			return nil
		})
	})
	return rows, err
}

func checkTableColumns(columns []snowflake.Column) error {
	missing := strings.Fields("ROWNUMBER SQLQUERY FREQUENCY EMAILTO SUBJECT ISACTIVE LASTRUNDATETIME LASTRUNSTATUS LASTRUNERROR LASTSTARTDATETIME ISRUNNING")
	for _, column := range columns {
		missing = slices.DeleteFunc(missing, func(name string) bool { return name == column.Name })
		if column.Name == "LASTSTARTDATETIME" && column.Type != "TEXT" {
			return errors.New("the table's LASTSTARTDATETIME must be a VARCHAR")
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the table has no column %s", strings.Join(missing, ", "))
	}
	return nil
}

func scanRow(values snowflake.Row) tableRow {
	flag := func(column string) bool {
		isSet, _ := strconv.ParseBool(values.Text(column)) // NULL is false
		return isSet
	}
	lastEnd, _ := values.Time("LASTRUNDATETIME") // NULL is never
	return tableRow{
		rowContent: rowContent{
			Number: values.Text("ROWNUMBER"), Query: values.Text("SQLQUERY"), Frequency: values.Text("FREQUENCY"), EmailTo: values.Text("EMAILTO"),
			Subject: values.Text("SUBJECT"), Body: values.Text("BODY"), Columns: values.Text("COLUMNNAME"), AsFile: flag("SEND_AS_BLOB_FILE"),
		},
		isActive: flag("ISACTIVE"), isRunning: flag("ISRUNNING"), succeeded: flag("LASTRUNSTATUS"),
		lastStart: values.Text("LASTSTARTDATETIME"), lastError: values.Text("LASTRUNERROR"), lastEnd: lastEnd,
	}
}

func (a *Account) update(ctx context.Context, change string, args ...any) error {
	return a.withOwnRole(ctx, func(ctx context.Context, session *snowflake.Session) error {
		_, err := session.Exec(ctx, snowflake.Query{SQL: "UPDATE " + a.Config.Table.SQL() + " SET " + change, Args: args, Needs: a.tableNeeds()})
		return err
	})
}

// markRunning puts a claim on each row, unless its status has changed since it was seen.
func (a *Account) markRunning(ctx context.Context, seen []tableRow, claim string) error {
	const isUnchanged = "(" + isNumber + " AND COALESCE(LASTSTARTDATETIME, '') = ? AND COALESCE(ISRUNNING, FALSE) = ?)"
	args := []any{claim}
	for _, row := range seen {
		args = append(args, row.Number, row.lastStart, row.isRunning)
	}
	return a.update(ctx, "ISRUNNING = TRUE, LASTSTARTDATETIME = ? WHERE ISACTIVE AND ("+repeat(isUnchanged, " OR ", len(seen))+")", args...)
}

// ending is how a claim on a row ends. reason is empty for a success.
type ending struct {
	number, claim, reason string
	at                    time.Time
}

// markEnded ends each claim, unless another has replaced it.
func (a *Account) markEnded(ctx context.Context, endings []ending) error {
	if len(endings) == 0 {
		return nil
	}
	var times, statuses, reasons, claims []any
	for _, e := range endings {
		times = append(times, e.number, e.at.In(a.zone()).Format("2006-01-02 15:04:05.000"))
		statuses = append(statuses, e.number, e.reason == "")
		reasons = append(reasons, e.number, e.reason)
		claims = append(claims, e.number, e.claim)
	}
	ownValue := "CASE " + repeat("WHEN "+isNumber+" THEN ?", " ", len(endings)) + " END"
	isClaimed := repeat("("+isNumber+" AND COALESCE(LASTSTARTDATETIME, '') = ?)", " OR ", len(endings))
	const change = "ISRUNNING = FALSE, LASTRUNDATETIME = CAST(%[1]s AS TIMESTAMP_NTZ), LASTRUNSTATUS = %[1]s, LASTRUNERROR = NULLIF(%[1]s, '')" +
		" WHERE ISRUNNING AND (%[2]s)"
	err := a.update(ctx, fmt.Sprintf(change, ownValue, isClaimed), slices.Concat(times, statuses, reasons, claims)...)
	if failure := fault.From(err); failure.Class != fault.Permanent || failure.Code == 0 {
		return err
	} else if half := len(endings) / 2; half > 0 { // one value that does not fit must not leave the other rows running
		return cmp.Or(a.markEnded(ctx, endings[:half]), a.markEnded(ctx, endings[half:]))
	}
	return aboutUsersText(err)
}

// markRefused gives the reason to every active row of that number.
func (a *Account) markRefused(ctx context.Context, number, reason string) error {
	return a.update(ctx, "LASTRUNSTATUS = FALSE, LASTRUNERROR = ? "+
		"WHERE ROWNUMBER IS NOT DISTINCT FROM CAST(NULLIF(?, '') AS NUMBER(38, 0)) AND ISACTIVE", reason, number)
}

// reasonOf returns an error as LASTRUNERROR can hold it, and "" for none.
func reasonOf(err error) string {
	if err == nil {
		return ""
	}
	return fmt.Sprintf("%.*s", maxErrorRunes, err.Error())
}
