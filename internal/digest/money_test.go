package digest_test

import (
	"testing"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestTheTotalIsTheSumOfTheServicesMoney(t *testing.T) {
	account := prod()
	account.Today.Total, account.Today.Price.PerAICredit = 15, new(2.0)
	account.Today.Services = []cost.Use{{Name: "PIPE", Credits: 10}, {Name: "CORTEX_SEARCH", Credits: 5}}
	testkit.WantText(t, digestOf(t, account), "15.00 credits, about 40.00 USD", "PIPE", "30.00 USD", "CORTEX_SEARCH", "10.00 USD")
}
