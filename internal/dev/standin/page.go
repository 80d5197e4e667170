package standin

import (
	_ "embed"
	"html/template"
	"net/http"
	"slices"
)

//go:embed page.html
var pageSource string

var page = template.Must(template.New("page").Funcs(template.FuncMap{
	"parts": func(m Message) []part { return m.post().parts() },
	"hex":   hexColor,
}).Parse(pageSource))

func hexColor(color string) string {
	if hex, isNamed := map[string]string{"danger": "#d7263d", "warning": "#e8a317", "good": "#2eb67d", "": "#888"}[color]; isNamed {
		return hex
	}
	return color
}

// servePage shows the newest first. With ?channel=NAME it shows that Slack channel alone.
func (in *Server) servePage(w http.ResponseWriter, r *http.Request) {
	view := struct {
		Channel  string
		Channels []string
		Threads  []Thread
		Mails    []Message
	}{Channel: r.URL.Query().Get("channel")}
	view.Threads = in.Threads(view.Channel)
	slices.Reverse(view.Threads)
	for _, m := range slices.Backward(in.Messages()) {
		if m.Medium == Mail {
			view.Mails = append(view.Mails, m)
		} else {
			view.Channels = append(view.Channels, m.To)
		}
	}
	slices.Sort(view.Channels)
	view.Channels = slices.Compact(view.Channels)

	// A mail's frame inherits the policy, so it can neither run nor fetch anything.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = page.Execute(w, view) // Fails only when the browser has gone.
}
