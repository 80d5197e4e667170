package tableuse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/historysync"
	"github.com/snowgauge/snowgauge/internal/cost/tableuse"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
)

const day = 24 * time.Hour

type rig struct {
	*testkit.Rig
	*testkit.Sandbox
	syncer *historysync.Syncer
	tables int
}

func newRig(t *testing.T, options sandbox.Options) *rig {
	t.Parallel()
	clock := testkit.NewClock(testkit.At("2026-03-10 12:00"))
	options.Now = clock.Now
	r := &rig{Rig: testkit.NewRig(t, clock), Sandbox: testkit.StartSandbox(t, options)}
	config := testkit.MustLoadConfig[struct {
		snowflake.Config `yaml:",inline"`
	}](t, "{identifier: acme-prod, user: u, password: sandbox, warehouse: wh, endpoint: '"+r.URL+"'}")
	r.syncer = &historysync.Syncer{
		Store:    testkit.Must(historysync.OpenStore(t.Context(), r.NewRunner("prod", &config.Config))),
		Settings: historysync.Settings{Name: "history", IsOn: true, Timeout: time.Minute},
		History:  history.NewAccount(r.Storage, "prod", "acme-prod"), Extras: []historysync.Extra{tableuse.Extra()},
	}
	r.run("USE SCHEMA SNOWFLAKE.ACCOUNT_USAGE")
	return r
}

func (r *rig) run(format string, args ...any) { r.Run(fmt.Sprintf(format, args...)) }

func (r *rig) ago(age time.Duration) string { return sqltext.Instant(r.Clock.Now().Add(-age)) }

// table makes one of a terabyte, a year ago, and returns its id.
func (r *rig) table(database, name string) int {
	r.tables++
	r.run(`INSERT INTO TABLE_STORAGE_METRICS (ID, CLONE_GROUP_ID, TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, ACTIVE_BYTES, DELETED, TABLE_CREATED)
		SELECT %d, %[1]d, '%s', 'S', '%s', 1e12, FALSE, %s`, r.tables, database, name, r.ago(365*day))
	return r.tables
}

func (r *rig) access(column string, age time.Duration, domain string, id any, name string) {
	r.run("INSERT INTO ACCESS_HISTORY (QUERY_START_TIME, %s) SELECT %s, [{'objectDomain': '%s', 'objectId': %v, 'objectName': '%s'}]",
		column, r.ago(age), domain, id, name)
}

func (r *rig) read(age time.Duration, id any, name string) {
	r.access("BASE_OBJECTS_ACCESSED", age, "Table", id, name)
}

// expectUnread syncs. A name is followed by + for a table with clones, and by * for one that is written to.
func (r *rig) expectUnread(want ...string) *historysync.Outcome {
	r.T.Helper()
	outcome, err := r.syncer.SyncNow(r.T.Context(), time.Time{}, func(int, int) {})
	testkit.NoError(r.T, err)
	var got []string
	testkit.NoError(r.T, r.syncer.History.Read(r.T.Context(), func(v *history.View) {
		for _, t := range v.Tables(tableuse.UnusedAfter) {
			got = append(got, t.Name+map[bool]string{true: "+"}[t.HasClones]+map[bool]string{true: "*"}[t.WrittenAt.Unix() > 0])
		}
	}))
	slices.Sort(got)
	r.Expect("unread tables", got, want)
	return outcome
}

