package slack

import (
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/notify"
)

func TestOnlyAnHTTPURLBecomesALink(t *testing.T) {
	for target, want := range map[string]string{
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
		if got := markup(notify.Link(target, "a <b>")); got != want {
			t.Errorf("Link(%.40q) = %q, want %q", target, got, want)
		}
	}
}
