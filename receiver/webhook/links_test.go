package webhook_test

import (
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestTheCostPageIsTheFirstLinkAndALongRuleKeepsItsSource(t *testing.T) {
	r := start(t)
	a := disk("a", "warning")
	a.Labels["alertname"] = "Disk"
	a.Annotations["cost_url"] = "https://gauge.example.com/cost?account=prod&warehouse=a%26b+%7C"
	a.GeneratorURL = "https://example.com/prometheus/graph?g0.expr=" + strings.Repeat("up+or+", 600) + "up&g0.tab=1"
	m := r.send("hook", group(a))
	testkit.WantText(t, m, "<https://gauge.example.com/cost?account=prod&amp;warehouse=a%26b+%7C|Cost>",
		"<https://example.com/prometheus/graph?g0.expr=ALERTS%7Balertname%3D%22Disk%22%7D&amp;g0.tab=0|Source>")
	if links := m.Links(); !strings.Contains(links[0], "/cost?") {
		t.Errorf("the links are %q", links)
	}
}