func TestATableThatMayBeInUseIsNotUnread(t *testing.T) {
	r := newRig(t, sandbox.Options{})
	r.read(200*day, r.table("DB", "LONG_AGO"), "DB.S.LONG_AGO")
	r.read(90*day+time.Hour, r.table("DB", "JUST_UNREAD"), "DB.S.JUST_UNREAD")
	r.access("BASE_OBJECTS_ACCESSED", day, "Stage", r.table("DB", "NEVER"), "DB.S.STAGE_WITH_ITS_ID")
	r.access("OBJECTS_MODIFIED", day, "Table", r.table("DB", "WRITTEN"), "DB.S.WRITTEN")
	r.run("INSERT INTO COPY_HISTORY (TABLE_ID, LAST_LOAD_TIME) SELECT %d, %s", r.table("DB", "PIPED"), r.ago(day))
	r.run("UPDATE TABLE_STORAGE_METRICS SET CLONE_GROUP_ID = %d, ACTIVE_BYTES = 0 WHERE ID = %d", r.table("DB", "CLONED"), r.table("DB", "CLONE"))
	r.run("UPDATE TABLE_STORAGE_METRICS SET CLONE_GROUP_ID = 1, DELETED = TRUE WHERE ID = %d", r.table("DB", "DROPPED_CLONE"))

	r.read(90*day-time.Hour, r.table("DB", "JUST_READ"), "DB.S.JUST_READ")
	r.read(day, fmt.Sprintf("'%d'", r.table("DB", "RENAMED")), "DB.S.FORMER_NAME")
	r.table("my.db", "swapped")
	r.read(day, 999, `"my.db".S."swapped"`)
	r.run("UPDATE TABLE_STORAGE_METRICS SET TABLE_CREATED = %s WHERE ID = %d", r.ago(89*day), r.table("DB", "RECREATED"))
	r.run("UPDATE TABLE_STORAGE_METRICS SET TABLE_DROPPED = %s WHERE ID = %d", r.ago(day), r.table("DB", "RECREATED"))
	r.table("SHARED", "T")
	r.table("BEHIND_A_SHARED_VIEW", "T")
	r.run(`INSERT INTO GRANTS_TO_SHARES (PRIVILEGE, GRANTED_ON, OBJECT_NAME, OBJECT_DATABASE, DELETED_ON) VALUES ('SELECT', 'TABLE', 'T', 'SHARED', NULL),
		('REFERENCE_USAGE', 'DATABASE', 'BEHIND_A_SHARED_VIEW', NULL, NULL), ('USAGE', 'DATABASE', 'DB', NULL, '2026-01-01'), ('X', 'X', NULL, NULL, NULL)`)
	r.run(`INSERT INTO OBJECT_DEPENDENCIES (REFERENCED_OBJECT_ID, REFERENCED_OBJECT_DOMAIN, REFERENCING_OBJECT_DOMAIN)
		VALUES (%d, 'TABLE', 'MATERIALIZED VIEW'), (1, 'TABLE', 'VIEW'), (NULL, 'TABLE', 'TASK')`, r.table("DB", "FEEDS_A_VIEW"))
	r.run(`INSERT INTO TABLES (TABLE_ID, TABLE_TYPE, IS_ICEBERG) VALUES (1, 'BASE TABLE', 'NO'), (%d, 'MATERIALIZED VIEW', 'NO'), (%d, 'BASE TABLE', 'YES')`,
		r.table("DB", "MATERIALIZED"), r.table("DB", "ICEBERG"))
	r.run("INSERT INTO TABLES (TABLE_ID, TABLE_TYPE, IS_HYBRID) VALUES (%d, 'BASE TABLE', 'YES')", r.table("DB", "HYBRID"))
	// The view of LONG_AGO has the id of a table that something depends on.
	r.run(`INSERT INTO OBJECT_DEPENDENCIES (REFERENCED_OBJECT_ID, REFERENCED_OBJECT_DOMAIN, REFERENCING_OBJECT_ID, REFERENCING_OBJECT_DOMAIN)
		VALUES (%d, 'TABLE', 701, 'VIEW'), (701, 'VIEW', 702, 'VIEW'), (702, 'VIEW', 703, 'DYNAMIC TABLE'),
			(1, 'TABLE', 704, 'VIEW'), (704, 'TABLE', 705, 'STREAM')`, r.table("DB", "FEEDS_A_DYNAMIC_TABLE_THROUGH_VIEWS"))
	r.run("INSERT INTO ACCESS_HISTORY (QUERY_START_TIME, BASE_OBJECTS_ACCESSED) SELECT %s, [{'objectId': %d}]", r.ago(day), r.table("DB", "BY_ID"))
	r.run("UPDATE TABLE_STORAGE_METRICS SET TABLE_CREATED = NULL WHERE ID = %d", r.table("DB", "UNDATED"))

	r.expectUnread("CLONED+", "JUST_UNREAD", "LONG_AGO", "NEVER", "PIPED*", "UNDATED", "WRITTEN*")
}

