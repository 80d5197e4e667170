package webhook_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/alertmanager/template"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// breach is one of the service PIPE today.
func breach(billed, threshold, step string) template.Alert {
	a := credits("SnowflakeCreditsOverThreshold", "2026-03-10", "service_type", "PIPE")
	a.Labels["threshold"], a.Labels["step"] = threshold, step
	a.Annotations["description"] = "PIPE in account prod was billed " + billed + " credits on 2026-03-10 (UTC). Stop it."
	return a
}

func billed(services ...cost.Use) cost.Account {
	return cost.Account{
		Name: "prod", Now: noon(), ReadAt: noon(),
		Today: cost.Day{
			Date: "2026-03-10", IsKnown: true, Price: &cost.Price{PerCredit: 2, Currency: "USD"},
			Services: services, Warehouses: []cost.Use{{Name: "ETL_WH", Team: "t1", Credits: 9}},
		},
	}
}

func wantNoText(t *testing.T, m standin.Message, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(m.Payload, phrase) {
			t.Errorf("%q is in:\n%s", phrase, m)
		}
	}
}

func TestALaterStepSaysThatItIsWorseInTheAlertsOwnFigures(t *testing.T) {
	r := start(t)
	r.account = billed(cost.Use{Name: "PIPE", Credits: 707.447, Threshold: new(10.0)})
	m := r.send("hook", group(breach("707.45", "10", "50")))
	testkit.WantText(t, m, "🔴 Worse: reached 50× the threshold · critical", "██████████ 7,074%", "*707.45* of 10 credits", "about 1,414.89 USD")
	wantNoText(t, m, "707.447")
	testkit.Golden(t, "step", m)

	t.Log("The snapshot and the threshold have moved on.")
	r.account = billed(cost.Use{Name: "PIPE", Credits: 2207, Threshold: new(9000.0)})
	m = r.send("hook", group(breach("1,014.00", "900", "1")))
	testkit.WantText(t, m, "🔴 Firing · critical", "██████████ 113%", "*1,014.00* of 900 credits", "about 2,028.00 USD")
	wantNoText(t, m, "2,207", "9,000")

	testkit.WantText(t, r.send("hook", group(breach("6.00", "0", "5"))), "Worse: reached 5 credits", "██████████ over", "*6.00* of 0 credits")

	t.Log("Rules that round otherwise still give one figure.")
	r.account = billed(cost.Use{Name: "PIPE", Credits: 707.447, Threshold: new(10.0)})
	m = r.send("hook", group(breach("707.447", "", "")))
	testkit.WantText(t, m, "*707.447* of 10.00 credits")
	wantNoText(t, m, "707.45")
}

func TestTheSilenceOfABreachCoversItsLaterStepsButNoOtherDayOrThreshold(t *testing.T) {
	m := start(t).send("hook", group(breach("25.00", "10", "2")))
	testkit.WantText(t, m, "|Silence, with later steps>")
	wantSilence(t, m.Links()[1], template.KV{
		"alertname": "SnowflakeCreditsOverThreshold", "severity": "critical", "account": "prod", "service_type": "PIPE",
		"day": "2026-03-10", "threshold": "10",
	})
}

func TestABreachThatEndsIsClosedQuietly(t *testing.T) {
	r := start(t)
	a := breach("25.00", "10", "2")
	r.send("bot", group(a))
	r.Clock.Advance(48 * time.Hour)
	r.restart(testkit.SlackSection(r.in, "bot"))
	r.in.Fail("bot", standin.Fault{Error: "update_failed", Times: 1})
	r.Expect("the answer", r.try("bot", group(ended(a))).Code, http.StatusServiceUnavailable)
	m := r.send("bot", group(ended(a)))
	r.wantHistory("post edit")
	testkit.WantText(t, m, "⚪ Closed · SnowflakeCreditsOverThreshold", "its day is over, or the threshold has changed", "stay spent", "*25.00* of 10")
	wantNoText(t, m, "esolved", "✅", "Was:", "Firing", "Silence")
	testkit.Golden(t, "closed", m)

	t.Log("Nothing is posted in place of a message that is forgotten, or was deleted.")
	r.sendLater("bot", group(ended(a)))
	r.in.Delete(r.sendLater("bot", group(a)).ID)
	r.Expect("the answer", r.try("bot", group(ended(a))).Code, http.StatusOK)
	if n := len(r.in.Threads("bot")); n != 1 {
		t.Errorf("the channel has %d messages", n)
	}
}

func TestABreachNamesWhatUsedItsOwnService(t *testing.T) {
	r := start(t)
	r.restart(testkit.SlackSection(r.in, "one", "two", "ops") +
		"teams: [{name: t1, slack: one}, {name: t2, slack: two}, {name: ops, slack: ops, default: true}]")
	r.account = billed()
	for _, service := range []string{"PIPE", "AUTO_CLUSTERING", "REPLICATION"} {
		r.account.Today.Services = append(r.account.Today.Services, cost.Use{Name: service, Credits: 20, Threshold: new(10.0)})
	}
	r.account.Today.Consumers = map[string][]cost.Use{
		"PIPE":            {{Name: "HR.RAW.PAY", Team: "t2", Credits: 12}, {Name: "SHOP.RAW.ORDERS", Team: "t1", Credits: 8}},
		"AUTO_CLUSTERING": {{Name: "HR.CORE.STAFF", Team: "t2", Credits: 20}},
	}
	for _, c := range [][3]string{
		{"ops", "PIPE", "Top pipes by credits: HR.RAW.PAY 12.00  ·  SHOP.RAW.ORDERS 8.00\n"},
		{"ops", "AUTO_CLUSTERING", "Top tables by credits: HR.CORE.STAFF 20.00\n"},
		{"ops", "REPLICATION", ""},
		{"one", "PIPE", "Your top pipes by credits: SHOP.RAW.ORDERS 8.00\n"},
		{"one", "AUTO_CLUSTERING", ""},
	} {
		m := r.send(c[0], group(credits("SnowflakeCreditsOverThreshold", "2026-03-10", "service_type", c[1])))
		testkit.WantText(t, m, "200%", c[2])
		if wantNoText(t, m, "warehouses", "ETL_WH"); c[2] == "" {
			wantNoText(t, m, "by credits")
		}
	}
	m := r.send("ops", group(credits("SnowflakeSpendUnusual", "2026-03-10", "service_type", "PIPE")))
	testkit.WantText(t, m, "Top pipes")
	wantNoText(t, m, "█")
}
