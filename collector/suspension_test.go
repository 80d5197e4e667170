package collector_test

import (
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
)

const accountMonitor = `CREATE RESOURCE MONITOR "all of ""it""" WITH CREDIT_QUOTA = 100 TRIGGERS ON 100 PERCENT DO SUSPEND;
	ALTER ACCOUNT SET RESOURCE_MONITOR = "all of ""it"""`

func TestTheAccountsMonitorIsSeenBeforeItSuspendsAndWhileItDoes(t *testing.T) {
	r := newRig(t, "2026-03-15 10:00", "monitors", "credits", "tasks", "logins")
	r.Run(accountMonitor)
	r.meter(`('ETL_WH', '2026-03-10 01:00:00', 98)`)
	login := r.runSetup()
	expectSuspended := func(want float64) {
		t.Helper()
		r.expectSeries("snowflake_monitor_suspended", "warehouse", by{"SNOWGAUGE_WH": want})
	}
	r.start(login...)
	r.expectSeries("snowflake_resource_monitor_used_credits", "monitor", by{`all of "it"`: 98})
	expectSuspended(0)

	r.meter(`('ETL_WH', '2026-03-15 07:00:00', 3)`)
	r.runUntil("2026-03-15 11:00")
	expectSuspended(1)
	r.open(account("a", r.URL, login...))
	expectSuspended(1)

	r.start(login...)
	r.SetFaults(sandbox.Faults{Down: true})
	r.runUntil("2026-03-15 11:03")
	expectSuspended(1)
	r.SetFaults(sandbox.Faults{})
	r.runUntil("2026-03-15 11:20")
	expectSuspended(1)
	r.Expect("resumes", r.Stats().Resumes, 1)

	r.Run(`ALTER RESOURCE MONITOR "all of ""it""" SET CREDIT_QUOTA = 200`)
	r.runUntil("2026-03-15 11:21")
	expectSuspended(0)
	r.expectSuccess(by{"monitors": 1, "credits": 1, "tasks": 1, "logins": 1})
	r.runUntil("2026-03-15 12:00")
	r.Expect("resumes, at 10:00, 11:21 and 12:00", r.Stats().Resumes, 3)
}

func TestQuickTriesEndOnceTheWarehouseWakesEvenIfStatementsFail(t *testing.T) {
	r := newRig(t, "2026-03-15 10:00", "credits")
	r.Run(accountMonitor)
	r.meter(`('ETL_WH', '2026-03-10 01:00:00', 100)`)
	r.start()
	r.expectSeries("snowflake_monitor_suspended", "warehouse", by{"WH": 1})

	r.Run(`ALTER RESOURCE MONITOR "all of ""it""" SET CREDIT_QUOTA = 200`)
	r.SetFaults(sandbox.Faults{Error: 630})
	r.runUntil("2026-03-15 10:59")
	r.expectSeries("snowflake_monitor_suspended", "warehouse", by{"WH": 0})
	if resumes := r.Stats().Resumes; resumes < 1 || resumes > 3 {
		t.Errorf("%d resumes", resumes)
	}
}

func TestAMonitorCreatedAfterSetupIsUnseenUntilThatIsRunAgain(t *testing.T) {
	r := newRig(t, noon, liveCollectors()...)
	login := r.runSetup()
	r.Run("CREATE RESOURCE MONITOR ETL WITH CREDIT_QUOTA = 100; CREATE WAREHOUSE ETL_WH RESOURCE_MONITOR = ETL")
	r.start(login...)
	r.expectSeries("snowflake_resource_monitor_unseen", "monitor", by{"ETL": 1})
	r.runSetup()
	r.runUntil("2026-03-15 12:01")
	r.expectSeries("snowflake_resource_monitor_unseen", "monitor", by{"ETL": 0})
}