func TestEachReadAddsToTheLast(t *testing.T) {
	r := newRig(t, sandbox.Options{})
	r.read(100*day, r.table("DB", "WOKEN"), "DB.S.WOKEN")
	r.read(89*day, r.table("DB", "AGEING"), "DB.S.AGEING")
	r.read(5*day, r.table("DB", "WEEKLY"), "DB.S.WEEKLY")
	r.run("UPDATE TABLE_STORAGE_METRICS SET ACTIVE_BYTES = 1 WHERE ID = %d", r.table("DB", "GROWN"))
	r.read(10*day, r.tables, "DB.S.GROWN")
	r.expectUnread("WOKEN")

	r.read(2*day, 1, "DB.S.WOKEN") // a long query, which shows only now
	r.run("UPDATE TABLE_STORAGE_METRICS SET ACTIVE_BYTES = 1e12")
	// What has been read once is not asked for again.
	r.run("DELETE FROM ACCESS_HISTORY WHERE QUERY_START_TIME < %s", r.ago(3*day))
	r.Clock.Advance(2 * day)
	r.expectUnread("AGEING")
	r.Clock.Advance(5 * day) // in which nothing ran
	r.expectUnread("AGEING")
}

func TestAShortOrEmptyAccessHistoryProvesNothing(t *testing.T) {
	r := newRig(t, sandbox.Options{})
	r.table("DB", "T")
	for range 3 {
		r.expectUnread()
		r.Clock.Advance(50 * day)
	}
	r.read(day, 9, "DB.S.OTHER")
	r.expectUnread()
	r.Clock.Advance(80 * day)
	r.expectUnread()
	r.read(0, 9, "DB.S.OTHER")
	r.Clock.Advance(10 * day)
	r.expectUnread("T")
}

func TestStandardEditionIsNoError(t *testing.T) {
	r := newRig(t, sandbox.Options{StandardEdition: true})
	r.table("DB", "T")
	testkit.ExpectPhrases(t, fmt.Sprint(r.expectUnread().Lacks), tableuse.Name, "ACCESS_HISTORY")
}

func TestAfterATimeoutOnlyTheLastDaysAreAskedFor(t *testing.T) {
	r := newRig(t, sandbox.Options{})
	r.table("DB", "T")
	r.read(200*day, 9, "DB.S.OTHER")
	r.read(5*day, 9, "DB.S.OTHER")
	r.SetFaults(sandbox.Faults{Object: "ACCESS_HISTORY", Error: snowflake.CodeTimeout})
	_, err := r.syncer.SyncNow(t.Context(), time.Time{}, func(int, int) {})
	var sent []string
	for _, s := range r.Statements() {
		if strings.Contains(s.SQL, "ACCESS_HISTORY") {
			sent = append(sent, s.SQL)
		}
	}
	if err == nil || len(sent) != 2 || !strings.Contains(sent[1], r.ago(4*day)) || strings.Contains(sent[1], r.ago(91*day)) {
		t.Errorf("the error is %v, after %q", err, sent)
	}
}

func TestOnlyTheLargestTablesAreKept(t *testing.T) {
	r := newRig(t, sandbox.Options{})
	r.read(200*day, -1, "TRUNCATED")
	r.run(`INSERT INTO TABLE_STORAGE_METRICS (ID, TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, ACTIVE_BYTES, TABLE_CREATED)
		SELECT SEQ4(), 'DB', 'S', 'T' || SEQ4(), 1e9 + SEQ4(), %s FROM TABLE(GENERATOR(ROWCOUNT => 50000))`, r.ago(365*day))
	var want []string
	for id := 45_000; id < 50_000; id++ {
		want = append(want, fmt.Sprint("T", id))
	}
	r.expectUnread(want...)
}
