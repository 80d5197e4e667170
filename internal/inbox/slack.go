package inbox

import (
	"encoding/json"
	"io"
	"net/http"
)

// WebhookURL is the incoming webhook of a channel. Any name will do.
func (in *Inbox) WebhookURL(channel string) string { return in.URL() + "/slack/" + channel }

// serveWebhook answers as Slack's incoming webhooks do, in bare words.
func (in *Inbox) serveWebhook(w http.ResponseWriter, r *http.Request) {
	var post struct {
		Text        string
		Attachments []struct{ Title, Text, Fallback, Color string }
	}
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxMessageBytes)).Decode(&post); err != nil {
		reply(w, http.StatusBadRequest, "invalid_payload")
		return
	}
	if post.Text == "" && len(post.Attachments) == 0 {
		reply(w, http.StatusBadRequest, "no_text")
		return
	}

	channel := "#" + r.PathValue("channel")
	if post.Text != "" {
		in.add(Message{Medium: Slack, To: channel, Text: post.Text})
	}
	for _, a := range post.Attachments {
		in.add(Message{Medium: Slack, To: channel, Title: a.Title, Text: a.Text, Fallback: a.Fallback, Color: a.Color})
	}
	reply(w, http.StatusOK, "ok")
}

func reply(w http.ResponseWriter, status int, word string) {
	w.WriteHeader(status)
	_, _ = io.WriteString(w, word)
}
