package nifi

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// maxGroups is how many process groups are remembered, of all platforms together.
	maxGroups = 20_000
	// separator joins the names in NiFi's paths, and may be part of a name too.
	separator = " / "
	// step precedes each name of an exact path, which leaves out the root. The root's own is "".
	step = "\x00"
)

// scoped is an id or an exact path on one platform. Installations that were cloned share ids.
type scoped struct{ Platform, Text string }

func groupKey(platform, id string) scoped { return scoped{fold(platform), fold(id)} }

// group is what is known of a process group.
type group struct {
	Path   string // exact
	Parent string // its id, which only status records give
	AsOf   int64  // NiFi's time of the latest record about it, in milliseconds
}

// directory is the tree of process groups, as far as records have shown it.
type directory struct {
	Groups map[scoped]*group
	// RootNames holds, by platform, a root's name that has the separator in it.
	RootNames map[string]string
	idsByPath map[scoped][]string
	// idsByWrittenPath has only the groups whose path holds a name with the separator.
	idsByWrittenPath map[scoped][]string
}

func (d *directory) reindex() {
	d.idsByPath, d.idsByWrittenPath = map[scoped][]string{}, map[scoped][]string{}
	for key, g := range d.Groups {
		d.add(key, g)
	}
}

func (d *directory) add(key scoped, g *group) {
	d.Groups[key] = g
	at := scoped{key.Platform, g.Path}
	d.idsByPath[at] = append(d.idsByPath[at], key.Text)
	if strings.Contains(g.Path, separator) {
		at.Text = asWritten(g.Path)
		d.idsByWrittenPath[at] = append(d.idsByWrittenPath[at], key.Text)
	}
}

func (d *directory) remove(key scoped) {
	unlist := func(index map[scoped][]string, path string) {
		at := scoped{key.Platform, path}
		if index[at] = slices.DeleteFunc(index[at], func(id string) bool { return id == key.Text }); len(index[at]) == 0 {
			delete(index, at)
		}
	}
	unlist(d.idsByPath, d.Groups[key].Path)
	unlist(d.idsByWrittenPath, asWritten(d.Groups[key].Path))
	delete(d.Groups, key)
}

// exactPath reads a record's path. Where a name holds the separator, the record's own
// group name and what is already known tell it from two names.
func (d *directory) exactPath(key scoped, ref groupRef) string {
	if ref.Path == ref.Name {
		return ""
	}
	below := ""
	if root := d.RootNames[key.Platform]; root != "" && strings.HasPrefix(ref.Path, root+separator) {
		below = ref.Path[len(root):]
	} else if start := strings.Index(ref.Path, separator); start >= 0 {
		below = ref.Path[start:]
	}
	if known := d.Groups[key]; known != nil && asWritten(known.Path) == below {
		return known.Path
	}
	if above, found := strings.CutSuffix(below, separator+ref.Name); found {
		return strings.ReplaceAll(above, separator, step) + step + ref.Name
	}
	return strings.ReplaceAll(below, separator, step)
}

// asWritten returns an exact path as NiFi writes it.
func asWritten(path string) string { return strings.ReplaceAll(path, step, separator) }

func parentPath(path string) string { return path[:max(0, strings.LastIndex(path, step))] }

// topName returns the name of the root-level group of an exact path, or "".
func topName(path string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(path, step), step)
	return name
}

// trim forgets a tenth once the directory is full. It takes from the root-level groups that
// have most beneath them, oldest first, and spares those for which keep is true.
func (d *directory) trim(keep func(scoped) bool) {
	if len(d.Groups) <= maxGroups {
		return
	}
	type candidate struct {
		key  scoped
		asOf int64
		rank int // within its root-level group; 0 is the latest
	}
	candidates := make([]candidate, 0, len(d.Groups))
	for key, g := range d.Groups {
		if !keep(key) {
			candidates = append(candidates, candidate{key: key, asOf: g.AsOf})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		if a.asOf != b.asOf {
			return cmp.Compare(b.asOf, a.asOf)
		}
		return cmp.Or(strings.Compare(a.key.Text, b.key.Text), strings.Compare(a.key.Platform, b.key.Platform))
	})
	sizes := map[scoped]int{}
	for i, c := range candidates {
		top := scoped{c.key.Platform, topName(d.Groups[c.key].Path)}
		candidates[i].rank = sizes[top]
		sizes[top]++
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return a.rank - b.rank })
	for _, c := range candidates[min(len(candidates), maxGroups*9/10):] {
		delete(d.Groups, c.key)
	}
	d.reindex()
}
