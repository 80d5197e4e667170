package nifi_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/receiver"
	"github.com/snowgauge/snowgauge/receiver/nifi"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

// usualTeams follows the rule of these tests that a team's token is its name and "-token".
const usualTeams = `
teams:
  - {name: t1, token: t1-token}
  - {name: t2, token: t2-token}
  - {name: ops, default: true, token: ops-token}
`

type settings struct{ nifi.Settings }

func (s *settings) Validate(report config.Report) { s.Complete(report) }

// rig is a receiver on its real listeners and state, with a simulated clock.
type rig struct {
	*testkit.Rig
	// raised is the id of the latest bulletin that the rig has made up.
	raised int

	url              string
	receiver         *nifi.Receiver
	registry         *prometheus.Registry
	current          atomic.Pointer[nifi.Settings]
	failedHandshakes atomic.Int64
	// afterOffer and afterSettings, if set, run once in the middle of the next transaction and the next look at the settings.
	afterOffer, afterSettings atomic.Pointer[func()]
}

func newRig(t testing.TB, text string) *rig {
	r := &rig{Rig: testkit.NewRig(t, testkit.NewClock(testkit.At("2027-01-04 09:00")))}
	r.restart(text)
	return r
}

func (r *rig) must(err error) {
	r.T.Helper()
	testkit.NoError(r.T, err)
}

func (r *rig) load(text string) *nifi.Settings {
	r.T.Helper()
	if !strings.HasPrefix(text, "receiver:") {
		text = "receiver: {listen_address: '127.0.0.1:0', external_url: 'https://gauge.example.com'}\n" + text
	}
	return new(testkit.MustLoadConfig[settings](r.T, text).Settings)
}

// restart keeps only the storage path and the clock.
func (r *rig) restart(text string) {
	r.T.Helper()
	r.start(r.load(text))
}

func (r *rig) start(s *nifi.Settings) {
	r.T.Helper()
	r.Stop()
	r.must(r.DB.Close())
	r.OpenState(r.Storage)
	listener := testkit.Must(receiver.Listen(s.Receiver))
	r.receiver = testkit.Must(nifi.New(r.T.Context(), r.settings, r.DB.DB, r.Clock, r.Logger))
	protocol := func() *sitetosite.Config { return &r.settings().Nifi.Config }
	transport := testkit.Must(sitetosite.Listen(&s.Nifi.Config, s.Receiver, protocol, r, r.Clock, r.Logger))
	listener.HandshakeFailed = func(sender netip.Addr, err error) {
		transport.HandshakeFailed(sender, err)
		r.failedHandshakes.Add(1)
	}
	mux := http.NewServeMux()
	r.receiver.Mount(mux)
	transport.Mount(mux)
	r.current.Store(s)
	r.url, r.registry = "http://"+string(s.Receiver.ListenAddress), prometheus.NewPedanticRegistry()
	r.registry.MustRegister(r.receiver)
	r.Go(func(ctx context.Context) { _ = listener.Serve(ctx, mux, nil, slog.New(slog.DiscardHandler)) })
	r.Go(func(ctx context.Context) { _ = transport.Serve(ctx) })
}

func (r *rig) reload(text string) (needRestart []string) {
	r.T.Helper()
	s := r.load(text)
	needRestart = s.KeepRunning(r.current.Load())
	r.current.Store(s)
	return needRestart
}

func (r *rig) settings() *nifi.Settings {
	defer runOnce(&r.afterSettings)
	return r.current.Load()
}

func (r *rig) Uploads() *receiver.Uploads { return r.receiver.Uploads() }

func (r *rig) Refused(sender netip.Addr, cause string) { r.receiver.Refused(sender, cause) }

func (r *rig) Offer(ctx context.Context, sender netip.Addr, files []sitetosite.FlowFile) (sitetosite.Commit, error) {
	defer runOnce(&r.afterOffer)
	return r.receiver.Offer(ctx, sender, files)
}

func runOnce(hook *atomic.Pointer[func()]) {
	if run := hook.Swap(nil); run != nil {
		(*run)()
	}
}

// record is a bulletin or a status, by NiFi's field names.
type record map[string]any

// with takes names and values in turn.
func (r record) with(fields ...any) record {
	changed := maps.Clone(r)
	for i := 0; i < len(fields); i += 2 {
		changed[fields[i].(string)] = fields[i+1]
	}
	return changed
}

