//go:build browser

package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// readout returns the words that lie on top above a chart.
func (b *browser) readout(chart string) string {
	return evaluate[string](b, fmt.Sprintf(`{
		const plot = document.querySelector("%s .plot"); plot.scrollIntoView({block: "nearest"});
		const box = plot.getBoundingClientRect(); document.elementFromPoint(box.x + 3, box.y + 8).closest(".readout").innerText }`, chart))
}

func (b *browser) awaitReadout(chart, start string) {
	b.t.Helper()
	testkit.Await(b.t, "the words "+start, func() bool { return strings.HasPrefix(b.readout(chart), start) })
}

func (b *browser) heading() string {
	return evaluate[string](b, `document.querySelector("h1").innerText`)
}

func TestBrowserShowsTheCostPagesBehindAProxy(t *testing.T) {
	dir, account := t.TempDir(), testkit.StartSandbox(t, sandbox.Options{Data: "demo"})
	serveConfigure(t, dir, account, "price_per_credit: 3, price_per_terabyte_month: 23, currency: USD, thresholds: {warehouses: {ETL_WH: 0.01}}")
	testkit.WriteFile(t, dir, "snowgauge.yml", cliRead(t, dir, "snowgauge.yml")+`
teams: [{name: t1, default: true, warehouses: ["ETL_*"], monthly_budget_credits: 10, email: [t1@example.com]}]
smtp: {address: "127.0.0.1:1", from: snowgauge@example.com}`)
	long := "<IMG/SRC=X>" + strings.Repeat("W", 80)
	account.Run(fmt.Sprintf(`USE SCHEMA SNOWFLAKE.ACCOUNT_USAGE;
		INSERT INTO WAREHOUSE_METERING_HISTORY VALUES ('%[1]s 05:00 +00:00', '%[1]s 06:00 +00:00', 999, '%[2]s', 123456.5, 123456.5, 0, 0);
		UPDATE METERING_DAILY_HISTORY SET CREDITS_USED_COMPUTE = CREDITS_USED_COMPUTE + 123456.5, CREDITS_BILLED = CREDITS_BILLED + 123456.5
			WHERE SERVICE_TYPE = 'WAREHOUSE_METERING' AND USAGE_DATE = '%[1]s'`, daysAgo(1), long))
	e := exporterStart(t, dir, nil, "serve", "--web.external-url=https://ops.example.com/gauge")
	e.awaitBurst()
	testkit.Await(t, "the savings", func() bool {
		_, page := e.get("/cost/savings")
		return strings.Contains(page, "Could save")
	})
	// Like a real one, the proxy serves nothing outside of its prefix.
	proxy := httptest.NewServer(http.StripPrefix("/gauge", httputil.NewSingleHostReverseProxy(testkit.Must(url.Parse(e.url)))))
	defer proxy.Close()
	site, b := proxy.URL+"/gauge", startBrowser(t)
	yesterday := time.Now().UTC().AddDate(0, 0, -1)
	month, dayName := yesterday.Format("2006-01"), func(ago int) string { return time.Now().UTC().AddDate(0, 0, -ago).Format("Mon 2 Jan") }
	etl, phone, desktop := site+"/cost?warehouse=ETL_WH&day=yesterday", screen{360, "dark", true}, screen{1280, "light", false}

	t.Log("A mouse reads a column by pointing, and opens it by a click.")
	b.open(etl, desktop)
	b.mouse("#days .column:nth-last-child(3)", "mouseMoved")
	b.awaitReadout("#days", dayName(3))
	b.load(func() { b.mouse("#days .column:nth-last-child(3)", "mousePressed", "mouseReleased") })
	testkit.ExpectPhrases(t, b.heading(), "ETL_WH "+dayName(3))

	t.Log("A chart is one stop for the keyboard. Arrows read it, and the next stop is the chosen day's link.")
	b.mouse("h1", "mouseMoved")
	b.open(etl, desktop)
	for stops := 0; evaluate[string](b, `document.activeElement.type + document.activeElement.name`) != "radioday"; stops++ {
		if b.press("Tab"); stops > 25 {
			t.Fatal("the keyboard does not reach the chart of days")
		}
	}
	b.press("ArrowLeft")
	b.press("ArrowLeft")
	b.press("ArrowRight")
	b.awaitReadout("#days", dayName(2))
	var tree struct {
		Nodes []struct{ Role, Name struct{ Value string } }
	}
	b.call("Accessibility.getFullAXTree", nil, &tree)
	var spoken string
	for _, node := range tree.Nodes {
		spoken += node.Role.Value + " " + node.Name.Value + "\n"
	}
	testkit.ExpectPhrases(t, spoken, "radiogroup Hour by hour", "radio "+strings.Replace(b.readout("#days"), dayName(2), dayName(2)+":", 1), "table Causes")
	b.press("Tab")
	b.load(func() { b.press("Enter") })
	testkit.ExpectPhrases(t, b.heading(), "ETL_WH "+dayName(2))

	t.Log("A tap reads a column and stays on the page. A tap on its name opens it.")
	b.open(site+"/cost?day=yesterday&warehouse="+url.QueryEscape(long), phone)
	b.tap("#hours .column:nth-child(12)")
	b.awaitReadout("#hours", "11:00 0.00 credits")
	b.tap("#hours .column:nth-child(6)")
	b.awaitReadout("#hours", "05:00 123,456.50 credits, 370,369.50 USD, 123,456.50 idle")
	b.tap("#days .column:nth-last-child(8)")
	b.awaitReadout("#days", dayName(8))
	b.load(func() { b.tap("#days :checked ~ .readout a") })
	testkit.ExpectPhrases(t, b.heading(), long+" "+dayName(8))

	t.Log("From the status page, taps and the form lead to any day's causes.")
	b.open(site, phone)
	b.load(func() { b.tap(`h2 a[href*="cost?"]`) })
	evaluate[any](b, `document.querySelector("[type=date]").value = "`+daysAgo(5)+`"`)
	for _, target := range []string{"form button", `#services a[href*="WAREHOUSE_METERING"]`, `#warehouses a[href*="ETL_WH"]`} {
		b.load(func() { b.tap(target) })
	}
	testkit.ExpectPhrases(t, b.heading()+evaluate[string](b, `document.querySelector("#causes").innerText`), "ETL_WH "+dayName(5), "model.shop.sessions")

	for path, phrase := range map[string]string{
		"/cost": "Services", "/cost?day=yesterday": "Largest rise", "/cost?service=WAREHOUSE_METERING&month=" + month: long,
		"/cost?warehouse=ETL_WH&day=yesterday": "Over its daily threshold", "/cost?day=yesterday&warehouse=" + url.QueryEscape(long): "Hour by hour",
		"/cost/teams?month=" + month: "Largest unassigned", "/cost/teams?team=t1": "Lines of its bill", "/cost/savings": "ALTER ",
		"/cost?day=yesterday&warehouse=" + url.QueryEscape(long[1:]): "The nearest is " + long,
	} {
		for _, s := range []screen{phone, desktop} {
			testkit.ExpectPhrases(t, b.look(site+path, s).Text, phrase)
		}
	}
}
