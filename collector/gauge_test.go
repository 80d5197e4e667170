package collector_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func (r *rig) createOrders() {
	r.Run(`CREATE DATABASE DB; CREATE TABLE DB.PUBLIC.ORDERS (REGION STRING, "day" DATE, AMOUNT STRING, LATE BOOLEAN, SEEN TIMESTAMP_LTZ);
		INSERT INTO DB.PUBLIC.ORDERS VALUES ('eu', '2026-03-15', '4.8225792e+08', TRUE, '2026-03-15 01:00:00'), ('eu', '2026-03-15', ' 80 ', TRUE, NULL),
		(NULL, NULL, '-1.5', FALSE, NULL), ('us', '2026-03-14', NULL, NULL, NULL), ('nowhere', '2026-03-14', 'NaN', NULL, NULL)`)
}

func TestOwnGaugesJoinTheBurst(t *testing.T) {
	r := newRig(t, noon, "credits")
	r.createOrders()
	const gauges = `gauges: [
		{name: Orders, help: Orders by region., query: "SELECT * FROM db.public.orders; -- all", labels: [Region, DAY], values: [amount, LATE, seen]},
		{name: order_count, help: All orders., query: "WITH o AS (SELECT 1 FROM db.public.orders) SELECT COUNT(*) AS n FROM o", values: n, interval: 6h}]`
	r.start(gauges)
	r.runUntil("2026-03-15 13:00")
	r.start(gauges)

	r.expectSeries("snowflake_custom_orders_amount", "account/region/day", by{"a/eu/2026-03-15": 482258000, "a/(unknown)/(unknown)": -1.5})
	r.expectSeries("snowflake_custom_orders_late", "region", by{"eu": 2, "(unknown)": 0})
	r.expectSeries("snowflake_custom_orders_seen", "region", by{"eu": unix("2026-03-15 01:00")})
	r.expect("snowflake_custom_order_count", 5)
	r.expectSuccess(by{"credits": 1, "custom_orders": 1, "custom_order_count": 1})
	r.expectBy("snowgauge_collector_truncated", "collector", by{"custom_orders": 0, "custom_order_count": 0})
	r.Expect("resumes", r.Stats().Resumes, 2)
	r.Expect("warehouse statements", r.Stats().WarehouseStatements, 3+2)

	// What was stored for other columns is never served.
	r.open(account("a", r.URL, strings.Replace(gauges, "[Region, DAY]", "[region]", 1)))
	r.expectSeries("snowflake_custom_orders_amount", "region", nil)
	r.expect("snowflake_custom_order_count", 5)
}

func TestOwnGaugeBeyondItsCapSaysSo(t *testing.T) {
	r := newRig(t, noon, "credits")
	gauge := func(rows int) string {
		return fmt.Sprintf(`gauges: [{name: n, help: h, labels: id, values: [a, b], max_series: 5,
			query: "SELECT SEQ4() AS id, 1 AS a, 2 AS b FROM TABLE(GENERATOR(ROWCOUNT => %d)) ORDER BY id DESC"}]`, rows)
	}
	r.start(gauge(2))
	r.expectBy("snowgauge_collector_truncated", "collector", by{"custom_n": 0})

	r.start(gauge(20_000))
	r.runUntil("2026-03-15 14:00")
	r.expectSeries("snowflake_custom_n_b", "id", by{"19999": 2, "19998": 2})
	r.expectBy("snowgauge_collector_truncated", "collector", by{"custom_n": 1})
	r.ExpectLogged("gauge n has more than its 5 series", 1)
}

func TestOwnGaugeGivesNoWrongSum(t *testing.T) {
	r := newRig(t, noon, "credits")
	r.start(`gauges: [
		{name: cut, help: h, labels: k, values: n, max_series: 1, query: "SELECT k, n FROM (VALUES ('a', 1), ('b', 2), ('a', 4)) AS v (k, n) ORDER BY n"},
		{name: times, help: h, values: t, query: "SELECT CURRENT_DATE() AS t FROM TABLE(GENERATOR(ROWCOUNT => 2))"}]`)
	r.expectSeries("snowflake_custom_cut", "k", by{"a": 5})
	r.expectSeries("snowflake_custom_times", "account", nil)
	r.ExpectLogged("column T has several times for one set of labels", 1)
}

