package e2e_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestPagesAreServedWithAndWithoutTheExternalPrefix(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	serveConfigure(t, dir, testkit.StartSandbox(t, sandbox.Options{}), "")
	e := exporterStart(t, dir, nil, "serve", "--standby", "--web.external-url=https://ops.example.com/gauge/")
	e.scrape().Expect(t, "snowgauge_web_info", testkit.Samples{`snowgauge_web_info{url="https://ops.example.com/gauge"}`: 1})
	for path, phrase := range map[string]string{
		"": `href="/gauge/runbooks"`, "/": `href="/gauge/metrics"`, "/runbooks": `id="snowgaugedown"`, "/docs/operations": "<h1",
		"/metrics": "snowgauge_standby 1", "/-/ready": "is ready", "/cost": `action="/gauge/cost"`, "/cost/teams": `href="/gauge/cost/savings?account=a"`,
	} {
		for _, prefix := range []string{"", "/gauge"} {
			if status, body := e.get(prefix + path); status != http.StatusOK || !strings.Contains(body, phrase) {
				t.Errorf("%s gives %d, and lacks %s", prefix+path, status, phrase)
			}
		}
	}
	for _, path := range []string{"/gaugerunbooks", "/gauge/nothing", "/docs/docs.go"} {
		if status, _ := e.get(path); status != http.StatusNotFound {
			t.Errorf("%s gives %d", path, status)
		}
	}
	e.stop(os.Interrupt)

	refusal := cliRun(t, dir, 1, "--web.listen-address=127.0.0.1:0", "--web.external-url=https://me:hunter2@ops.example.com")
	if !strings.Contains(refusal, "--web.external-url: leave out the user name and password") || strings.Contains(refusal, "hunter2") {
		t.Error(refusal)
	}
}
