package job

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

const (
	maxEveryHours = 366 * 24
	allHours      = 1<<24 - 1
	// longestGap is that between two leap days.
	longestGap = 8 * maxEveryHours * time.Hour
)

var (
	straySpace = regexp.MustCompile(` ?([_:]) ?`)
	every      = regexp.MustCompile(`^every_(\d{1,9})$`)
	timeOfDay  = regexp.MustCompile(`^(?:daily|weekly_([0-7]))_([01]?\d|2[0-3]):([0-5]\d)(?::00)?$`)
	// The cron library knows Sunday only as 0.
	upToSeven = regexp.MustCompile(`^(?:(\w+)-)?7$`)
)

// Schedule is a series of slots on a wall clock. The zero value has none.
type Schedule struct {
	text       string
	interval   time.Duration
	everyHours int
	spec       *cron.SpecSchedule
}

// Every returns the multiples of interval. They are the same for every process, and begin at UTC midnight if it divides a day.
func Every(interval time.Duration) Schedule {
	return Schedule{text: interval.String(), interval: interval}
}

// ParseSchedule reads Every_2, Daily_16:30, Weekly_5_16:30 or five-field cron, in any letter case, and with stray spaces.
func ParseSchedule(text string) (Schedule, error) {
	fields := strings.Fields(strings.ToLower(text))
	s := Schedule{text: strings.Join(strings.Fields(text), " ")}
	compact := straySpace.ReplaceAllString(strings.Join(fields, " "), "$1")
	if match := every.FindStringSubmatch(compact); match != nil {
		if s.everyHours, _ = strconv.Atoi(match[1]); s.everyHours < 1 || s.everyHours > maxEveryHours {
			return Schedule{}, fmt.Errorf("%.60q must count from 1 to %d hours", s.text, maxEveryHours)
		}
		return s, nil
	}
	if match := timeOfDay.FindStringSubmatch(compact); match != nil {
		fields = []string{match[3], match[2], "*", "*", "*"}
		if match[1] != "" {
			fields[4] = match[1]
		}
	}
	if len(fields) != 5 {
		return Schedule{}, fmt.Errorf("%.60q is not a schedule; write Every_2 (hours), Daily_16:30, Weekly_5_16:30 (0 and 7 are Sunday), or cron such as \"30 16 * * 5\"", s.text)
	}
	fields[4] = sundayAsZero(fields[4])
	parsed, err := cron.ParseStandard("TZ=UTC " + strings.Join(fields, " "))
	if err != nil {
		return Schedule{}, fmt.Errorf("%.60q is not a cron schedule (minute, hour, day, month, weekday): %.200s", s.text, err.Error())
	}
	s.spec = parsed.(*cron.SpecSchedule)
	if s.spec.Next(time.Unix(0, 0)).IsZero() {
		return Schedule{}, fmt.Errorf("%.60q names a day that does not exist", s.text)
	}
	return s, nil
}

func sundayAsZero(weekdays string) string {
	items := strings.Split(weekdays, ",")
	for i, item := range items {
		if match := upToSeven.FindStringSubmatch(item); match != nil {
			items[i] = "0"
			if from := match[1]; from != "" && from != "7" {
				items[i] = from + "-6,0"
			}
		}
	}
	return strings.Join(items, ",")
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Schedule) UnmarshalText(text []byte) (err error) {
	*s, err = ParseSchedule(string(text))
	return err
}

// IsSet reports whether a schedule was given.
func (s Schedule) IsSet() bool { return s.text != "" }

// String returns the schedule as it was written.
func (s Schedule) String() string { return s.text }

// Next returns the first slot later than after, in UTC.
//
// A time of day that a change of the clocks skips is due at the change, and one that it repeats is due
// the first time. What runs in every hour goes on through the change. Every_N counts from the zone's
// midnight, and waits for the next full UTC hour, which is where bursts fall.
func (s Schedule) Next(after time.Time, zone Zone) time.Time {
	switch {
	case s.interval > 0 || s.everyHours == 1:
		interval := cmp.Or(s.interval, time.Hour)
		return after.Truncate(interval).Add(interval).UTC()
	case s.spec != nil && s.spec.Hour&allHours == allHours:
		inZone := *s.spec
		inZone.Location = zone.Location()
		return inZone.Next(after).UTC()
	}
	// From an hour early, since a slot can be due that long after its time on the wall.
	for wall := zone.wall(after).Add(-time.Hour); ; {
		var slot time.Time
		if s.spec != nil {
			wall = s.spec.Next(wall)
			slot = zone.instant(wall)
		} else {
			step := time.Duration(s.everyHours) * time.Hour
			wall = wall.Truncate(step).Add(step)
			slot = zone.instant(wall).Add(time.Hour - 1).Truncate(time.Hour)
		}
		if slot.After(after) || wall.IsZero() {
			return slot
		}
	}
}

// Has reports whether t is a slot.
func (s Schedule) Has(t time.Time, zone Zone) bool { return s.Next(t.Add(-1), zone).Equal(t) }

// Latest returns the last slot later than after and no later than now, so that missed slots are run once.
func (s Schedule) Latest(after, now time.Time, zone Zone) (slot time.Time, found bool) {
	// Looking back in doubling steps keeps a long absence cheap.
	for back := time.Hour; ; back *= 2 {
		from := now.Add(-back)
		isWhole := !from.After(after) || back > longestGap
		if !from.After(after) {
			from = after
		}
		for next := s.Next(from, zone); next.After(from) && !next.After(now); next = s.Next(next, zone) {
			slot, found = next, true
		}
		if found || isWhole {
			return slot, found
		}
	}
}

// Zone is a time zone by its IANA name. The zero value is UTC.
type Zone struct{ location *time.Location }

// UnmarshalText implements encoding.TextUnmarshaler.
func (z *Zone) UnmarshalText(text []byte) error {
	location, err := time.LoadLocation(string(text))
	if err != nil || location == time.Local {
		return fmt.Errorf("%.60q is not a time zone; write it like UTC, Europe/Madrid or America/Los_Angeles, in that letter case", text)
	}
	z.location = location
	return nil
}

// IsSet reports whether a zone was given.
func (z Zone) IsSet() bool { return z.location != nil }

// Location returns the zone for the time package.
func (z Zone) Location() *time.Location { return cmp.Or(z.location, time.UTC) }

// String returns the zone's name.
func (z Zone) String() string { return z.Location().String() }

// wall returns what the zone's clocks show at t, as if that were UTC.
func (z Zone) wall(t time.Time) time.Time {
	_, offset := t.In(z.Location()).Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// instant returns the first moment at which the zone's clocks show wall or later.
func (z Zone) instant(wall time.Time) time.Time {
	for from := wall.Add(-24 * time.Hour); ; {
		_, end := from.In(z.Location()).ZoneBounds()
		at := from.Add(max(0, wall.Sub(z.wall(from))))
		if !end.After(from) || at.Before(end) {
			return at.UTC()
		}
		from = end
	}
}
