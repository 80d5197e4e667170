// Package manual serves the runbooks at /runbooks, and the other pages of the manual, which they link to, under /docs/.
package manual

import (
	"bytes"
	_ "embed"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/snowgauge/snowgauge/docs"
	"github.com/snowgauge/snowgauge/internal/web"
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	pageStyle template.CSS
)

// Mount adds a route for each page.
func Mount(routes *http.ServeMux) {
	layout := template.Must(template.New("page").Parse(pageSource))
	files, _ := fs.Glob(docs.Files, "*.md") // fails only on a bad pattern
	for _, file := range files {
		routes.HandleFunc("GET /"+route(file), func(w http.ResponseWriter, _ *http.Request) {
			if p, err := render(file); err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
			} else {
				web.WritePage(w, http.StatusOK, layout, p)
			}
		})
	}
}

func route(file string) string {
	if file == "runbooks.md" {
		return "runbooks"
	}
	return "docs/" + strings.TrimSuffix(file, ".md")
}

type page struct {
	Title string
	// Root leads from this page to the status page. Links are relative, so that they work under any prefix.
	Root  string
	Style template.CSS
	Body  template.HTML
}

func render(file string) (page, error) {
	source, err := docs.Files.ReadFile(file)
	if err != nil {
		return page{}, err
	}
	title, _, _ := strings.Cut(strings.TrimLeft(string(source), "# "), "\n")
	p := page{Title: title, Root: "./" + strings.Repeat("../", strings.Count(route(file), "/")), Style: web.BaseStyle + pageStyle}

	markdown := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	document := markdown.Parser().Parse(text.NewReader(source), parser.WithContext(parser.NewContext(parser.WithIDs(anchors{}))))
	p.relink(document)
	var body bytes.Buffer
	err = markdown.Renderer().Render(&body, source, document)
	p.Body = template.HTML(body.String()) //nolint:gosec // goldmark leaves out raw HTML
	return p, err
}

// relink points the links below parent at the served pages. One to a file that is not served, such as an example
// or an image, becomes its text.
func (p page) relink(parent ast.Node) {
	for node, next := parent.FirstChild(), ast.Node(nil); node != nil; node = next {
		next = node.NextSibling()
		p.relink(node)
		isServed := true
		switch node := node.(type) {
		case *ast.Link:
			node.Destination, isServed = p.resolve(node.Destination)
		case *ast.Image:
			isServed = false
		}
		if !isServed {
			for node.HasChildren() {
				parent.InsertBefore(parent, node, node.FirstChild())
			}
			parent.RemoveChild(parent, node)
		}
	}
}

func (p page) resolve(destination []byte) (_ []byte, isServed bool) {
	link, err := url.Parse(string(destination))
	if err != nil || link.IsAbs() || link.Path == "" {
		return destination, err == nil
	}
	_, err = fs.Stat(docs.Files, link.Path)
	link.Path = p.Root + route(link.Path)
	return []byte(link.String()), err == nil
}
