package report_test

import (
	"strings"
	"testing"
)

func TestAnAccountsLimitOnRowsCutsNeitherTheTableNorAReport(t *testing.T) {
	r := newRig(t, "2026-03-02 09:30")
	r.Run("ALTER ACCOUNT SET ROWS_PER_RESULTSET = 100; ALTER USER SNOWGAUGE SET ROWS_PER_RESULTSET = 1")
	const sql = "SELECT SEQ4() AS N FROM TABLE(GENERATOR(ROWCOUNT => 250))"
	r.insert(row{"SQLQUERY": sql, "SUBJECT": "file", "SEND_AS_BLOB_FILE": true}, row{"SQLQUERY": sql, "SUBJECT": "table"})
	r.start(withTable)
	r.runUntil("2026-03-02 10:10")
	sent := r.expectSent("file", "table")
	r.Expect("the lines of each, with the heading", []int{len(r.parseCSV(r.download(sent[0].HTML))), len(cellsOf(sent[1].HTML))}, []int{251, 251})
}

func TestAReportAndItsFileAreSortedAsInTheAuthorsWorksheet(t *testing.T) {
	r := newRig(t, "2026-03-02 09:30")
	r.Run("ALTER ACCOUNT SET DEFAULT_NULL_ORDERING = 'FIRST'; INSERT INTO ORDERS VALUES (NULL, 'none')")
	const sql = "SELECT NOTE FROM ORDERS ORDER BY ORDER_ID"
	r.insert(row{"SQLQUERY": sql, "SUBJECT": "file", "SEND_AS_BLOB_FILE": true}, row{"SQLQUERY": sql, "SUBJECT": "table"})
	r.start(withTable)
	r.runUntil("2026-03-02 10:10")
	sent, want := r.expectSent("file", "table"), [][]string{{"NOTE"}, {"none"}, {"first"}}
	r.Expect("the file", r.parseCSV(r.download(sent[0].HTML)), want)
	r.Expect("the table", cellsOf(sent[1].HTML), want)
}

func TestRowsRunWithATokenThatOpensOneRole(t *testing.T) {
	r := newRig(t, "2026-03-02 09:30")
	r.Run("ALTER USER SNOWGAUGE UNSET PASSWORD; GRANT SELECT ON TABLE ORDERS TO ROLE SNOWGAUGE")
	r.AddRestrictedToken("SNOWGAUGE", "SNOWGAUGE", "hunter2") // a token also works as a password
	r.insert(row{}, row{"SQLQUERY": "SELECT $1 FROM @REPORT_FILES"})
	r.start(strings.Replace(withTable, "role: reporter", "role: snowgauge", 1))
	r.runUntil("2026-03-02 10:10")
	r.expectSent("s")
	r.expectStatus(1, succeeded)
	r.expectStatus(2, "false false …can read the files of all reports")
}
