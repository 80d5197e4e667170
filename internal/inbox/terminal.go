package inbox

import (
	"fmt"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/terminal"
)

// String is the message as it is safe to print in a terminal.
func (m Message) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s to %s at %s\n", m.Medium, terminal.Printable(m.To), m.Received.Format(time.TimeOnly))
	body := strings.TrimSpace(m.plain(m.Title) + "\n" + m.plain(m.Text))
	for line := range strings.Lines(body) {
		fmt.Fprintf(&b, "  | %s\n", terminal.Printable(strings.TrimRight(line, "\r\n")))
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
