package cost_test

import (
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
)

func TestAMonthOfOneTerabyteIsOneWhateverItsLength(t *testing.T) {
	for _, month := range []time.Month{time.January, time.February, time.April} {
		var sum float64
		for date := range cost.MonthOf(time.Date(2028, month, 5, 0, 0, 0, 0, time.UTC)).Dates() {
			sum += cost.TerabyteMonths(1024*1024*1024*1024, date)
		}
		if cost.Round(sum) != 1 {
			t.Errorf("%s has %v", month, sum)
		}
	}
}
