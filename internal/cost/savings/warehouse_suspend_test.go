package savings_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost/savings"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// trafficShapes give the time from one query's start to the next one's, and how long that runs, in seconds.
var trafficShapes = map[string]func(*rand.Rand) (after, runs float64){
	"sparse": func(r *rand.Rand) (float64, float64) { return 5000 * r.ExpFloat64(), 1 + 200*r.ExpFloat64() },
	"bursty": func(r *rand.Rand) (float64, float64) {
		if r.IntN(10) == 0 {
			return 30_000 * r.ExpFloat64(), 900 * r.Float64()
		}
		return 100 * r.ExpFloat64(), 0.05 + 40*r.ExpFloat64()
	},
	// Some of these end within the minute that a resume is billed for, and some resume again within it.
	"short": func(r *rand.Rand) (float64, float64) {
		return []float64{50, 110, 9000}[r.IntN(3)] * (0.7 + 0.6*r.Float64()), 0.05 + 45*r.Float64()
	},
}

func TestFollowingTheAutoSuspendAdviceSavesWhatWasPredicted(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "sandbox")
	const later = 2 * aWeek
	settings := []string{
		"WAREHOUSE_SIZE = MEDIUM GENERATION = '1' AUTO_SUSPEND = 600",
		"WAREHOUSE_SIZE = LARGE GENERATION = '2' AUTO_SUSPEND = 100",
		"WAREHOUSE_SIZE = SMALL AUTO_SUSPEND = 2500 MIN_CLUSTER_COUNT = 2 MAX_CLUSTER_COUNT = 3",
		"WAREHOUSE_SIZE = MEDIUM WAREHOUSE_TYPE = 'SNOWPARK-OPTIMIZED' AUTO_SUSPEND = 0",
	}
	var names []string
	for shape, next := range trafficShapes {
		for seed, properties := range settings {
			name, random := fmt.Sprintf(`%s "%d"`, shape, seed), rand.New(rand.NewPCG(uint64(seed), 1))
			names = append(names, name)
			f.create(name, properties)
			for at := time.Duration(0); at < aWeek-time.Hour; {
				after, runs := next(random)
				for _, week := range []time.Duration{0, later} {
					f.MustStart(sandbox.UserQuery{Warehouse: name, Start: firstMonday.Add(week + at), Duration: time.Duration(runs * 1e9)})
				}
				at += time.Duration(after * 1e9)
			}
		}
	}

	advised := ofKind(f.advise(), savings.KindAutoSuspend)
	f.Expect("warehouses with advice", slices.Sorted(maps.Keys(advised)), slices.Sorted(slices.Values(names)))
	var statements string
	for _, saving := range advised {
		f.Run(saving.Statement)
		statements += saving.Statement
	}
	testkit.ExpectPhrases(t, statements, "AUTO_SUSPEND = 30;", "AUTO_SUSPEND = 60;")
	f.Expect("advice that has been followed", len(ofKind(f.advise(), savings.KindAutoSuspend)), 0)

	f.Clock.Set(firstMonday.Add(later + aWeek))
	before, after := f.billed(firstMonday), f.billed(firstMonday.Add(later))
	for name, saving := range advised {
		saved := (before[name] - after[name]) * 30 / 7
		t.Logf("%s predicted %.2f and saved %.2f. %s", saving.Statement, *saving.CreditsPerMonth, saved, saving.Evidence)
		if math.Abs(saved-*saving.CreditsPerMonth) > 0.1**saving.CreditsPerMonth {
			t.Errorf("%s saved %.2f credits a month, and not %.2f", saving.Statement, saved, *saving.CreditsPerMonth)
		}
	}
}

func TestAutoSuspendOfWarehousesThatAreOutOfTheOrdinary(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "sandbox")
	const medium = "WAREHOUSE_SIZE = MEDIUM GENERATION = '1' "
	// Each has a query of two minutes every four hours.
	for name, properties := range map[string]string{
		"PLAIN": "AUTO_SUSPEND = 600", "SHORT": "AUTO_SUSPEND = 60", "SHORTENED": "AUTO_SUSPEND = 3600", "LENGTHENED": "AUTO_SUSPEND = 60",
		"SHRUNK": "AUTO_SUSPEND = 600", "DROPPED": "AUTO_SUSPEND = 600", "BY_HAND": "AUTO_SUSPEND = 600", "ADAPTIVE": "WAREHOUSE_TYPE = 'ADAPTIVE'",
		"CLUSTERS": "AUTO_SUSPEND = 600 MAX_CLUSTER_COUNT = 2",
	} {
		f.create(name, medium+properties)
		f.every(4*time.Hour, sandbox.UserQuery{Warehouse: name, Duration: 2 * time.Minute})
	}
	for range 8 {
		f.every(4*time.Hour, sandbox.UserQuery{Warehouse: "CLUSTERS", Duration: 2 * time.Minute})
	}
	f.create("FORGOTTEN", medium+"AUTO_SUSPEND = NULL AUTO_RESUME = FALSE")
	f.Run("ALTER WAREHOUSE FORGOTTEN RESUME")
	for at := time.Duration(0); at < aWeek; at += 4 * time.Hour {
		f.Clock.Set(firstMonday.Add(at + 125*time.Second))
		f.Run("ALTER WAREHOUSE BY_HAND SUSPEND")
	}
	f.Clock.Set(firstMonday.Add(aWeek))
	f.Run(`ALTER WAREHOUSE SHORTENED SET AUTO_SUSPEND = 300; ALTER WAREHOUSE LENGTHENED SET AUTO_SUSPEND = 600;
		ALTER WAREHOUSE SHRUNK SET WAREHOUSE_SIZE = SMALL; DROP WAREHOUSE DROPPED`)

	advice := f.advise()
	advised, got := ofKind(advice, savings.KindAutoSuspend), map[string]float64{}
	for name, saving := range advised {
		got[name] = math.Round(*saving.CreditsPerMonth)
	}
	// 180 queries a month, at 4 credits an hour, make a credit of each 5 seconds that are saved after one.
	f.Expect("credits a month", got, map[string]float64{"PLAIN": 108, "CLUSTERS": 108, "SHRUNK": 54, "SHORTENED": 48, "FORGOTTEN": 4 * 24 * 30})
	f.Expect("statement", advised["FORGOTTEN"].Statement, `ALTER WAREHOUSE "FORGOTTEN" SET AUTO_SUSPEND = 60 AUTO_RESUME = TRUE;`)
	testkit.ExpectPhrases(t, advised["FORGOTTEN"].Evidence, "never suspends", "100% of its 672.00 credits in 7 days", "No query ran", "turns that on")
	testkit.ExpectPhrases(t, advised["PLAIN"].Evidence,
		"after 600 seconds", "83% of its 33.60 credits", "18 minutes a day instead of 72 minutes", "cache", "300 seconds would save 60.00")
	testkit.ExpectPhrases(t, strings.Join(advice.Notes, " "), "does not list 1 warehouse")
}

