package collector

import (
	"slices"
	"sync"

	"github.com/go-kit/log"
	"github.com/go-kit/log/level"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// maxCauses bounds what is remembered of a step that fails in ever new ways.
const maxCauses = 16

// faultLog logs each cause of a step's failure once, and then that the step works again.
type faultLog struct {
	mu       sync.Mutex
	logger   log.Logger
	causes   map[string][]string // by step
	rejected map[string][]string // by source
}

func newFaultLog(logger log.Logger) *faultLog {
	return &faultLog{logger: logger, causes: map[string][]string{}, rejected: map[string][]string{}}
}

// note records how a step, such as "login", went. err is nil if it went well.
func (f *faultLog) note(step string, err error, keyvals ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	logged, wasFailing := f.causes[step]
	if err == nil {
		if wasFailing {
			delete(f.causes, step)
			level.Info(f.logger).Log("msg", step+" works again")
		}
		return
	}
	if cause := snowflake.AsError(err).Cause(); !slices.Contains(logged, cause) {
		f.causes[step] = append(logged[max(0, len(logged)-maxCauses+1):], cause)
		level.Error(f.logger).Log(append([]any{"msg", step + " failed", "err", err}, keyvals...)...)
	}
}

// noteRejected logs each row that a source has newly left out.
func (f *faultLog) noteRejected(s source, values snapshot) {
	f.mu.Lock()
	defer f.mu.Unlock()
	rows := s.rejectedRows(values)
	for _, row := range rows {
		if !slices.Contains(f.rejected[s.name], row) {
			level.Warn(f.logger).Log("msg", row, "collector", s.name)
		}
	}
	f.rejected[s.name] = rows
}
