package cli

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/snowgauge/snowgauge/internal/qli"
)

// printMermaid prints the lineage as a flowchart, whose edges count queries.
func printMermaid(out io.Writer, found *qli.Insights) error {
	var p page
	p.line("flowchart LR")
	nodes := map[string]int{}
	for _, flow := range found.Lineage {
		for _, table := range []string{flow.From, flow.To} {
			if nodes[table] == 0 {
				nodes[table] = len(nodes) + 1
				p.line(`    t%d["%s"]`, nodes[table], mermaidText(table))
			}
		}
	}
	for _, flow := range found.Lineage {
		p.line("    t%d -->|%d| t%d", nodes[flow.From], flow.Queries, nodes[flow.To])
	}
	return p.print(out)
}

// mermaidText writes as an entity whatever Mermaid might read as markup, Markdown or a directive.
func mermaidText(text string) string {
	var escaped strings.Builder
	runes := []rune(name(text))
	isPlain := func(i int) bool {
		return i >= 0 && i < len(runes) && (unicode.IsLetter(runes[i]) || unicode.IsDigit(runes[i]))
	}
	for i, r := range runes {
		if isPlain(i) || r == '.' || (r == '_' && isPlain(i-1) && isPlain(i+1)) {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}
