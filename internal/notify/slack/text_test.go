package slack_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
)

func TestOnlyAnHTTPURLBecomesALink(t *testing.T) {
	for target, want := range map[string]slack.Markup{
		" https://a.test/x?b=1&c=%2F\n":        "<https://a.test/x?b=1&amp;c=%2F|a &lt;b&gt;>",
		"HTTP://a.test/é x|y> <!channel":       "<HTTP://a.test/%C3%A9%20x%7Cy%3E%20%3C!channel|a &lt;b&gt;>",
		"javascript:alert(1)":                  "",
		"slack://open":                         "",
		"!channel":                             "",
		"/#/alerts":                            "",
		"https://":                             "",
		"https://user:password@a.test/":        "",
		"http://a/" + strings.Repeat("&", 600): "",
	} {
		if got := slack.Link(target, "a <b>"); got != want {
			t.Errorf("Link(%.40q) = %q, want %q", target, got, want)
		}
	}
}

func TestClipKeepsWhatFits(t *testing.T) {
	for text, want := range map[string]string{
		"a\r\nb\t\x1b\n": "a\nb \ufffd",
		"0123456789":     "0123456789",
		"0123456789a":    "0123456…",
		"ééééééé":        "ééé…",
		"abc<def":        "abc…",
	} {
		if got := slack.Clip(text, 10); got != want {
			t.Errorf("Clip(%q) = %q, want %q", text, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(3, 3000).Draw(t, "limit")
		if got := slack.Escape(slack.Clip(testkit.AnyText().Draw(t, "text"), limit)); len(got) > limit || !utf8.ValidString(string(got)) {
			t.Fatalf("got %d bytes: %q", len(got), got)
		}
	})
}

func TestABarIsFullOnlyAtTheLimit(t *testing.T) {
	for _, c := range [][2]string{
		{slack.Bar(-0.01, 10), "░░░░░░░░░░ 0%"},
		{slack.Bar(8.5, 10), "████████░░ 85%"},
		{slack.Bar(9.999, 10), "█████████░ 99%"},
		{slack.Bar(10, 10), "██████████ 100%"},
		{slack.Bar(13.66, 10), "██████████ 137%"},
		{slack.Bar(0, 0), "░░░░░░░░░░ 0%"},
		{slack.Bar(0.1, 0), "██████████ over"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
