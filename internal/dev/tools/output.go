package tools

import (
	"fmt"
	"strings"
	"sync"
)

// buildOutput collects what `go install -v` prints: a line for each module
// downloaded and each package compiled, with any errors among them.
type buildOutput struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *buildOutput) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *buildOutput) counts() string {
	modules, packages, _ := o.classify()
	return fmt.Sprintf("%d modules downloaded, %d packages compiled", modules, packages)
}

func (o *buildOutput) complaints() string {
	_, _, others := o.classify()
	return strings.Join(others, "\n")
}

func (o *buildOutput) classify() (modules, packages int, others []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for line := range strings.Lines(o.text.String()) {
		switch {
		case strings.HasPrefix(line, "go: downloading "):
			modules++
		case !strings.Contains(line, " "):
			packages++
		default:
			others = append(others, strings.TrimSuffix(line, "\n"))
		}
	}
	return modules, packages, others
}
