package e2e_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sender"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/receiver/sitetosite"
)

const nifiBatchSize = 40

// nifiSite writes a config that has no `nifi` section.
func nifiSite(t testing.TB) string {
	dir := t.TempDir()
	testkit.WriteFile(t, dir, "snowgauge.yml", `
receiver: {listen_address: "127.0.0.1:0"}
teams:
  - {name: t1, token: t1-token}
  - {name: t2}
`)
	return dir
}

// nifiNode is a NiFi node whose bulletins are all of one team. It resends a batch until that is acknowledged.
type nifiNode struct {
	team, transport string
	acknowledged    int
}

// sendNext sends over the node's transport. Ids and times collide between nodes.
func (n *nifiNode) sendNext(ctx context.Context, url string) (err error) {
	var content []byte
	for i := range nifiBatchSize {
		content = fmt.Appendf(content, `{"platform":"nifi","bulletinNodeId":%q,"bulletinId":%d,"bulletinTimestamp":"2026-01-05T09:00:00.000Z","bulletinLevel":"ERROR",`+
			`"bulletinGroupPath":"NiFi Flow / %s","bulletinSourceId":"s%d","bulletinMessage":%q}`+"\n", n.transport, n.acknowledged+i, n.team, i, strings.Repeat("confidential ", 250))
	}
	if n.transport == "post" {
		err = nifiPost(ctx, url, string(content))
	} else {
		client := sender.New(sender.Options{URL: url, Port: "S2SBulletin", Raw: n.transport == "raw"})
		defer client.Close()
		err = client.Send(ctx, sitetosite.FlowFile{Content: content})
	}
	if err == nil {
		n.acknowledged += nifiBatchSize
	}
	return err
}

func nifiPost(ctx context.Context, url, body string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url+"/api/v1/bulletins", strings.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", response.Status, answer)
	}
	return err
}

func (n *nifiNode) series() string {
	return fmt.Sprintf(`nifi_bulletins_total{level="ERROR", platform="nifi", team=%q}`, n.team)
}

func nifiNodes() []*nifiNode {
	return []*nifiNode{{team: "t1", transport: "raw"}, {team: "t2", transport: "http"}, {team: "t3", transport: "post"}}
}

// nifiFinish has each node send one more batch, and expects totals of exactly what was acknowledged.
func nifiFinish(t *testing.T, e *exporter, nodes []*nifiNode) {
	t.Helper()
	want := testkit.Samples{}
	for _, n := range nodes {
		testkit.NoError(t, n.sendNext(t.Context(), e.receiverURL()))
		want[n.series()] = float64(n.acknowledged)
	}
	e.scrape().Expect(t, "nifi_bulletins_total", want)
}

func TestNifiTotalsAreExactAfterKillsUnderLoad(t *testing.T) {
	t.Parallel()
	dir, nodes, random := nifiSite(t), nifiNodes(), rand.New(rand.NewPCG(1, 2))
	for range 10 {
		e := exporterStart(t, dir, nil)
		stored := e.scrape()
		for _, n := range nodes {
			if extra := int(stored[n.series()]) - n.acknowledged; extra != 0 && extra != nifiBatchSize {
				t.Fatalf("%d bulletins were acknowledged over %s, and %v are stored", n.acknowledged, n.transport, stored[n.series()])
			}
		}

		url, began := e.receiverURL(), time.Now()
		outcomes := make(chan error, 1000)
		var sending sync.WaitGroup
		for _, n := range nodes {
			sending.Go(func() {
				for err := error(nil); err == nil; outcomes <- err {
					err = n.sendNext(t.Context(), url)
				}
			})
		}
		batches := 1 + random.IntN(6)
		for range batches {
			testkit.NoError(t, <-outcomes)
		}
		// Anywhere within the time that a batch takes.
		<-time.After(time.Duration(random.Int64N(int64(time.Since(began)) / int64(batches))))
		e.stop(os.Kill)
		sending.Wait()
	}
	nifiFinish(t, exporterStart(t, dir, nil), nodes)
}

func TestNifiIsReceivedWithoutItsSection(t *testing.T) {
	t.Parallel()
	dir := nifiSite(t)
	e := exporterStart(t, dir, nil)
	testkit.LoadCapture(t, "raw-compressed").Replay(t, e.receiverURL(), nil)
	if err := nifiPost(t.Context(), e.receiverURL(), `{"bulletinId":"confidential"}`); err == nil {
		t.Error("a malformed post was taken")
	}
	if got := e.scrape()[`nifi_bulletins_total{level="ERROR", platform="nifi", team="t1"}`]; got != 2 {
		t.Errorf("t1 has %v errors", got)
	}
	feed := e.receiverURL() + "/api/v1/teams/t1/bulletins"
	response, err := http.Get(strings.Replace(feed, "//", "//:t1-token@", 1))
	testkit.NoError(t, err)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	testkit.ExpectPhrases(t, string(text), "Cannot get a connection")
	_, metrics := e.get("/metrics")
	testkit.ExpectPhrases(t, metrics, `nifi_team_feed_info{team="t1",url="`+feed+`"} 1`)
	_, page := e.get("/")
	if status := e.stop(os.Interrupt); status != 0 {
		t.Errorf("exit status %d", status)
	}
	for _, private := range []string{"Cannot get a connection", "confidential", "t1-token"} {
		if strings.Contains(metrics+page+e.log(), private) {
			t.Errorf("%q is in the metrics, the status page or the log", private)
		}
	}

	testkit.ExpectPhrases(t, cliRun(t, dir, 0, "check"), "Destination URL http://127.0.0.1:", "none has default: true", `team "t2": has no token_file`)
	testkit.WriteFile(t, dir, "snowgauge.yml", "nifi: {allowed_networks: [10.1.0.0/16]}")
	testkit.ExpectPhrases(t, cliRun(t, dir, 1, "check"), "line 1: nifi: needs the listener that NiFi sends to; add `receiver:")
}
