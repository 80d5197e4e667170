package inbox

import (
	_ "embed"
	"html/template"
	"net/http"
	"slices"
)

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Funcs(template.FuncMap{"spans": Message.spans}).Parse(pageSource))

type column struct {
	Medium   Medium
	Messages []Message // newest first
}

func (in *Inbox) servePage(w http.ResponseWriter, _ *http.Request) {
	messages := in.Messages()
	columns := []column{{Medium: Slack}, {Medium: Mail}}
	for i := range columns {
		for _, m := range slices.Backward(messages) {
			if m.Medium == columns[i].Medium {
				columns[i].Messages = append(columns[i].Messages, m)
			}
		}
	}
	// A mail's frame inherits the policy, so it can neither run nor fetch anything.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = page.Execute(w, columns) // Fails only when the browser has gone.
}
