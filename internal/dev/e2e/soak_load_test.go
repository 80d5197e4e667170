//go:build soak

package e2e_test

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

const (
	soakBatch     = 500
	soakReportSQL = "SELECT 'line ' || SEQ4() AS L FROM TABLE(GENERATOR(ROWCOUNT => 20)) ORDER BY L"
)

// soakLedger is what snowgauge has acknowledged, and what Snowflake holds.
type soakLedger struct {
	// batches are half t1's and half t2's.
	batches  atomic.Int64
	notified sync.Map // each notification's status and unique text
	// queries and successes each belong to one worker until it ends. Each query costs a credit.
	queries   int
	successes map[string][]float64 // each report's times of success, as scrapes showed them
}

// soakCall posts body unless it is empty.
func soakCall(url, body string) (string, error) {
	client := http.Client{Timeout: time.Minute}
	call := client.Get
	if body != "" {
		call = func(url string) (*http.Response, error) {
			return client.Post(url, "application/json", strings.NewReader(body))
		}
	}
	response, err := call(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, reply)
	}
	return string(reply), err
}

// insist sends until it is acknowledged, as NiFi and Alertmanager do, even past the soak's end.
func (s *soak) insist(random *rand.Rand, send func() error) bool {
	ctx, cancel := context.WithTimeout(s.t.Context(), testkit.Patience)
	defer cancel()
	for err := send(); err != nil; err = send() {
		if !soakPause(ctx, random, time.Second) {
			s.t.Errorf("never acknowledged: %v", err)
			return false
		}
	}
	return true
}

func (s *soak) sendBulletins(node string) func(context.Context, *rand.Rand) {
	return func(ctx context.Context, random *rand.Rand) {
		client := sender.New(sender.Options{URL: s.receiver.URL(), Port: "S2SBulletin", Raw: node == "raw", Compress: true})
		defer client.Close()
		for id := 0; soakPause(ctx, random, 600*time.Millisecond); {
			var batch strings.Builder
			for range soakBatch {
				id++
				fmt.Fprintf(&batch, `{"platform": "p", "bulletinNodeId": %q, "bulletinId": %d, "bulletinTimestamp": %q, "bulletinLevel": "ERROR", `+
					`"bulletinGroupPath": "root / t%d", "bulletinSourceId": "s%d", "bulletinMessage": "text %[2]d"}`+"\n",
					node, id, time.Now().UTC().Format("2006-01-02T15:04:05.000Z"), 1+id%2, random.IntN(1000))
			}
			if !s.insist(random, func() (err error) {
				if node != "json" {
					return client.Send(s.t.Context(), sitetosite.FlowFile{Content: []byte(batch.String())})
				}
				_, err = soakCall(s.receiver.URL()+"/api/v1/bulletins", batch.String())
				return err
			}) {
				return
			}
			s.batches.Add(1)
		}
	}
}

func (s *soak) expectBulletins() {
	each := float64(s.batches.Load() * soakBatch / 2)
	s.t.Logf("bulletins: %.0f", 2*each)
	s.current.Load().scrape().Expect(s.t, "nifi_bulletins_total", map[string]float64{
		`nifi_bulletins_total{level="ERROR", platform="p", team="t1"}`: each, `nifi_bulletins_total{level="ERROR", platform="p", team="t2"}`: each,
	})
}

// notify fires and resolves one group after another.
func (s *soak) notify(destination string) func(context.Context, *rand.Rand) {
	return func(ctx context.Context, random *rand.Rand) {
		for group := 0; soakPause(ctx, random, 2*time.Second); group++ {
			name, start := fmt.Sprintf("%s%06d", destination, group), time.Now().UTC().Format(time.RFC3339)
			for _, status := range []string{"firing", "resolved"} {
				payload := fmt.Sprintf(`{"version": "4", "groupKey": %q, "receiver": "r", "status": %q, "groupLabels": {"alertname": %[1]q},
					"commonLabels": {"alertname": %[1]q}, "alerts": [{"status": %[2]q, "labels": {"alertname": %[1]q}, "startsAt": %[3]q}]}`, name, status, start)
				if !s.insist(random, func() error {
					_, err := soakCall(s.receiver.URL()+"/api/v1/slack/"+destination, payload)
					return err
				}) {
					return
				}
				s.notified.Store([2]string{status, name}, true)
			}
		}
	}
}

func (s *soak) expectNotifications(kills int) {
	messages := s.inbox.Messages()
	acknowledged, repeated := 0, 0
	for key := range s.notified.Range {
		status, name, copies := key.([2]string)[0], key.([2]string)[1], 0
		for _, m := range messages {
			if strings.Contains(m.Title, name) && strings.Contains(strings.ToLower(m.Title), status) {
				copies++
			}
		}
		if acknowledged, repeated = acknowledged+1, repeated+copies-1; copies == 0 {
			s.t.Errorf("%s %s was acknowledged, and never reached Slack", status, name)
		}
	}
	digests := len(slices.DeleteFunc(messages, func(m standin.Message) bool { return m.To != "#digest" }))
	s.t.Logf("notifications: %d, and %d repeats after a kill; digests: %d", acknowledged, repeated, digests)
	if repeated > 2*kills { // a kill can cut off one answer for each destination
		s.t.Errorf("%d repeats after %d kills", repeated, kills)
	}
	if acknowledged == 0 || digests == 0 {
		s.t.Error("Slack was not exercised")
	}
}

