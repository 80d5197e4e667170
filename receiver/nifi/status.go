package nifi

import (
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
	// maxParts is how many batches of a snapshot are recognised if they come again.
	maxParts = 1000
	// settleTime is the silence after which a snapshot is taken to be whole. It is NiFi's timeout.
	settleTime = 30 * time.Second
)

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
		n := m.Nodes.admit(p.node)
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