func TestWithoutTheGrantForQueriesAWarehouseIsNotTakenForUnused(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "limited")
	f.Run(`CREATE ROLE GAUGE; CREATE USER GAUGE PASSWORD = 'limited'; GRANT ROLE GAUGE TO USER GAUGE; GRANT USAGE ON WAREHOUSE OWN TO ROLE GAUGE;
		GRANT MONITOR USAGE ON ACCOUNT TO ROLE GAUGE; GRANT DATABASE ROLE SNOWFLAKE.USAGE_VIEWER TO ROLE GAUGE`)
	f.create("WH", "AUTO_SUSPEND = 0")
	f.every(4*time.Hour, sandbox.UserQuery{Warehouse: "WH", Duration: time.Hour})
	advice := f.advise()
	f.Expect("savings", len(advice.Savings), 0)
	testkit.ExpectPhrases(t, strings.Join(advice.Notes, " "), "Auto-suspend and the sizes of warehouses were not looked at", "GOVERNANCE_VIEWER")
}

func TestIdleTimeIsFoundWhereSnowflakeHasAttributedNothing(t *testing.T) {
	t.Parallel()
	f := newFleet(t, "sandbox")
	f.Run("USE SCHEMA SNOWFLAKE.ACCOUNT_USAGE")
	// Each is billed 4 credits an hour around the clock, for a query of five minutes in each hour.
	// Snowflake says that queries used all of BUSY, so it runs some that QUERY_HISTORY does not list.
	hours := "FROM (SELECT SEQ4() AS n, DATEADD(HOUR, SEQ4(), '2026-03-02'::TIMESTAMP_LTZ) AS t FROM TABLE(GENERATOR(ROWCOUNT => 168)))"
	for _, w := range []struct{ name, size, pattern, used string }{
		{"PLAIN", "'Medium'", "n::VARCHAR", "NULL"}, {"NO_SIZE", "NULL", "n::VARCHAR", "NULL"}, {"SAME", "'Medium'", "'p'", "NULL"},
		{"BUSY", "'Medium'", "n::VARCHAR", "4"},
	} {
		f.create(w.name, "WAREHOUSE_SIZE = MEDIUM GENERATION = '1' AUTO_SUSPEND = 3600")
		f.Run(fmt.Sprintf(`INSERT INTO WAREHOUSE_METERING_HISTORY (WAREHOUSE_NAME, START_TIME, CREDITS_USED, CREDITS_ATTRIBUTED_COMPUTE_QUERIES)
			SELECT '%s', t, 4, %s %s`, w.name, w.used, hours))
		f.Run(fmt.Sprintf(`INSERT INTO QUERY_HISTORY (QUERY_ID, WAREHOUSE_NAME, WAREHOUSE_SIZE, QUERY_PARAMETERIZED_HASH, START_TIME, END_TIME)
			SELECT '%s' || n, '%[1]s', %s, %s, t, DATEADD(MINUTE, 5, t) %s`, w.name, w.size, w.pattern, hours))
	}
	f.Run(`INSERT INTO QUERY_ATTRIBUTION_HISTORY (QUERY_ID, WAREHOUSE_NAME, START_TIME, END_TIME, CREDITS_ATTRIBUTED_COMPUTE)
		SELECT QUERY_ID, WAREHOUSE_NAME, START_TIME, END_TIME, 0.4 FROM QUERY_HISTORY WHERE WAREHOUSE_NAME = 'BUSY'`)
	advice := f.advise()
	// Of 2,880 credits a month, six minutes of each hour remain. Half as many runs save half of those 288.
	expectListed(t, advice, "auto_suspend NO_SIZE unassigned 2592 -", "auto_suspend PLAIN unassigned 2592 -",
		"auto_suspend SAME unassigned 2592 -", "repeated (unknown) unassigned 144 -")
	testkit.ExpectPhrases(t, advice.Savings[0].Evidence, "92% of its 672.00 credits")
}
