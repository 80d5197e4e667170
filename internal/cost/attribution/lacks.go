package attribution

import (
	"strings"
	"sync"

	"github.com/snowgauge/snowgauge/internal/cost/history"
)

// lacksMu guards the days' Lacks, which methods that run at once add to.
var lacksMu sync.Mutex

// AddLack notes what could not be read of a day.
func AddLack(day *history.Day, lack string) {
	lacksMu.Lock()
	defer lacksMu.Unlock()
	day.Lacks = strings.TrimPrefix(day.Lacks+"; "+lack, "; ")
}
