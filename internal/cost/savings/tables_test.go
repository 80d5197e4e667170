package savings_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
	"github.com/snowgauge/snowgauge/internal/cost/tableuse"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func (b *books) putTables(seenAt time.Time, tables ...history.Table) {
	for i := range tables {
		tables[i].ID, tables[i].SeenAt = int64(i), seenAt
	}
	testkit.NoError(b.t, b.History.PutTables(b.t.Context(), tables))
	testkit.NoError(b.t, b.History.PutExtraRead(b.t.Context(), history.ExtraRead{Name: tableuse.Name, ReadAt: seenAt}))
}

func unread(database, name string, terabytes float64) history.Table {
	return history.Table{Database: database, Schema: "S", Name: name, Bytes: terabytes * (1 << 40), WatchedSince: dayAgo(200), ReadAt: dayAgo(120)}
}

func TestUnreadTablesSaveTheirStorageAndClustering(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	for ago := 1; ago <= 14; ago++ {
		d := dayOfWork(ago, failedFor("m", 1))
		for _, name := range []string{"SHOP.S.CLUSTERED", "SHOP.S.READ", "(personal).S.T"} {
			d.Consumers = append(d.Consumers, history.Consumer{Service: "AUTO_CLUSTERING", Kind: "table", Name: name, Credits: 0.5})
		}
		b.put(d)
	}
	read, cloned, loaded := unread("SHOP", "READ", 9), unread("SHOP", "CLONED", 9), unread("WEB", "LOADED", 1)
	read.ReadAt, cloned.HasClones, loaded.WrittenAt = dayAgo(89), true, dayAgo(30)
	b.putTables(noon, read, cloned, loaded, unread("SHOP", "CLUSTERED", 0.01), unread("WEB", "OLD", 10), unread("WEB", "SMALL", 0.01),
		unread("USER$ANN", "T", 2), unread("WEB", "TWO\nLINES", 50))
	expectListed(t, b.advice().WithoutPeople(), "failing m data 30 -", "unused_table SHOP.S.CLUSTERED data 15 -",
		"unused_table WEB.S.OLD unassigned - -", "unused_table SHOP.S.CLONED data - -", "unused_table WEB.S.LOADED unassigned - -")

	b.price = &cost.Price{Currency: "USD", PerCredit: 3, PerTerabyteMonth: new(20.0), ByService: map[string]float64{"AUTO_CLUSTERING": 4}}
	advice := b.advice()
	expectListed(t, advice, "unused_table WEB.S.OLD unassigned - 200", "failing m data 30 90", "unused_table SHOP.S.CLUSTERED data 15 60.20",
		"unused_table USER$ANN.S.T unassigned - 40", "unused_table WEB.S.LOADED unassigned - 20", "unused_table SHOP.S.CLONED data - -")
	testkit.ExpectPhrases(t, advice.Savings[0].Evidence, "from 2025-11-10 to 2026-03-10", "10 TiB")
	testkit.ExpectPhrases(t, advice.Savings[0].Statement, "ALTER TABLE \"WEB\".\"S\".\"OLD\"\n  RENAME TO \"WEB\".\"S\".\"OLD_UNUSED\";")
	testkit.ExpectPhrases(t, advice.Savings[2].Statement, `ALTER TABLE "SHOP"."S"."CLUSTERED" SUSPEND RECLUSTER;`)
	for i, s := range advice.Savings {
		for _, statement := range testkit.Must(sandbox.SplitStatements(s.Statement)) {
			isWrittenTo := i == 2 || i == 4
			if strings.Contains(statement, "\nDROP") || strings.HasPrefix(statement, "DROP") || isWrittenTo && strings.Contains(statement, "RENAME") {
				t.Errorf("%s would break something: %s", s.Subject, statement)
			}
		}
	}

	account := testkit.StartSandbox(t, sandbox.Options{})
	account.MustExec(`INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.ACCESS_HISTORY (QUERY_ID, QUERY_START_TIME, OBJECTS_MODIFIED)
		SELECT 'of ' || SEQ4(), CURRENT_TIMESTAMP(), [{'objectDomain': 'Table', 'objectId': SEQ4()}] FROM TABLE(GENERATOR(ROWCOUNT => 4))`)
	if rows := account.MustExec(advice.Savings[4].Statement); len(rows) != 1 || rows[0]["QUERY_ID"] != "of 2" {
		t.Errorf("the writes of the loaded table are %v", rows)
	}
	account.Run(`CREATE DATABASE WEB; CREATE SCHEMA S; CREATE TABLE OLD AS SELECT 1 AS A; CREATE DATABASE SHOP; CREATE SCHEMA S;
		CREATE TABLE CLUSTERED (A INT);` + advice.Savings[0].Statement + "\n" + advice.Savings[2].Statement)
	if rows := account.MustExec("SELECT * FROM WEB.S.OLD_UNUSED"); len(rows) != 1 {
		t.Errorf("the table that was set aside holds %v", rows)
	}
}

func TestATablesNameIsQuoted(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	b.fill(7, func(int) []history.Work { return nil })
	b.putTables(noon, unread("my.db", `a"; DROP TABLE b; --`, 1))
	testkit.ExpectPhrases(t, b.advice().Savings[0].Statement, `ALTER TABLE "my.db"."S"."a""; DROP TABLE b; --"`+"\n", `"a""; DROP TABLE b; --_UNUSED";`)
}

func TestNoTableIsAdvisedAwayOnOldOrShortKnowledge(t *testing.T) {
	t.Parallel()
	b := newBooks(t)
	b.fill(7, func(int) []history.Work { return nil })
	expectNone := func(note string) {
		t.Helper()
		advice := b.advice()
		expectListed(t, advice)
		testkit.ExpectPhrases(t, fmt.Sprint(advice.Notes), note)
	}
	testkit.NoError(t, b.History.PutExtraRead(t.Context(), history.ExtraRead{Name: tableuse.Name, Problem: "no such view"}))
	expectNone("Enterprise Edition")
	b.putTables(dayAgo(8), unread("WEB", "OLD", 10))
	expectNone("not looked for in the last week")
	young := unread("WEB", "OLD", 10)
	young.WatchedSince = dayAgo(30)
	b.putTables(noon, young)
	expectNone("known only since 2026-02-08, so none counts as unread before 2026-05-09")
	young.WatchedSince = noon
	b.putTables(noon, young)
	expectNone("ACCESS_HISTORY shows no recent access")
}
