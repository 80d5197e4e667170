package e2e_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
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
	testkit.NoError(t, err)
	return path
}

var portsTried atomic.Int32

// unusedPorts returns n free ports that no other test gets. They lie below those that the system
// gives to connections and to listeners on port 0, one of which could take a port before its program starts.
func unusedPorts(t *testing.T, n int) (ports []demo.Port) {
	t.Helper()
	const first, count = 20_000, 12_000
	for len(ports) < n {
		tried := int(portsTried.Add(1))
		if tried > count {
			t.Fatal("no port is free")
		}
		port := demo.Port(first + (os.Getpid()*500+tried)%count) // apart from another run's
		if listener, err := net.Listen("tcp", port.Address()); err == nil {
			testkit.NoError(t, listener.Close())
			ports = append(ports, port)
		}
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

func newAlertingRig(t *testing.T, addresses demo.Addresses) alertingRig {
	t.Helper()
	return newAlertingRigFrom(t, checkoutDir, addresses)
}

func newAlertingRigFrom(t *testing.T, checkout string, addresses demo.Addresses) alertingRig {
	t.Helper()
	in, workspace := testkit.StartStandIn(t), demo.Workspace{Dir: t.TempDir()}
	in.SetBurst(standin.DefaultBurst)
	testkit.NoError(t, workspace.Fill(checkout, addresses, in))
	return alertingRig{t: t, inbox: in, workspace: workspace}
}

func (r alertingRig) start(p demo.Program) *demo.Child {
	r.t.Helper()
	child, err := r.workspace.Start(r.t.Context(), p, func(err error) { r.t.Error(err) })
	testkit.NoError(r.t, err)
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
		testkit.NoError(t, json.NewEncoder(encoded).Encode(body))
	}
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(encoded.String()))
	testkit.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	testkit.NoError(t, err)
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
