package config

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxValues bounds how far aliases can expand a file.
const maxValues = 100_000

// decoder walks YAML nodes and Go values side by side. The YAML library's own
// strict mode names neither the key of a bad value nor the line of a failed check.
type decoder struct {
	file, dir string
	lines     map[string]int // by key path
	values    int
	problems  []error
}

// entry is one key of a mapping.
type entry struct {
	key   string
	line  int
	value *yaml.Node
}

func (d *decoder) report(path, format string, args ...any) {
	known := path
	for d.lines[known] == 0 {
		known = known[:max(0, strings.LastIndexAny(known, ".["))]
	}
	message := fmt.Sprintf(format, args...)
	if path != "" {
		message = path + ": " + message
	}
	d.problems = append(d.problems, fmt.Errorf("%s: line %d: %s", d.file, d.lines[known], message))
}

func (d *decoder) decode(node *yaml.Node, into reflect.Value, path string) {
	if d.values++; d.values > maxValues {
		if d.values == maxValues+1 {
			d.report(path, "the file expands to more than the limit of %d values", maxValues)
		}
		return
	}
	node = resolveAlias(node)
	_, isText := into.Addr().Interface().(encoding.TextUnmarshaler)
	switch kind := into.Kind(); {
	case isText:
		d.decodeScalar(node, into, path)
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.decode(node, into.Elem(), path)
	case kind == reflect.Struct:
		d.decodeStruct(node, into, path)
	case kind == reflect.Map:
		into.Set(reflect.MakeMap(into.Type()))
		for _, e := range d.entries(node, path) {
			if hasCurlyQuotes(e.key) {
				d.report(d.enter(path, e), "%v", errCurlyQuotes)
				continue
			}
			element := reflect.New(into.Type().Elem()).Elem()
			d.decode(e.value, element, d.enter(path, e))
			into.SetMapIndex(reflect.ValueOf(e.key), element)
		}
	case kind == reflect.Slice:
		d.decodeList(node, into, path)
	default:
		d.decodeScalar(node, into, path)
	}
}

func (d *decoder) decodeScalar(node *yaml.Node, into reflect.Value, path string) {
	text, err := scalarText(node)
	if err == nil {
		if into.Type() == reflect.TypeFor[Path]() {
			text = d.resolve(text)
		}
		err = setScalar(into, strings.TrimSpace(text))
	}
	if err != nil {
		d.report(path, "%v", err)
	}
}

// resolve makes a path absolute, starting at the config file.
func (d *decoder) resolve(path string) string {
	if path = strings.TrimSpace(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(d.dir, path)
}

// decodeList takes a single value for a list of one.
func (d *decoder) decodeList(node *yaml.Node, into reflect.Value, path string) {
	items := node.Content
	switch {
	case node.Kind == yaml.MappingNode:
		d.report(path, `must be a list: start each item with "- "`)
		return
	case node.Style == 0 && strings.Contains(node.Value, ","):
		d.report(path, "has a comma; write several values as [a, b], and put quotes around one that holds a comma")
		return
	case node.Kind == yaml.ScalarNode && !isNull(node):
		items = []*yaml.Node{node}
	}
	problemsBefore := len(d.problems)
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		d.lines[itemPath] = item.Line
		d.decode(item, into.Index(i), itemPath)
	}
	d.validate(into, path, problemsBefore)
}

func (d *decoder) validate(value reflect.Value, path string, problemsBefore int) {
	if validator, ok := value.Addr().Interface().(Validator); ok && len(d.problems) == problemsBefore && d.values <= maxValues {
		validator.Validate(func(key, format string, args ...any) { d.report(join(path, key), format, args...) })
	}
}

func (d *decoder) decodeStruct(node *yaml.Node, into reflect.Value, path string) {
	if defaulter, ok := into.Addr().Interface().(Defaulter); ok {
		defaulter.SetDefaults()
	}
	problemsBefore := len(d.problems)
	fields := fieldsByKey(into)
	for _, e := range d.entries(node, path) {
		field, known := fields[e.key]
		if !known {
			d.reportUnknown(path, e, slices.Sorted(maps.Keys(fields)))
		} else if secret, ok := field.Addr().Interface().(*Secret); ok {
			d.decodeSecret(e, secret, d.enter(path, e))
		} else {
			d.decode(e.value, field, d.enter(path, e))
		}
	}
	d.validate(into, path, problemsBefore)
}

func (d *decoder) decodeSecret(e entry, into *Secret, path string) {
	name, isFile := strings.CutSuffix(e.key, fileSuffix)
	text, err := scalarText(resolveAlias(e.value))
	switch {
	case err != nil:
		d.report(path, "%v", err)
	case into.IsSet():
		d.report(path, "set %s or %s, not both", name, name+fileSuffix)
	case !isFile:
		into.text = new(strings.Trim(text, "\r\n")) // as a variable or a YAML block often ends
	case strings.Contains(text, "-----BEGIN"):
		d.report(path, "must be a path; to give the content itself, use %s", name)
	default:
		into.file = d.resolve(text)
	}
}

func (d *decoder) reportUnknown(path string, e entry, known []string) {
	// "password:x" and "password=x" arrive as one key, which must not be shown whole.
	if end := strings.IndexAny(e.key, ":= \n"); end > 0 {
		e.key = e.key[:end]
		d.report(d.enter(path, e), `a key is one word, followed by ":" and a space`)
	} else if nearest, likely := Nearest(e.key, known); likely {
		d.report(d.enter(path, e), "unknown key; did you mean %s?", nearest)
	} else {
		d.report(d.enter(path, e), "unknown key; the keys here are %s", strings.Join(known, ", "))
	}
}

// entries lists a mapping's keys in file order, those merged with "<<" included.
func (d *decoder) entries(node *yaml.Node, path string) []entry {
	if isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		d.report(path, `must hold "key: value" pairs`)
		return nil
	}
	var values map[string]yaml.Node
	if err := node.Decode(&values); err != nil {
		if invalid, ok := errors.AsType[*yaml.TypeError](err); ok {
			err = errors.New(invalid.Errors[0])
		}
		d.report(path, "%v", err)
		return nil
	}
	keyLines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		keyLines[pair[0].Value] = pair[0].Line
	}
	entries := make([]entry, 0, len(values))
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := values[key]
		line, direct := keyLines[key]
		if !direct {
			line = value.Line
		}
		entries = append(entries, entry{key, line, &value})
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.line - b.line })
	return entries
}

// enter returns an entry's path and remembers its line.
func (d *decoder) enter(path string, e entry) string {
	path = join(path, e.key)
	d.lines[path] = e.line
	return path
}

func fieldsByKey(structure reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for _, field := range reflect.VisibleFields(structure.Type()) {
		if key := field.Tag.Get("yaml"); key != "" {
			fields[key] = structure.FieldByIndex(field.Index)
			if field.Type == reflect.TypeFor[Secret]() {
				fields[key+fileSuffix] = fields[key]
			}
		}
	}
	return fields
}

func join(path, key string) string {
	if path == "" || key == "" || key[0] == '[' {
		return path + key
	}
	return path + "." + key
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }
