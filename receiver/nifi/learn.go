package nifi

import "strings"

// lesson is what one batch teaches the directory.
type lesson struct {
	*directory
	received int64
	taught   map[scoped]bool
	moves    map[scoped]move // by the old path
}

// move is a group's change of name or place.
type move struct {
	to   string
	asOf int64
	// shared says that another group had the same path, so it is not known what went along.
	shared bool
}

// learn reads the whole batch before any of its records is given an owner.
func (d *directory) learn(b *batch) {
	l := lesson{directory: d, received: b.Received.UnixMilli(), taught: map[scoped]bool{}, moves: map[scoped]move{}}
	for i := range b.Bulletins {
		if bulletin := &b.Bulletins[i]; bulletin.Group.Path != "" && bulletin.Group.Path == bulletin.Group.Name {
			l.nameRoot(bulletin.Platform, bulletin.Group.Name)
		}
	}
	for i := range b.Statuses {
		l.fromStatus(&b.Statuses[i])
	}
	for i := range b.Bulletins {
		if bulletin := &b.Bulletins[i]; bulletin.Group.Path != "" {
			key := groupKey(bulletin.Platform, bulletin.Group.ID)
			l.locate(key, group{Path: d.exactPath(key, bulletin.Group), AsOf: bulletin.Millis})
		}
	}
	l.followMoves()
}

func (l *lesson) fromStatus(s *status) {
	if s.Type == typeRoot {
		l.nameRoot(s.Platform, s.Name)
		l.locate(groupKey(s.Platform, s.ID), group{AsOf: s.Millis})
	} else if s.Parent.Path != "" {
		parent := groupKey(s.Platform, s.Parent.ID)
		path := l.exactPath(parent, s.Parent)
		l.locate(parent, group{Path: path, AsOf: s.Millis})
		if s.Type == typeGroup {
			l.locate(groupKey(s.Platform, s.ID), group{Path: path + step + s.Name, Parent: parent.Text, AsOf: s.Millis})
		}
	}
}

func (l *lesson) nameRoot(platform, name string) {
	delete(l.RootNames, fold(platform))
	if strings.Contains(name, separator) && len(l.RootNames) < maxPlatforms {
		l.RootNames[fold(platform)] = name
	}
}

// locate notes where a group is. A record that is older than what is known cannot move it back.
func (l *lesson) locate(key scoped, seen group) {
	if key.Text == "" {
		return
	}
	if seen.AsOf == 0 || seen.AsOf > l.received {
		seen.AsOf = l.received // or one wrong clock would pin the group for good
	}
	switch known := l.Groups[key]; {
	case known == nil:
		l.add(key, new(seen))
	case known.Path == seen.Path:
		if seen.Parent != "" {
			known.Parent = seen.Parent
		}
		known.AsOf = max(known.AsOf, seen.AsOf)
	case seen.AsOf < known.AsOf:
		return
	default:
		from := scoped{key.Platform, known.Path}
		_, movedBefore := l.moves[from]
		l.moves[from] = move{to: seen.Path, asOf: seen.AsOf, shared: movedBefore || len(l.idsByPath[from]) > 1}
		if seen.Parent == "" && parentPath(seen.Path) == parentPath(known.Path) {
			seen.Parent = known.Parent
		}
		l.remove(key)
		l.add(key, new(seen))
	}
	l.taught[key] = true
}

// followMoves takes along what was beneath the groups that moved: by
// ids where status records have given them, and otherwise by paths.
func (l *lesson) followMoves() {
	if len(l.moves) == 0 {
		return
	}
	for key, g := range l.Groups {
		if g.Parent == "" && !l.taught[key] && !l.followPath(key.Platform, g) {
			delete(l.Groups, key)
		}
	}
	settled := map[*group]bool{}
	for key, g := range l.Groups {
		l.followParent(key.Platform, g, settled)
	}
	l.reindex()
}

// followPath returns false if it can no longer be told where g is.
func (l *lesson) followPath(platform string, g *group) bool {
	for above := parentPath(g.Path); above != ""; above = parentPath(above) {
		if m, moved := l.moves[scoped{platform, above}]; moved && g.AsOf <= m.asOf {
			g.Path = clip(m.to+g.Path[len(above):], maxPathBytes)
			return !m.shared
		}
	}
	return true
}

func (l *lesson) followParent(platform string, g *group, settled map[*group]bool) {
	parent := l.Groups[scoped{platform, g.Parent}]
	if parent == nil || settled[g] {
		return
	}
	settled[g] = true // first, since records that contradict one another can form a loop
	l.followParent(platform, parent, settled)
	g.Path = clip(parent.Path+g.Path[len(parentPath(g.Path)):], maxPathBytes)
}
