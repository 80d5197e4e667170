package costs

import (
	"bytes"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/sheet"
)

const (
	// csvKey in a page's address names the table to download.
	csvKey      = "csv"
	maxNamePart = 60
)

// unsafeInName is whatever could mean something to a header, a file system or a shell.
var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// download is a CSV file.
type download struct {
	name    string
	content bytes.Buffer
}

func (r *request) toCSV(id string) string {
	return r.href(r.link) + "&" + csvKey + "=" + id
}

func (r *request) download(p *page, id string) (*download, error) {
	files := map[string]func() sheet.Table{}
	for _, t := range p.Tables {
		files[t.ID] = t.sheet
	}
	for _, c := range p.Charts {
		if c.Table != nil {
			files[c.Table.ID] = c.Table.sheet
		}
	}
	if p.Savings != nil {
		files[savingsID] = p.Savings.advice.Table
	}
	if files[id] == nil {
		refused := &refusal{status: http.StatusNotFound, Title: "No such table", Text: "This page has no table " + quoted(id) + "."}
		if nearest, _ := config.Nearest(id[:min(len(id), maxTyped)], slices.Sorted(maps.Keys(files))); nearest != "" {
			refused.Nearest = anchor{Text: nearest, Href: r.toCSV(nearest)}
		}
		return nil, refused
	}
	var parts []string
	for _, part := range []string{r.link.Account, r.link.Service, r.link.Warehouse, r.link.Team, r.link.Day, r.link.Month, id} {
		if part = unsafeInName.ReplaceAllString(part, "_"); part != "" {
			parts = append(parts, part[:min(len(part), maxNamePart)])
		}
	}
	file := &download{name: "snowgauge-" + strings.Join(parts, "-") + ".csv"}
	return file, sheet.WriteCSV(&file.content, files[id]())
}

func (d *download) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	w.Header().Set("Content-Disposition", `attachment; filename="`+d.name+`"`)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	_, _ = d.content.WriteTo(w) // fails only when the reader has left
}