// useSnowflake logs queries that started up to three hours ago, a few of them twice, and bills a credit for each.
func (s *soak) useSnowflake(ctx context.Context, random *rand.Rand) {
	for soakPause(ctx, random, time.Second) {
		s.queries++
		start := time.Now().UTC().Add(-time.Duration(1+random.IntN(3*3600)) * time.Second).Format(time.RFC3339)
		row := fmt.Sprintf("('q%d', 'SELECT', 'SUCCESS', 'select 1', '%s', '%[2]s')", s.queries, start)
		for _, statement := range []string{
			"INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY (QUERY_ID, QUERY_TYPE, EXECUTION_STATUS, QUERY_TEXT, START_TIME, END_TIME) VALUES " +
				row + strings.Repeat(", "+row, random.IntN(10)/9),
			"INSERT INTO SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY (SERVICE_TYPE, USAGE_DATE, CREDITS_BILLED) VALUES ('PIPE', CURRENT_DATE(), 1)",
		} {
			if _, err := s.account.Exec(s.t.Context(), statement); err != nil {
				s.t.Error(err)
			}
		}
	}
}

func (s *soak) expectCreditsAndQueries() {
	const ofPipe = `{account="a", service_type="PIPE"}`
	testkit.Await(s.t, "every credit", func() bool {
		scrape := s.current.Load().scrape()
		return scrape["snowflake_service_billed_credits_today"+ofPipe]+scrape["snowflake_service_billed_credits_yesterday"+ofPipe] == float64(s.queries)
	})
	var written map[string]int
	testkit.Await(s.t, "the schedule to ingest every query", func() bool {
		written = s.ingested()
		return len(written) >= s.queries
	})
	for i := 1; i <= s.queries; i++ {
		if copies := written[fmt.Sprint("q", i)]; copies != 1 || len(written) != s.queries {
			s.t.Fatalf("q%d was written %d times, among %d of %d queries", i, copies, len(written), s.queries)
		}
	}
	s.t.Logf("credits and ingested queries: %d; %v", s.queries, s.current.Load().scrape().Only("snowgauge_qli_jobs_total"))
}

func (s *soak) ingested() map[string]int {
	written := map[string]int{}
	files, _ := filepath.Glob(filepath.Join(s.dir, "qli", "*", "*.jsonl.gz"))
	for _, file := range files {
		unpacked, err := gzip.NewReader(strings.NewReader(cliRead(s.t, file)))
		if err != nil {
			s.t.Fatalf("%s: %v", file, err)
		}
		for records := json.NewDecoder(unpacked); records.More(); {
			var record struct{ QueryID string }
			if err := records.Decode(&record); err != nil {
				s.t.Fatalf("%s: %v", file, err)
			}
			written[record.QueryID]++
		}
	}
	return written
}

// scrapeOften checks that no scrape shows less than was acknowledged before it, and notes the reports' successes.
func (s *soak) scrapeOften(ctx context.Context, random *rand.Rand) {
	s.successes = map[string][]float64{"item": {0}, "row-1": {0}}
	for soakPause(ctx, random, 400*time.Millisecond) {
		acknowledged, counted := float64(s.batches.Load()*soakBatch), 0.0
		scrape := s.tryScrape()
		if scrape == nil {
			continue
		}
		for count := range maps.Values(scrape.Only("nifi_bulletins_total")) {
			counted += count
		}
		if counted < acknowledged {
			s.t.Errorf("a scrape shows %.0f bulletins after %.0f were acknowledged", counted, acknowledged)
		}
		for name, times := range s.successes {
			if at := scrape[fmt.Sprintf(`snowgauge_report_last_success_timestamp_seconds{account="a", report=%q}`, name)]; at > times[len(times)-1] {
				s.successes[name] = append(times, at)
			}
		}
	}
}

func (s *soak) expectReports(began time.Time) {
	healed := time.Now()
	for name, times := range s.successes {
		ids := map[string]bool{}
		testkit.Await(s.t, "report "+name+" to run again", func() (hasRun bool) {
			for _, m := range s.inbox.Messages() {
				if m.Medium != standin.Mail || m.Title != name {
					continue
				}
				if lines := strings.Count(m.Text, "line "); lines != 20 {
					s.t.Fatalf("a mail has %d of 20 rows:\n%s", lines, m.Text)
				}
				if hasRun = m.Received.After(healed); !hasRun {
					ids[m.MailID] = true
				}
			}
			return hasRun
		})
		s.t.Logf("report %s: %d successes, %d mails", name, len(times)-1, len(ids))
		if len(times) == 1 || len(ids) < len(times)-1 || len(ids) > int(healed.Sub(began.Truncate(time.Minute)).Minutes()) {
			s.t.Errorf("report %s lost mail, sent more than one for each slot, or never succeeded", name)
		}
	}
	testkit.Await(s.t, "the row to be free", func() bool {
		return len(s.account.MustExec("SELECT 1 FROM D.PUBLIC.REPORTS WHERE LASTRUNSTATUS AND NOT ISRUNNING")) == 1
	})
}
