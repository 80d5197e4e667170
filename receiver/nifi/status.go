package nifi

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// The component types of status records that matter here.
const (
	typeRoot       = "RootProcessGroup"
	typeGroup      = "ProcessGroup"
	typeProcessor  = "Processor"
	typeConnection = "Connection"
)

const (
	// maxNodes is how many are remembered, of all platforms together. The longest silent gives way.
	maxNodes = 128
	// maxParts is how many batches of a snapshot are recognised if they come again.
	maxParts = 1000
	// settleTime is the silence after which a snapshot is taken to be whole. It is NiFi's timeout.
	settleTime = 30 * time.Second
	// maxLag is how far a node may fall behind the others of its platform before its values are left out.
	maxLag = 15 * time.Minute
	// A silent node is forgotten after nodeMemory if others carry on, and otherwise after platformMemory.
	nodeMemory     = 24 * time.Hour
	platformMemory = 7 * 24 * time.Hour
)

type nodeKey struct{ Platform, Name string }

// node is one sender of status records.
type node struct {
	Received time.Time
	// Previous is kept while more of Current may be on its way.
	Current, Previous *snapshot
}

// snapshot is one run of the status task on one node.
type snapshot struct {
	Millis int64
	// Members is the sum of the digests of its components' ids, and Parts holds that of each batch.
	Members uint64
	Parts   map[uint64]bool
	Teams   map[string]*flow
}

// part is the records of a batch that belong to one snapshot.
type part struct {
	node    nodeKey
	millis  int64
	records []*status
	members uint64
}

// partsOf keeps the order of the batch, and leaves out a component that a part has already.
func (m *model) partsOf(statuses []status) []*part {
	type identity struct {
		node   nodeKey
		millis int64
	}
	type member struct {
		*part
		id string
	}
	var parts []*part
	byIdentity, seen := map[identity]*part{}, map[member]bool{}
	for i := range statuses {
		s := &statuses[i]
		id := identity{nodeKey{m.platformLabel(s.Platform), s.Node}, s.Millis}
		p := byIdentity[id]
		if p == nil {
			p = &part{node: id.node, millis: id.millis}
			byIdentity[id], parts = p, append(parts, p)
		}
		if !seen[member{p, s.ID}] {
			seen[member{p, s.ID}] = true
			p.records, p.members = append(p.records, s), p.members+digest([]byte(s.ID))
		}
	}
	return parts
}

func (m *model) applyStatuses(statuses []status, received time.Time) (repeated int) {
	repeated = len(statuses)
	for _, p := range m.partsOf(statuses) {
		n := m.node(p.node)
		if n.isPast(p, received) {
			continue
		}
		if n.Current == nil || n.Current.Millis != p.millis {
			n.Previous, n.Current = n.Current, &snapshot{Millis: p.millis, Parts: map[uint64]bool{}, Teams: map[string]*flow{}}
		}
		if n.Received = received; n.Current.Parts[p.members] {
			continue
		}
		repeated -= len(p.records)
		m.extend(n.Current, p)
		if n.Previous != nil && n.Previous.Members == n.Current.Members {
			n.Previous = nil // it has the same components, so it is whole
		}
	}
	return repeated
}

func (m *model) node(key nodeKey) *node {
	if m.Nodes[key] == nil {
		if len(m.Nodes) >= maxNodes {
			delete(m.Nodes, m.longestSilent())
		}
		m.Nodes[key] = &node{}
	}
	return m.Nodes[key]
}

func (m *model) longestSilent() nodeKey {
	return slices.MinFunc(slices.Collect(maps.Keys(m.Nodes)), func(a, b nodeKey) int {
		return cmp.Or(m.Nodes[a].Received.Compare(m.Nodes[b].Received), cmp.Compare(a.Name, b.Name))
	})
}

// isPast reports whether p is a straggler of an earlier snapshot. An earlier time that
// comes after a pause is no straggler: the node's clock was set back.
func (n *node) isPast(p *part, now time.Time) bool {
	return n.Current != nil && p.millis < n.Current.Millis && now.Sub(n.Received) < settleTime
}

func (m *model) extend(into *snapshot, p *part) {
	into.Members += p.members
	if len(into.Parts) < maxParts {
		into.Parts[p.members] = true
	}
	for _, s := range p.records {
		holder := s.Parent
		if s.Type == typeGroup || s.Type == typeRoot {
			holder = groupRef{ID: s.ID, Name: s.Name}
		}
		where := m.Directory.place(s.Platform, holder, m.teams)
		flowOf(into.Teams, m.teamLabel(where, where.claimant(m.teams))).add(s)
	}
	for _, f := range into.Teams {
		f.trim()
	}
}

// lastReports returns when each platform last heard from any node.
func (m *model) lastReports() map[string]time.Time {
	last := map[string]time.Time{}
	for key, n := range m.Nodes {
		if n.Received.After(last[key.Platform]) {
			last[key.Platform] = n.Received
		}
	}
	return last
}

func (m *model) expireNodes(now time.Time) {
	last := m.lastReports()
	maps.DeleteFunc(m.Nodes, func(key nodeKey, n *node) bool {
		silence, leftBehind := now.Sub(n.Received), last[key.Platform].Sub(n.Received) > maxLag
		if silence >= settleTime {
			n.Previous = nil
		}
		return silence > platformMemory || (leftBehind && silence > nodeMemory)
	})
}

// flows returns each team's flow over all nodes, by platform and team.
func (m *model) flows() map[string]map[string]*flow {
	last := m.lastReports()
	byPlatform := map[string]map[string]*flow{}
	for key, n := range m.Nodes {
		if n.Current == nil || last[key.Platform].Sub(n.Received) > maxLag {
			continue
		}
		if byPlatform[key.Platform] == nil {
			byPlatform[key.Platform] = map[string]*flow{}
		}
		for label, f := range n.flows() {
			flowOf(byPlatform[key.Platform], label).merge(f, load.plus)
		}
	}
	return byPlatform
}

// flows fills in from the previous snapshot what the current one may have yet to bring.
func (n *node) flows() map[string]*flow {
	if n.Previous == nil {
		return n.Current.Teams
	}
	flows := map[string]*flow{}
	for _, s := range []*snapshot{n.Previous, n.Current} {
		for label, f := range s.Teams {
			flowOf(flows, label).merge(f, func(_, newer load) load { return newer })
		}
	}
	return flows
}
