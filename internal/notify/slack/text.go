package slack

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/slack-go/slack/slackutilsx"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/snowgauge/snowgauge/internal/config"
)

const ellipsis = "…"

// Markup is Slack's mrkdwn. Outside text becomes part of it only through Escape.
type Markup string

// Escape disarms the links and mentions in text.
func Escape(text string) Markup { return Markup(slackutilsx.EscapeMessage(text)) }

// Clip makes outside text printable, trims it, and cuts it so that even escaped and in JSON it takes at most limit bytes.
// Slack's limits are in "characters", and bytes are safe whatever that means.
func Clip(text string, limit int) string { return clip(text, limit, '\n') }

// ClipLine is Clip for text that must stay on one line.
func ClipLine(text string, limit int) string { return clip(text, limit, ' ') }

func clip(text string, limit int, lineBreak rune) string {
	var b strings.Builder
	used, cutAt := 0, 0
	for _, r := range strings.TrimSpace(text) {
		switch {
		case r == '\r':
			continue
		case r == '\n' || r == '\u2028' || r == '\u2029':
			r = lineBreak
		case r == '\t':
			r = ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			r = unicode.ReplacementChar
		}
		if used += weight(r); used > limit {
			return strings.TrimSpace(b.String()[:cutAt]) + ellipsis
		}
		if b.WriteRune(r); used <= limit-len(ellipsis) {
			cutAt = b.Len()
		}
	}
	return b.String()
}

func weight(r rune) int {
	switch r {
	case '&', '<', '>':
		return len("&amp;")
	case '"', '\\', '\n':
		return 2
	default:
		return utf8.RuneLen(r)
	}
}

// Link returns "" unless target is an http or https URL that Slack can take.
func Link(target, label string) Markup {
	target = strings.TrimSpace(target)
	if len(target) > maxTextBytes || new(config.Link).UnmarshalText([]byte(target)) != nil {
		return ""
	}
	// Whatever could end the token, or split it, is encoded. All else stays, since a URL may be signed.
	var safe strings.Builder
	for _, c := range []byte(target) {
		if c <= ' ' || c > '~' || strings.IndexByte("<>|\"\\`", c) >= 0 {
			fmt.Fprintf(&safe, "%%%02X", c)
		} else {
			safe.WriteByte(c)
		}
	}
	if link := "<" + Escape(safe.String()) + "|" + Escape(ClipLine(label, maxLabelBytes)) + ">"; len(link) <= maxLinkBytes {
		return link
	}
	return ""
}

// Date shows t in the reader's time zone.
func Date(t time.Time) Markup {
	return Markup(fmt.Sprintf("<!date^%d^{date_short_pretty} at {time}|%s>", t.Unix(), t.UTC().Format("2006-01-02 15:04 UTC")))
}

// Join puts a dot between those of items that are not empty, and skips any that would take it past limit bytes.
func Join(limit int, items ...Markup) Markup {
	var joined Markup
	for _, item := range items {
		if item != "" && joined != "" {
			item = "  ·  " + item
		}
		if len(joined)+len(item) <= limit {
			joined += item
		}
	}
	return joined
}

func english() *message.Printer { return message.NewPrinter(language.English) }

// Count writes "1 row" or "1,200 rows".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return english().Sprintf("%d %s", n, noun)
}
