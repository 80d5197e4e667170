package qli

import (
	"path"
	"strings"
	"time"
)

// hour is a UTC hour, counted from the Unix epoch. Each has at most one file.
type hour int64

// hourSQL gives a row's hour.
const hourSQL = "FLOOR(DATE_PART(EPOCH_SECOND, STARTED_AT) / 3600)"

const (
	stemLayout = "2006-01-02T15"
	extension  = ".jsonl.gz"
)

func hourOf(t time.Time) hour { return hour(t.Unix() / 3600) }

func (h hour) start() time.Time { return time.Unix(int64(h)*3600, 0).UTC() }

func (h hour) folder() string { return h.start().Format(time.DateOnly) }

func (h hour) path() string { return h.folder() + "/" + h.start().Format(stemLayout) + extension }

// hourOfFile reports whether a path with slashes ends in exactly the folder and name of an hour's file.
func hourOfFile(name string) (hour, bool) {
	start, err := time.Parse(stemLayout, strings.TrimSuffix(path.Base(name), extension))
	h := hourOf(start)
	return h, err == nil && strings.HasSuffix("/"+name, "/"+h.path())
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
