package nifi

import (
	"cmp"
	"slices"
	"time"
)

// Health is how NiFi's reporting and its queues stand.
type Health struct {
	// Refusals has the earliest first, and Nodes the one that has been silent longest.
	Refusals []Refusal
	Nodes    []Node
	// FullQueues counts the connections under back pressure, by team label.
	FullQueues map[string]int
}

// Refusal is a run of attempts by one sender that were turned away for one cause.
type Refusal struct {
	Sender, Cause string
	Attempts      int
	First, Last   time.Time
}

// Node is one that has sent statuses.
type Node struct {
	Name       string
	LastReport time.Time
}

// Health goes by the same rules as the metrics.
func (r *Receiver) Health() Health {
	health := Health{FullQueues: map[string]int{}}
	for key, run := range r.refusals.current(r.clock.Now()) {
		health.Refusals = append(health.Refusals, Refusal{key.sender, key.cause, run.attempts, run.first, run.last})
	}
	r.withModel(func(m *model, settings *Settings) {
		active := m.Nodes.unretired(settings.Nifi, r.clock.Now())
		for key, n := range active {
			health.Nodes = append(health.Nodes, Node{key.Name, n.Received})
		}
		for _, byTeam := range active.flows() {
			for label, f := range byTeam {
				if full := f.countFull(); full > 0 {
					health.FullQueues[label] += full
				}
			}
		}
	})
	slices.SortFunc(health.Refusals, func(a, b Refusal) int { return cmp.Or(a.First.Compare(b.First), cmp.Compare(a.Sender, b.Sender)) })
	slices.SortFunc(health.Nodes, func(a, b Node) int { return cmp.Or(a.LastReport.Compare(b.LastReport), cmp.Compare(a.Name, b.Name)) })
	return health
}
