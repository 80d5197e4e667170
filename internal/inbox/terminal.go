package inbox

import (
	"fmt"
	"strings"
	"time"
	"unicode"
)

// String is the message as it is safe to print in a terminal.
func (m Message) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s to %s at %s\n", m.Medium, Printable(m.To), m.Received.Format(time.TimeOnly))
	body := strings.TrimSpace(m.plain(m.Title) + "\n" + m.plain(m.Text))
	for line := range strings.Lines(body) {
		fmt.Fprintf(&b, "  | %s\n", Printable(strings.TrimRight(line, "\r\n")))
	}
	return b.String()
}

func (m Message) plain(text string) string {
	var b strings.Builder
	for _, s := range m.spans(text) {
		b.WriteString(s.Text)
		if s.URL != "" && s.URL != s.Text {
			b.WriteString(": " + s.URL)
		}
	}
	return b.String()
}

// Printable replaces the characters with which outside text could move a
// terminal's cursor, start a line or reverse the direction of writing.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}
