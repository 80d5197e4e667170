package standin

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/snowgauge/snowgauge/internal/cli/terminal"
)

// maxPrintedURL keeps a link of many lines, such as a query's, to the page.
const maxPrintedURL = 120

// String is the message as it is safe to print in a terminal.
func (m Message) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s to %s at %s", m.Medium, terminal.Printable(m.To), m.Received.Format(time.TimeOnly))
	if m.IsEdit {
		b.WriteString(", an edit")
	} else if m.Thread != "" {
		b.WriteString(", in a thread")
	}
	b.WriteString("\n")
	for line := range strings.Lines(strings.TrimSpace(m.body())) {
		fmt.Fprintf(&b, "  | %s\n", terminal.Printable(strings.TrimRight(line, "\r\n")))
	}
	return b.String()
}

func (m Message) body() string {
	if m.Medium == Mail {
		text := m.Title + "\n" + strings.TrimRight(m.Text, "\n")
		for _, a := range m.Files {
			text += fmt.Sprintf("\nAttached: %s (%d bytes)", a.Name, len(a.Content))
		}
		return text
	}
	if m.Payload == "" {
		return plain(run{Markup: m.Title + "\n" + m.Text})
	}
	var b strings.Builder
	for _, part := range m.post().parts() {
		for _, piece := range part.Pieces {
			if piece.Kind != table {
				fmt.Fprintln(&b, piece.lines("  ", plain))
				continue
			}
			columns := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
			fmt.Fprintln(columns, piece.lines("\t", func(r run) string { return terminal.Printable(plain(r)) }))
			_ = columns.Flush() // a Builder does not fail
		}
	}
	return b.String()
}

func plain(r run) string {
	var b strings.Builder
	for _, s := range r.Spans() {
		b.WriteString(s.Text)
		if s.URL != "" && s.URL != s.Text && len(s.URL) <= maxPrintedURL {
			b.WriteString(": " + s.URL)
		}
	}
	return b.String()
}