func TestFailingOwnGaugeShowsNeitherSQLNorData(t *testing.T) {
	r := newRig(t, noon, "credits")
	r.createOrders()
	const gauges = `gauges: [
		{name: typo, help: h, values: n, query: "SELECT classified AS n FROM db.public.orders"},
		{name: denied, help: h, values: n, query: "SELECT 1 AS n FROM db.public.classified"},
		{name: text, help: h, values: n, query: "SELECT 'classified' AS n"},
		{name: column, help: h, values: n, labels: region, query: "SELECT 1 AS n WHERE 'classified' = ''"},
		{name: data, help: h, values: n, query: "SELECT CAST('classified' || REGION AS NUMBER) AS n FROM db.public.orders"},
		{name: fine, help: h, values: n, query: "SELECT 7 AS n"}]`
	r.start(gauges)
	r.runUntil("2026-03-15 13:30")
	r.expectSuccess(by{"credits": 1, "custom_typo": 0, "custom_denied": 0, "custom_text": 0, "custom_column": 0, "custom_data": 0, "custom_fine": 1})
	r.expect("snowflake_custom_fine", 7)
	r.Expect("resumes, since no retry would mend these", r.Stats().Resumes, 2)
	r.ExpectLogged("level=error", 5)
	r.ExpectLogged("classified", 0)
	r.ExpectLogged("CLASSIFIED", 0)

	r.open(account("a", r.URL, gauges))
	shown := fmt.Sprintf("%+v", r.usage().Collectors)
	for _, phrase := range []string{"error 000904", "GRANT SELECT ON TABLE <table> TO ROLE R;", "column N holds a value that is no number", "has no column REGION"} {
		if !strings.Contains(shown, phrase) || strings.Contains(strings.ToLower(shown), "classified") {
			t.Errorf("after a restart, looking for %q in %s", phrase, shown)
		}
	}
}

func TestAccountsShareAGaugeOnlyInOneShape(t *testing.T) {
	r := newRig(t, noon, "credits")
	gauge := func(help, labels string) string {
		return fmt.Sprintf(`gauges: [{name: n, help: %s, labels: %s, values: v, query: "SELECT 'x' AS x, 'y' AS y, 1 AS v"}]`, help, labels)
	}
	r.launch(account("a", r.URL, gauge("h", "[x, y]")), account("b", r.URL, "warehouse: other", gauge("h", "[y, x]")))
	r.runUntil(noon)
	r.expectSeries("snowflake_custom_n", "account/x/y", by{"a/x/y": 1, "b/x/y": 1})

	for _, other := range []string{gauge("other", "[x, y]"), gauge("h", "[x]")} {
		_, err := testkit.LoadConfig[settings](t, "accounts:\n"+account("a", r.URL, gauge("h", "[x, y]"))+account("b", r.URL, other))
		if want := "accounts[1].gauges[0]: an earlier account exports snowflake_custom_n with other help or labels"; !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBadGaugeSettings(t *testing.T) {
	for given, want := range map[string]string{
		"name: my-gauge":                  "name: is required: letters, digits and _",
		"query: DELETE FROM t":            "query: must be a query, which starts with SELECT or WITH",
		"query: '/* SELECT */ CALL p()'":  "query: must be a query",
		"query: SHOW TABLES":              "query: must be a query",
		"query: SELECT SYSTEM$WAIT(1)":    "query: must only read, and so cannot hold SYSTEM$WAIT",
		"query: '('":                      "query: must be a query",
		"query: 'SELECT 1; DROP TABLE t'": "query: there is more than one statement",
		"query: SELECT 1 ->> DROP USER u": "query: ->> chains several statements",
		"query: WITH p AS /**/ procedure() RETURNS INT LANGUAGE SQL AS $$ x $$ CALL p()": "query: must only read",
		"query: WITH x AS (SELECT 1) delete FROM t":                                      "query: must only read, and so cannot hold DELETE",
		"labels: Account":  `labels: snowgauge or Prometheus uses the label "account"`,
		"labels: __name__": `labels: "__name__" must be letters`,
		"labels: V":        `values: "v" is named twice`,
		"values: []":       "values: is required",
		"max_series: 0":    "max_series: must be between 1 and 10000",
		"interval: 90m":    "interval: must be a multiple of refresh_interval",
		"timeout: 0s":      "timeout: must be between",
		"name: A_X":        `name: gauge "a" exports snowflake_custom_a_x too`,
		"name: A":          `name: "a" is used twice`,
	} {
		const usual = "<<: {name: g, help: h, query: SELECT 1, values: v}"
		text := "accounts:\n" + account("a", "https://example.com", "gauges: [{"+usual+", name: a, values: [x, y]}, {"+usual+", "+given+"}]")
		if _, err := testkit.LoadConfig[settings](t, text); !strings.Contains(fmt.Sprint(err), "accounts[0].gauges[1]."+want) {
			t.Errorf("%s:\n got %v\nwant %s", given, err, want)
		}
	}
}
