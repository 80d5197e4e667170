package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/demo"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/dev/tools"
)

const checkoutDir = "../../.."

func toolPath(t *testing.T, program string) string {
	t.Helper()
	path, err := tools.Find(t.Context(), checkoutDir, program, t.Output())
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// unusedPorts returns n different ports that were free a moment ago.
func unusedPorts(t *testing.T, n int) []demo.Port {
	t.Helper()
	ports := make([]demo.Port, n)
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		ports[i] = demo.Port(listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// awaitADayWithTimeLeft keeps midnight UTC out of a test that speaks of today.
func awaitADayWithTimeLeft() {
	midnight := time.Now().UTC().Truncate(24 * time.Hour).Add(24 * time.Hour)
	if left := time.Until(midnight); left < testkit.Patience {
		<-time.After(left)
	}
}

// alertingRig runs programs on the files in examples/, as the demo does, and
// receives what they send.
type alertingRig struct {
	t         *testing.T
	inbox     *standin.Server
	workspace demo.Workspace
}

func startInbox(t testing.TB) *standin.Server {
	t.Helper()
	in, err := standin.Start("127.0.0.1:0", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(in.Close)
	return in
}

func newAlertingRig(t *testing.T, addresses demo.Addresses) alertingRig {
	t.Helper()
	in, workspace := startInbox(t), demo.Workspace{Dir: t.TempDir()}
	if err := workspace.Fill(checkoutDir, addresses, in); err != nil {
		t.Fatal(err)
	}
	return alertingRig{t: t, inbox: in, workspace: workspace}
}

func (r alertingRig) start(p demo.Program) *demo.Child {
	r.t.Helper()
	child, err := r.workspace.Start(r.t.Context(), p, func(err error) { r.t.Error(err) })
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() {
		child.Stop()
		if r.t.Failed() {
			r.t.Log(child.LogTail())
		}
	})
	return child
}

// await returns the first Slack message and the first mail whose titles start so.
func (r alertingRig) await(title string) (slack, mail standin.Message) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), testkit.Patience)
	defer cancel()
	by := func(medium standin.Medium) standin.Message {
		m, err := r.inbox.Wait(ctx, func(m standin.Message) bool { return m.Medium == medium && strings.HasPrefix(m.Title, title) })
		if err != nil {
			r.t.Fatalf("%s got no message titled %q; the inbox has:\n%v", medium, title, r.inbox.Messages())
		}
		return m
	}
	return by(standin.Slack), by(standin.Mail)
}

// tally counts the messages of one medium by title.
func (r alertingRig) tally(medium standin.Medium) map[string]int {
	counts := map[string]int{}
	for _, m := range r.inbox.Messages() {
		if m.Medium == medium {
			counts[m.Title]++
		}
	}
	return counts
}

// callTool sends body, unless it is nil, as JSON, and decodes the reply into reply, unless that is.
func callTool(t *testing.T, url string, body, reply any) {
	t.Helper()
	method, encoded := http.MethodGet, new(strings.Builder)
	if body != nil {
		method = http.MethodPost
		if err := json.NewEncoder(encoded).Encode(body); err != nil {
			t.Fatal(err)
		}
	}
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(encoded.String()))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("status %s", response.Status)
	} else if reply != nil {
		err = json.NewDecoder(response.Body).Decode(reply)
	}
	if err != nil {
		t.Fatalf("%s %s: %v", method, url, err)
	}
}
