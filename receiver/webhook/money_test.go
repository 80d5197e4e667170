package webhook_test

import (
	"testing"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestAnAlertIsPricedByItsServiceAndItsDay(t *testing.T) {
	r := start(t)
	r.account = billed()
	r.account.Yesterday = cost.Day{
		Date: "2026-03-09", IsKnown: true, Price: &cost.Price{Currency: "USD", PerCredit: 3, PerAICredit: new(1.5)},
		Services: []cost.Use{{Name: "AI_FUNCTIONS", Credits: 62, Threshold: new(50.0)}},
	}
	m := r.send("hook", group(credits("SnowflakeCreditsOverThreshold", "2026-03-09", "service_type", "AI_FUNCTIONS")))
	testkit.WantText(t, m, "*62.00* of 50.00 credits", "about 93.00 USD")
}
