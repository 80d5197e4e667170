package job_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/job"
)

const layout = "2006-01-02 15:04"

func parse(t rapid.TB, text, zoneName string) (s job.Schedule, zone job.Zone) {
	t.Helper()
	if err := s.UnmarshalText([]byte(text)); err != nil {
		t.Fatal(err)
	}
	if err := zone.UnmarshalText([]byte(zoneName)); err != nil {
		t.Fatal(err)
	}
	return s, zone
}

// All times are UTC. Madrid skips 02:00 to 03:00 on 29 March 2026, and repeats it on 25 October. 13 March is a Friday.
func TestSlots(t *testing.T) {
	for _, c := range []struct{ text, zone, after, want string }{
		{" EVERY_ 2 ", "UTC", "2026-03-13 10:00", "03-13 12:00, 03-13 14:00"},
		{"Every_24", "Europe/Madrid", "2026-03-28 10:00", "03-28 23:00, 03-29 22:00"},
		{"Every_2", "Europe/Madrid", "2026-03-28 22:00", "03-28 23:00, 03-29 01:00, 03-29 02:00"},
		{"Every_2", "Europe/Madrid", "2026-10-24 23:00", "10-25 00:00, 10-25 03:00"},
		{"Every_2", "Asia/Kolkata", "2026-03-13 10:45", "03-13 11:00, 03-13 13:00"},
		{"Every_1", "Europe/Madrid", "2026-10-24 23:30", "10-25 00:00, 10-25 01:00, 10-25 02:00"},
		{"daily_9:30", "UTC", "2026-03-13 09:30", "03-14 09:30"},
		{"Daily_02:30", "Europe/Madrid", "2026-03-28 00:00", "03-28 01:30, 03-29 01:00, 03-30 00:30"},
		{"Daily_02:30", "Europe/Madrid", "2026-10-24 12:00", "10-25 00:30, 10-26 01:30"},
		{"Daily_00:30", "America/Santiago", "2026-09-05 12:00", "09-06 04:00, 09-07 03:30"},
		{"Weekly_5_16:30", "Europe/Madrid", "2026-03-13 00:00", "03-13 15:30, 03-20 15:30"},
		{"weekly_7_ 0:00", "UTC", "2026-03-13 00:00", "03-15 00:00"},
		{"Weekly_0_00:00", "UTC", "2026-03-13 00:00", "03-15 00:00"},
		{"0 * * * *", "Europe/Madrid", "2026-10-24 23:30", "10-25 00:00, 10-25 01:00, 10-25 02:00"},
		{"0  8 * * 6-7", "UTC", "2026-03-13 00:00", "03-14 08:00, 03-15 08:00, 03-21 08:00"},
		{"0 8 * * SUN,wed", "UTC", "2026-03-13 00:00", "03-15 08:00, 03-18 08:00"},
		{"30 */12 * * *", "UTC", "2026-03-13 00:30", "03-13 12:30, 03-14 00:30"},
		{"0 0 15 */3 *", "UTC", "2026-03-13 00:00", "04-15 00:00, 07-15 00:00"},
	} {
		s, zone := parse(t, c.text, c.zone)
		at, _ := time.Parse(layout, c.after)
		var got []string
		for range strings.Count(c.want, ",") + 1 {
			at = s.Next(at, zone)
			got = append(got, at.Format("01-02 15:04"))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%q in %s after %s: got %v, want %s", c.text, c.zone, c.after, got, c.want)
		}
	}
}

func TestBadSchedules(t *testing.T) {
	for text, want := range map[string]string{
		"": "is not a schedule", "Every_x": "is not a schedule", "Daily_24:00": "is not a schedule", "Weekly_8_10:00": "is not a schedule",
		"Every_1.5": "is not a schedule", "Every_1 2": "is not a schedule", "0 0 * * * *": "is not a schedule",
		"Every_0": "must count from 1", "61 * * * *": "above maximum", "0 0 30 2 *": "does not exist",
	} {
		if _, err := job.ParseSchedule(text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if err := new(job.Zone).UnmarshalText([]byte("Local")); err == nil {
		t.Error("Local is taken for a zone")
	}
}

func TestADailySlotFallsOnceOnEachDateAndLatestFindsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := fmt.Sprintf("Daily_%d:%02d", rapid.IntRange(0, 22).Draw(t, "hour"), rapid.IntRange(0, 59).Draw(t, "minute"))
		s, zone := parse(t, text, rapid.SampledFrom([]string{"Europe/Madrid", "America/Los_Angeles", "Australia/Lord_Howe", "America/Santiago"}).Draw(t, "zone"))
		start := time.Date(2026, 1, 1, 0, 0, 0, 0, zone.Location()).Add(-time.Second)
		slot := start
		for day := 1; day <= 365; day++ {
			if slot = s.Next(slot, zone); slot.In(zone.Location()).YearDay() != day {
				t.Fatalf("slot %d is at %s", day, slot.In(zone.Location()))
			}
		}
		if got, _ := s.Latest(start, slot.Add(20*time.Hour), zone); !got.Equal(slot) {
			t.Fatalf("the latest is %s, want %s", got, slot)
		}
		if got, found := s.Latest(slot, slot.Add(20*time.Hour), zone); found {
			t.Fatalf("found %s, which is not new", got)
		}
	})
}
