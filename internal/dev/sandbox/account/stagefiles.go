package account

import (
	"cmp"
	"crypto/md5"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/dialect"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox/files"
)

// selection is the files that a location and a pattern pick.
type selection struct {
	*stage
	// root comes before a path in the names that LIST and REMOVE print.
	root  string
	paths []string
}

// selectFiles takes the location's path for a plain prefix, which need not end at a slash. A pattern must match a whole name.
func (r *request) selectFiles(location dialect.Location, pattern, privilege string) (selection, error) {
	s, err := r.openStage(location.Stage, privilege)
	if err != nil {
		return selection{}, err
	}
	matcher, err := regexp.Compile("^(?:" + cmp.Or(pattern, "(?s).*") + ")$")
	if err != nil {
		return selection{}, invalidValue(dialect.Property{Name: "PATTERN", Value: pattern})
	}
	found := selection{stage: s, root: cmp.Or(s.url, strings.ToLower(location.Stage.Last())+"/")}
	for _, path := range slices.Sorted(maps.Keys(s.files)) {
		if strings.HasPrefix(path, location.Path) && matcher.MatchString(found.root+path) {
			found.paths = append(found.paths, path)
		}
	}
	return found, nil
}

// readSelection reads what follows LIST or REMOVE.
func (r *request) readSelection(privilege string) (selection, error) {
	location, pattern := r.Location(), ""
	if r.Accept("PATTERN =") {
		pattern = r.Text()
	}
	if err := r.End(); err != nil {
		return selection{}, err
	}
	return r.selectFiles(location, pattern, privilege)
}

func (r *request) listFiles() (*Plan, error) {
	found, err := r.readSelection("READ")
	if err != nil {
		return nil, err
	}
	row := func(path string, file stagedFile) []cell {
		return []cell{
			textCell("name", found.root+path), numberCell("size", int64(len(file.content))),
			textCell("md5", fmt.Sprintf("%x", md5.Sum(file.content))),
			textCell("last_modified", file.modified.UTC().Format("Mon, 2 Jan 2006 15:04:05 GMT")),
		}
	}
	var rows [][]cell
	for _, path := range found.paths {
		rows = append(rows, row(path, found.files[path]))
	}
	return r.listing("LIST_FILES", "", row("", stagedFile{}), rows), nil
}

func (r *request) removeFiles() (*Plan, error) {
	found, err := r.readSelection("WRITE")
	if err != nil {
		return nil, err
	}
	result := Result{Columns: []dialect.Column{column("name", dialect.Text), column("result", dialect.Text)}}
	for _, path := range found.paths {
		delete(found.files, path)
		result.Rows = append(result.Rows, []any{found.root + path, "removed"})
	}
	return finished("REMOVE_FILES", result), nil
}

// StagedRows implements dialect.Catalog.
func (r *request) StagedRows(location dialect.Location, options map[string]string) (string, error) {
	found, err := r.selectFiles(location, options["PATTERN"], "READ")
	if err != nil {
		return "", err
	}
	properties := found.format
	if name := options["FILE_FORMAT"]; name != "" {
		if properties, err = r.fileFormat(dialect.Property{Value: name}); err != nil {
			return "", err
		}
	}
	format, err := files.NewFormat(properties)
	if err != nil {
		return "", err
	}
	const csvFields = 20
	columns := []dialect.Column{column("$1", dialect.Variant)}
	if !format.JSON {
		columns = nil
		for i := range csvFields {
			columns = append(columns, column("$"+strconv.Itoa(i+1), dialect.Text))
		}
	}
	// The name of an external stage's file starts after the bucket.
	_, folder, _ := strings.Cut(found.url[strings.LastIndex(found.url, "//")+1:], "/")
	_, folder, _ = strings.Cut(folder, "/")
	width, contents := len(columns), maps.Clone(found.files)
	r.tables = append(r.tables, location.Stage)
	return r.read(Input{
		Columns: append(columns, column("METADATA$FILENAME", dialect.Text), column("METADATA$FILE_ROW_NUMBER", dialect.Fixed)),
		Each: func(visit func([]any) error) error {
			for _, path := range found.paths {
				number := 0
				err := format.Read(path, contents[path].content, func(fields []string) error {
					number++
					row := append(make([]any, width, width+2), folder+path, strconv.Itoa(number))
					for i, field := range fields[:min(width, len(fields))] {
						row[i] = field
					}
					return visit(row)
				})
				if err != nil {
					return err
				}
			}
			return nil
		},
	}), nil
}
