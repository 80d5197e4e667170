package qli_test

import "testing"

func TestAnAccountsLimitOnRowsLosesNoQuery(t *testing.T) {
	forBothDestinations(t, func(t *testing.T, destination string) {
		r := newRig(t, "2026-03-10 12:00", destination)
		r.MustExec("ALTER ACCOUNT SET ROWS_PER_RESULTSET = 1")
		r.add("2026-03-09 10:00", "2026-03-09 10:30", "2026-03-09 11:00")
		r.catchUp()
		expect(t, "the number of queries", len(r.records()), 3)
	})
}
