package cost_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/cost"
)

func TestFigures(t *testing.T) {
	for _, c := range [][2]string{
		{cost.Share(13.66, 10), "137%"},
		{cost.Share(13.64, 10), "136%"},
		{cost.Share(9.999, 10), "99%"},
		{cost.Share(10, 10), "100%"},
		{cost.Share(10.001, 10), "101%"},
		{cost.Share(250, 10), "2,500%"},
		{cost.Share(-0.01, 10), "0%"},
		{cost.Share(1, 0), ""},
		{cost.Credits(0), "0.00"},
		{cost.Credits(-5.5e-17), "0.00"},
		{cost.Credits(-0.00123), "-0.0012"},
		{cost.Credits(1234.567), "1,234.57"},
		{cost.Money(2500, "EUR"), "2,500.00 EUR"},
		{cost.Money(1.005, "EUR"), "1.01 EUR"},
		{cost.Money(-0.001, "EUR"), "0.00 EUR"},
		{cost.Money(1000, ""), ""},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestAPercentageIsOverAHundredExactlyForABreach(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := float64(rapid.IntRange(1, 1e6).Draw(t, "hundredths")) / 100
		ratio := rapid.OneOf(rapid.Float64Range(0, 50), rapid.Float64Range(0.99, 1.01)).Draw(t, "ratio")
		use := cost.Use{Credits: ratio * limit, Threshold: &limit}
		if got := cost.Percent(use.Credits, limit); (got > 100) != use.IsOver() || (got < 100) != (use.Credits < limit) || math.Abs(got-100*ratio) > 1 {
			t.Fatalf("%v of %v is %v%%", use.Credits, limit, got)
		}
	})
}