// bulletin makes up a processor's error in the group at path. An empty path makes it a controller service's.
func (r *rig) bulletin(path, groupID, message string) record {
	r.raised++
	b := record{
		"objectId": fmt.Sprint("object-", r.raised), "platform": "nifi", "bulletinId": r.raised, "bulletinCategory": "Log Message",
		"bulletinGroupId": groupID, "bulletinLevel": "ERROR", "bulletinMessage": message,
		"bulletinSourceId": "source-in-" + groupID, "bulletinSourceName": "Store", "bulletinSourceType": "CONTROLLER_SERVICE",
		"bulletinTimestamp": r.Clock.Now().Format("2006-01-02T15:04:05.000Z"),
	}
	if path == "" {
		return b
	}
	return b.with("bulletinGroupPath", "NiFi Flow / "+path, "bulletinGroupName", lastName(path), "bulletinSourceType", "PROCESSOR")
}

func lastName(path string) string {
	names := strings.Split(path, " / ")
	return names[len(names)-1]
}

// status makes up a record of node n1 about a component in the group at path, which is "" for the root.
func (r *rig) status(kind, id, name, path, parentID string) record {
	parentPath := strings.TrimSuffix("NiFi Flow / "+path, " / ")
	return record{
		"statusId": "s", "timestampMillis": r.Clock.Now().UnixMilli(), "actorHostname": "n1", "platform": "nifi",
		"componentType": kind, "componentId": id, "componentName": name,
		"parentId": parentID, "parentName": lastName(parentPath), "parentPath": parentPath,
	}
}

func (r *rig) group(id, name, path, parentID string) record {
	return r.status("ProcessGroup", id, name, path, parentID)
}

func (r *rig) encode(value any) string {
	return string(testkit.Must(json.Marshal(value)))
}

type answer struct {
	status int
	header http.Header
	body   string
}

// call takes header names and values in turn.
func (r *rig) call(method, path, body string, headers ...string) answer {
	r.T.Helper()
	request, err := http.NewRequest(method, r.url+path, strings.NewReader(body))
	r.must(err)
	request.Close = true
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	r.must(err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	r.must(err)
	response.Header.Del("Date")
	return answer{response.StatusCode, response.Header, string(content)}
}

func (r *rig) post(body string, headers ...string) answer {
	r.T.Helper()
	return r.call(http.MethodPost, "/api/v1/bulletins", body, headers...)
}

// send posts one batch, none of whose records may be rejected.
func (r *rig) send(records ...record) {
	r.T.Helper()
	if got := r.post(r.encode(records)); got.status != http.StatusOK || !strings.Contains(got.body, `"rejected":0`) {
		r.T.Fatalf("the post got %d %s", got.status, got.body)
	}
}

func (r *rig) scrape() testkit.Samples {
	r.T.Helper()
	return testkit.Scrape(r.T, r.receiver)
}

// sums is a metric's values added up by some of its labels, whose values are joined by spaces.
type sums map[string]float64

func (r *rig) sum(metric string, by ...string) sums {
	r.T.Helper()
	families, err := r.registry.Gather()
	r.must(err)
	result := sums{}
	for _, family := range families {
		if family.GetName() != metric {
			continue
		}
		for _, series := range family.GetMetric() {
			labels := map[string]string{}
			for _, pair := range series.GetLabel() {
				labels[pair.GetName()] = pair.GetValue()
			}
			var values []string
			for _, name := range by {
				values = append(values, labels[name])
			}
			result[strings.Join(values, " ")] += series.GetCounter().GetValue() + series.GetGauge().GetValue()
		}
	}
	return result
}

func (r *rig) wantTeams(want sums) {
	r.T.Helper()
	same(r.T, "bulletins by team", r.sum("nifi_bulletins_total", "team"), want)
}

type feed struct {
	Bulletins     []struct{ Cursor, Message, Link string }
	Cursor        string
	More, Dropped bool
}

func (f feed) messages() (messages []string) {
	for _, b := range f.Bulletins {
		messages = append(messages, b.Message)
	}
	return messages
}

func (r *rig) feed(name, query string) (f feed) {
	r.T.Helper()
	got := r.call(http.MethodGet, "/api/v1/teams/"+name+"/bulletins?"+query, "", "Authorization", "Bearer "+name+"-token")
	if got.status != http.StatusOK {
		r.T.Fatalf("the feed of %s: %d %s", name, got.status, got.body)
	}
	r.must(json.Unmarshal([]byte(got.body), &f))
	return f
}

func (r *rig) wantFeed(name string, messages ...string) {
	r.T.Helper()
	same(r.T, "the feed of "+name, r.feed(name, "limit=1000").messages(), messages)
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmp.AllowUnexported(answer{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
