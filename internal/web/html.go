package web

import (
	"bytes"
	_ "embed"
	"html/template"
	"net/http"
)

// BaseStyle has the colours and the type that all pages share.
//
//go:embed base.css
var BaseStyle template.CSS

// CardStyle adds the header, cards, figures and tables of the pages that show numbers.
//
//go:embed cards.css
var CardStyle template.CSS

// WritePage answers with HTML that may run no script and load nothing from elsewhere.
func WritePage(w http.ResponseWriter, status int, layout *template.Template, data any) {
	var body bytes.Buffer
	if err := layout.Execute(&body, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // fails only when the reader has left
}
