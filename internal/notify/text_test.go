package notify_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/slack-go/slack/slackutilsx"
	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/notify"
)

func TestClipKeepsWhatFits(t *testing.T) {
	for text, want := range map[string]string{
		"a\r\nb\t\x1b\n": "a\nb \ufffd",
		"0123456789":     "0123456789",
		"0123456789a":    "0123456…",
		"ééééééé":        "ééé…",
		"abc<def":        "abc…",
	} {
		if got := notify.Clip(text, 10); got != want {
			t.Errorf("Clip(%q) = %q, want %q", text, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(3, 3000).Draw(t, "limit")
		if got := slackutilsx.EscapeMessage(notify.Clip(testkit.AnyText().Draw(t, "text"), limit)); len(got) > limit || !utf8.ValidString(got) {
			t.Fatalf("got %d bytes: %q", len(got), got)
		}
	})
}

func TestABarIsFullOnlyAtTheLimit(t *testing.T) {
	for _, c := range [][2]string{
		{notify.Bar(-0.01, 10), "░░░░░░░░░░ 0%"},
		{notify.Bar(8.5, 10), "████████░░ 85%"},
		{notify.Bar(9.999, 10), "█████████░ 99%"},
		{notify.Bar(10, 10), "██████████ 100%"},
		{notify.Bar(13.66, 10), "██████████ 137%"},
		{notify.Bar(0, 0), "░░░░░░░░░░ 0%"},
		{notify.Bar(0.1, 0), "██████████ over"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestClipMiddleKeepsTheEndWithinTheLimit(t *testing.T) {
	const step = "Then suspend the warehouse."
	rapid.Check(t, func(t *rapid.T) {
		text, limit := "A"+testkit.AnyText().Draw(t, "text")+step, rapid.IntRange(60, 2000).Draw(t, "limit")
		got := notify.ClipMiddle(text, limit)
		if !strings.HasPrefix(got, "A") || !strings.HasSuffix(got, step) || notify.Clip(got, limit) != got {
			t.Fatalf("got %q", got)
		}
		if whole := notify.Clip(text, limit); strings.HasSuffix(whole, step) && got != whole {
			t.Fatalf("%q was cut, though it fits", whole)
		}
	})
}
