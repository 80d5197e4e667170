package testkit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
)

// StartStandIn returns a stand-in that takes messages at any rate.
func StartStandIn(t testing.TB) *standin.Server {
	t.Helper()
	in, err := standin.Start("127.0.0.1:0", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(in.Close)
	in.SetBurst(math.MaxInt32)
	return in
}

// SlackSection returns the config's `slack` section, with a channel for each name. A name that starts with "bot" is a bot's.
func SlackSection(in *standin.Server, names ...string) string {
	text := "slack:\n"
	for _, name := range names {
		if strings.HasPrefix(name, "bot") {
			text += fmt.Sprintf("  - {name: %s, token: %q, channel: \"#%[1]s\", api_url: %[3]q}\n", name, standin.BotToken, in.APIURL())
		} else {
			text += fmt.Sprintf("  - {name: %s, webhook_url: %q}\n", name, in.WebhookURL(name))
		}
	}
	return text
}

// SlackDestinations loads a `slack` section.
func SlackDestinations(t testing.TB, section string) slack.Destinations {
	t.Helper()
	return MustLoadConfig[struct {
		Slack slack.Destinations `yaml:"slack"`
	}](t, section).Slack
}

// NewSlackClient returns a client that never waits for its turn.
func NewSlackClient(destinations slack.Destinations) *slack.Client {
	return slack.NewClient(destinations, HurriedClock{Clock: NewClock(At("2026-03-10"))}, nil)
}

// LastMessage returns the latest post or edit.
func LastMessage(t testing.TB, in *standin.Server) standin.Message {
	t.Helper()
	messages := in.Messages()
	if len(messages) == 0 {
		t.Fatal("Slack got no message")
	}
	return messages[len(messages)-1]
}

// Golden compares a message with testdata/NAME.json, which UPDATE_GOLDEN=1 rewrites.
func Golden(t testing.TB, name string, m standin.Message) {
	t.Helper()
	payload := m.Payload
	for _, id := range []string{m.ID, m.Thread} {
		if id != "" {
			payload = strings.ReplaceAll(payload, id, "TS")
		}
	}
	var got bytes.Buffer
	err := json.Indent(&got, []byte(payload+"\n"), "", "  ")
	path := filepath.Join("testdata", name+".json")
	if err == nil && os.Getenv("UPDATE_GOLDEN") != "" {
		err = os.WriteFile(path, got.Bytes(), 0o644)
	}
	want, readErr := os.ReadFile(path)
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("%s (-want +got; UPDATE_GOLDEN=1 rewrites it):\n%s", path, diff)
	}
}

// WantText fails the test unless the message's heading and text hold each of phrases, in that order.
func WantText(t testing.TB, m standin.Message, phrases ...string) {
	t.Helper()
	rest := m.Title + "\n" + m.Text
	for _, phrase := range phrases {
		var found bool
		if _, rest, found = strings.Cut(rest, phrase); !found {
			t.Fatalf("%q is missing or out of order in:\n%s\n%s", phrase, m.Title, m.Text)
		}
	}
}
