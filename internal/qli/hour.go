package qli

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// hour is a UTC hour, counted from the Unix epoch. Each has at most one file.
type hour int64

// hourSQL gives the start of a row's hour, since sessions run in UTC. Arithmetic on an epoch might round up into the next.
const hourSQL = "DATE_TRUNC(HOUR, STARTED_AT) AS HOUR_START"

const (
	stemLayout = "2006-01-02T15"
	extension  = ".jsonl.gz"
)

func hourOf(t time.Time) hour { return hour(t.Unix() / 3600) }

// scanHour reads the column of hourSQL. Rows without a start time get hour 0.
func scanHour(row snowflake.Row) (hour, error) {
	if row.IsNull("HOUR_START") {
		return 0, nil
	}
	start, err := row.Time("HOUR_START")
	return hourOf(start), err
}

func (h hour) start() time.Time { return time.Unix(int64(h)*3600, 0).UTC() }

func (h hour) folder() string { return h.start().Format(time.DateOnly) }

func (h hour) path() string { return h.folder() + "/" + h.start().Format(stemLayout) + extension }

// hourOfFile reports whether a path with slashes ends in exactly the folder and name of an hour's file.
func hourOfFile(name string) (hour, bool) {
	start, err := time.Parse(stemLayout, strings.TrimSuffix(path.Base(name), extension))
	h := hourOf(start)
	return h, err == nil && strings.HasSuffix("/"+name, "/"+h.path())
}

func spanOf(hours ...hour) Range {
	return Range{slices.Min(hours).start(), (slices.Max(hours) + 1).start()}
}

// byFolder cuts hours, which are in order, into those of each date.
func byFolder(hours []hour) (folders [][]hour) {
	for i, h := range hours {
		if i == 0 || h.folder() != hours[i-1].folder() {
			folders = append(folders, nil)
		}
		folders[len(folders)-1] = append(folders[len(folders)-1], h)
	}
	return folders
}
