package report

import (
	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/job"
)

// creditsPerWake is the minute for which a resume is billed at least, on an X-Small.
const creditsPerWake = 1.0 / 60

// creditsADay is the least that a schedule adds to the bill, by its slots that fall in no burst.
// It averages over whole weeks, and over as many as a rare schedule needs.
func (a *Account) creditsADay(schedule job.Schedule) float64 {
	const enoughSlots, mostDays = 100, 52 * 7
	bursts, sharesBursts := job.Every(a.RefreshInterval), a.Client.Config.IsOwnWarehouse(a.Config.Warehouse)
	now := a.Clock.Now()
	var slots, wakes, days int
	for slot := schedule.Next(now, a.Config.TimeZone); slots < enoughSlots && days < mostDays; {
		days += 7
		for end := now.AddDate(0, 0, days); !slot.After(end); slot = schedule.Next(slot, a.Config.TimeZone) {
			if slots++; !sharesBursts || !bursts.Has(slot, job.Zone{}) {
				wakes++
			}
		}
	}
	return float64(wakes) * creditsPerWake / float64(days)
}

func describeCost(creditsADay float64) string {
	if creditsADay == 0 {
		return "it shares the bursts' resumes"
	}
	return "its resumes cost " + cost.Credits(creditsADay) + " credits a day on an X-Small"
}
