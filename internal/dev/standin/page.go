package standin

import (
	_ "embed"
	"html/template"
	"io"
	"net/http"
	"slices"
	"strconv"
)

//go:embed page.html
var pageSource string

func (in *Server) page() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"parts":   func(m Message) []part { return m.post().parts() },
		"hex":     hexColor,
		"channel": in.ChannelName,
	}).Parse(pageSource))
}

// numberedMail has its place among all messages.
type numberedMail struct {
	Message
	Number int
}

func hexColor(color string) string {
	if hex, isNamed := map[string]string{"danger": "#d7263d", "warning": "#e8a317", "good": "#2eb67d", "": "#888"}[color]; isNamed {
		return hex
	}
	return color
}

// servePage shows the newest first. With ?channel=NAME it shows that Slack channel alone, and with ?mail=NUMBER one mail.
func (in *Server) servePage(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Has("mail") {
		in.serveMail(w, r)
		return
	}
	view := struct {
		Channel  string
		Channels []string
		Threads  []Thread
		Mails    []numberedMail
	}{Channel: r.URL.Query().Get("channel")}
	view.Threads = in.Threads(view.Channel)
	slices.Reverse(view.Threads)
	for number, m := range slices.Backward(in.Messages()) {
		if m.Medium == Mail {
			view.Mails = append(view.Mails, numberedMail{m, number})
		} else {
			view.Channels = append(view.Channels, in.ChannelName(m.To))
		}
	}
	slices.Sort(view.Channels)
	view.Channels = slices.Compact(view.Channels)

	// A mail's frame inherits the policy, so it can neither run nor fetch anything.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = in.page().Execute(w, view) // Fails only when the browser has gone.
}

// serveMail gives a mail the whole window, where its links work and nothing reloads it.
func (in *Server) serveMail(w http.ResponseWriter, r *http.Request) {
	messages := in.Messages()
	number, err := strconv.Atoi(r.URL.Query().Get("mail"))
	if err != nil || number < 0 || number >= len(messages) || messages[number].HTML == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Security-Policy", "sandbox allow-popups allow-popups-to-escape-sandbox; default-src 'none'; style-src 'unsafe-inline'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = io.WriteString(w, messages[number].HTML) // Fails only when the browser has gone.
}
