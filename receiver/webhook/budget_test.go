package webhook_test

import (
	"strings"
	"testing"

	"github.com/prometheus/alertmanager/template"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func teamBudget(stage, description string) template.Alert {
	return template.Alert{
		Status: "firing", StartsAt: noon(),
		Labels: template.KV{"alertname": "SnowflakeTeamBudgetForecastExceeded", "severity": "warning", "team": "t1", "stage": stage},
		Annotations: template.KV{
			"description": description, "causes": "Top causes this month:\n1. model.shop.sessions in prod: 250.00 credits",
			"cost_url": "https://gauge.example.com/cost/teams?account=prod&month=2026-03&team=t1",
		},
	}
}

func TestATeamsBudgetShowsItsMonthAndSaysWhenItIsWorse(t *testing.T) {
	r := startWithTeams(t, teamsApart)
	m := r.send("one", group(teamBudget("forecast",
		"Team t1 is on course for 1,200.00 credits (about 3,600.00 USD) this month, over its budget of 900. It has spent 450.00 credits so far.")))
	testkit.WantText(t, m, "Firing · warning", "about 3,600.00 USD", "█████░░░░░ 50%", "*450.00* of 900 credits this month",
		"Top causes this month:\n1. model.shop.sessions", "/cost/teams?account=prod&amp;month=2026-03&amp;team=t1|")

	over := teamBudget("spent", "Team t1 has spent 1,001.00 credits this month, more than its budget of 910.5. At this rate it will reach 1,500.00 credits.")
	testkit.WantText(t, r.sendLater("one", group(over)), "the budget is spent", "██████████ 110%", "*1,001.00* of 910.5 credits")
	wantNoText(t, r.sendLater("one", group(ended(over))), "█", "Worse")
	wantNoText(t, r.sendLater("one", group(teamBudget("doubled", "Team t1 had spent more than twice its budget of 900 when that was last known."))), "█")
}

func TestATeamsBudgetShowsItsCausesToNoOtherTeamAndNeverTheAccounts(t *testing.T) {
	r := startWithTeams(t, teamsApart)
	r.account.TopCauses = spent{{}: {{Team: "t2", Name: "tableau:Payroll", Credits: 9}}}.top
	a := teamBudget("forecast", "Over.")
	a.Labels["account"] = "prod" // as an external label would have it
	for destination, want := range map[string]bool{"one": true, "two": false, "ops": true} {
		m := r.sendLater(destination, group(a))
		if strings.Contains(m.Payload, "sessions") != want || strings.Contains(m.Payload, "Payroll") || strings.Contains(m.Payload, cost.OtherTeams) {
			t.Errorf("%s is shown:\n%s", destination, m.Text)
		}
	}
}
