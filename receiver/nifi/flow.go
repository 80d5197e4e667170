package nifi

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/snowgauge/snowgauge/internal/web"
)

// How many of a team's connections, and of its invalid or stopped processors, are named on a platform.
const (
	maxConnections = 200
	maxHalted      = 50
	// maxFullConnections applies instead to those under back pressure, since each is an alert.
	maxFullConnections = 1000
)

const (
	stateInvalid = "invalid"
	stateStopped = "stopped"
)

var processorStates = []string{"running", stateStopped, stateInvalid, "validating", "disabled"}

// load is how full a queue is.
type load struct {
	FlowFiles, Bytes, Fill float64
	BackPressure           bool
}

// plus combines two queues. Thresholds apply to each on its own.
func (l load) plus(other load) load {
	return load{l.FlowFiles + other.FlowFiles, l.Bytes + other.Bytes, max(l.Fill, other.Fill), l.BackPressure || other.BackPressure}
}

type connection struct {
	Group, Name, From, To string
	Load                  load
}

type processor struct{ Group, Name, State string }

// flow is the status of what one team has on the canvas.
type flow struct {
	Processors  map[string]int        // by state
	Halted      map[string]processor  // by id
	Connections map[string]connection // by id, with overflowID for those past the cap
}

func flowOf(byTeam map[string]*flow, label string) *flow {
	if byTeam[label] == nil {
		byTeam[label] = &flow{Processors: map[string]int{}, Halted: map[string]processor{}, Connections: map[string]connection{}}
	}
	return byTeam[label]
}

func (f *flow) add(s *status) {
	group, name := tidy(s.Parent.Name), tidy(s.Name)
	if s.Type == typeConnection {
		f.Connections[s.ID] = connection{Group: group, Name: name, From: s.From, To: s.To, Load: s.Load}
	}
	if slices.Contains(processorStates, s.State) {
		f.Processors[s.State]++
	}
	if s.State == stateInvalid || s.State == stateStopped {
		f.Halted[s.ID] = processor{Group: group, Name: name, State: s.State}
	}
}

// merge adds another view of the same canvas.
func (f *flow) merge(other *flow, combine func(have, other load) load) {
	for state, count := range other.Processors {
		f.Processors[state] = max(f.Processors[state], count)
	}
	for id, p := range other.Halted {
		if f.Halted[id].State != stateInvalid {
			f.Halted[id] = p
		}
	}
	for id, c := range other.Connections {
		c.Load = combine(f.Connections[id].Load, c.Load)
		f.Connections[id] = c
	}
}

// countFull returns how many of the connections are under back pressure.
func (f *flow) countFull() (full int) {
	for _, c := range f.Connections {
		if c.Load.BackPressure {
			full++
		}
	}
	return full
}

// trim keeps the names of those that most need attention.
func (f *flow) trim() {
	if len(f.Halted) > maxHalted {
		for _, id := range slices.SortedFunc(maps.Keys(f.Halted), func(a, b string) int {
			return cmp.Or(compareBools(f.Halted[a].State == stateStopped, f.Halted[b].State == stateStopped), strings.Compare(a, b))
		})[maxHalted:] {
			delete(f.Halted, id)
		}
	}
	rest, hasRest := f.Connections[overflowID]
	named := max(maxConnections, min(f.countFull(), maxFullConnections))
	if len(f.Connections)-int(web.BoolGauge(hasRest)) <= named {
		return
	}
	delete(f.Connections, overflowID)
	for _, id := range slices.SortedFunc(maps.Keys(f.Connections), func(a, b string) int {
		x, y := f.Connections[a].Load, f.Connections[b].Load
		return cmp.Or(compareBools(y.BackPressure, x.BackPressure), cmp.Compare(y.Fill, x.Fill), strings.Compare(a, b))
	})[named:] {
		rest.Load = rest.Load.plus(f.Connections[id].Load)
		delete(f.Connections, id)
	}
	f.Connections[overflowID] = connection{Name: "other connections", Load: rest.Load}
	// A map keeps the room of what is deleted from it.
	f.Connections = maps.Collect(maps.All(f.Connections))
}
