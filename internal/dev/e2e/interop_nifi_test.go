//go:build interop

package e2e_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

// TestInteropNifi has Apache's own Site-to-Site client send to the real binary.
func TestInteropNifi(t *testing.T) {
	t.Parallel()
	jdk := interopFindJDK(t)
	for _, release := range []string{"1.28.1", "2.6.0"} {
		t.Run(release, func(t *testing.T) {
			c := interopNifiStart(t, jdk, release)
			ca := testkit.NewAuthority(t)
			own, node := ca.Issue(t, "snowgauge"), ca.Issue(t, "nifi-1")
			secured := fmt.Sprintf("tls: {cert_file: %q, key_file: %q}", own.CertFile, own.KeyFile)
			mutual := fmt.Sprintf("client_ca_file: %q, allowed_subjects: ['CN=nifi-1, OU=NIFI']", ca.CertFile)

			t.Run("plain", func(t *testing.T) { c.deliverEveryWay(t, interopNifiServe(t, "", ""), interopNifiTask{}) })
			t.Run("TLS", func(t *testing.T) {
				c.deliverEveryWay(t, interopNifiServe(t, secured, ""), interopNifiTask{CAFile: ca.CertFile})
			})
			t.Run("mutual TLS", func(t *testing.T) {
				c.deliverEveryWay(t, interopNifiServe(t, secured, mutual), interopNifiTask{CAFile: ca.CertFile, CertFile: node.CertFile, KeyFile: node.KeyFile})
			})
			t.Run("proxy", func(t *testing.T) {
				web, raw := ca.Proxy(t), ca.Proxy(t)
				e := interopNifiServe(t, "", fmt.Sprintf("advertised_url: 'https://%s', advertised_raw_address: '%s', allowed_networks: 127.0.0.1", web.Address, raw.Address))
				web.PassTo(strings.TrimPrefix(e.receiverURL(), "http://"))
				raw.PassTo(interopNifiRawAddress(e))
				c.deliverEveryWay(t, e, interopNifiTask{URL: "https://" + web.Address, CAFile: ca.CertFile})
			})
			t.Run("strangers are told what to set", func(t *testing.T) {
				e, unlisted := interopNifiServe(t, secured, mutual+", allowed_networks: 10.0.0.0/8"), ca.Issue(t, "intruder")
				for _, task := range interopNifiTasks(e, interopNifiTask{CAFile: ca.CertFile}) {
					c.expectError(t, task, "application/json", []byte("[]"), "nifi.allowed_networks", "SSL Context Service")
					task.CertFile, task.KeyFile = unlisted.CertFile, unlisted.KeyFile
					c.expectError(t, task, "application/json", []byte("[]"), "(CN=intruder, OU=NIFI) is not in nifi.allowed_subjects")
				}
			})
			t.Run("refusals", c.testRefusals)
			t.Run("restart", c.testRestart)
		})
	}
}

func interopNifiServe(t *testing.T, receiver, nifi string) *exporter {
	return interopNifiServeIn(t, t.TempDir(), "listen_address: '127.0.0.1:0', "+receiver, nifi)
}

func interopNifiServeIn(t *testing.T, dir, receiver, nifi string) *exporter {
	testkit.WriteFile(t, dir, "snowgauge.yml", fmt.Sprintf("receiver: {%s}\nnifi: {%s}\nteams: [{name: t1}, {name: t2}]\n", receiver, nifi))
	return exporterStart(t, dir, nil, "serve")
}

func interopNifiRawAddress(e *exporter) string {
	return regexp.MustCompile(`\braw\W+(127\.0\.0\.1:\d+)`).FindStringSubmatch(e.log())[1]
}

// interopNifiTasks returns a task for each transport, with compression and without.
func interopNifiTasks(e *exporter, task interopNifiTask) (tasks []interopNifiTask) {
	if task.URL == "" {
		if task.URL = e.receiverURL() + "/nifi"; task.CAFile != "" {
			task.URL = strings.Replace(task.URL, "http", "https", 1)
		}
	}
	for _, task.Transport = range []string{"RAW", "HTTP"} {
		for _, task.Compress = range []bool{true, false} {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

// interopNifiBulletins returns the six recorded bulletins, that many times over with new ids.
func interopNifiBulletins(t *testing.T, platform string, times int) []byte {
	var bulletins []map[string]any
	for _, record := range testkit.LoadCapture(t, "http-plain").Transactions[0].FlowFiles[0].Records {
		var bulletin map[string]any
		testkit.NoError(t, json.Unmarshal(record, &bulletin))
		for range times {
			bulletin["platform"], bulletin["bulletinId"] = platform, bulletin["bulletinId"].(float64)+100
			bulletins = append(bulletins, maps.Clone(bulletin))
		}
	}
	content, err := json.Marshal(bulletins)
	testkit.NoError(t, err)
	return content
}

// interopNifiCounts adds what interopNifiBulletins has to be counted as.
func interopNifiCounts(into testkit.Samples, platform string, times float64) {
	for labels, n := range map[[2]string]float64{
		{"ERROR", "t1"}: 2, {"WARNING", "t2"}: 1, {"ERROR", "unassigned"}: 1, {"WARNING", "unassigned"}: 1, {"INFO", "unassigned"}: 1,
	} {
		into[fmt.Sprintf("nifi_bulletins_total{level=%q, platform=%q, team=%q}", labels[0], platform, labels[1])] = n * times
	}
}

// interopNifiExpect compares the series with that prefix that are not 0.
func interopNifiExpect(t *testing.T, e *exporter, prefix string, want testkit.Samples) {
	t.Helper()
	got := e.scrape()
	maps.DeleteFunc(got, func(_ string, value float64) bool { return value == 0 })
	got.Expect(t, prefix, want)
}

func interopNifiOutcome(outcome, transport string) string {
	return fmt.Sprintf("snowgauge_nifi_transactions_total{outcome=%q, transport=%q}", outcome, transport)
}

func (c *interopNifiClient) deliver(t *testing.T, task interopNifiTask, contents ...[]byte) {
	t.Helper()
	if result := c.run(t, task, "application/json", contents...); result.Error != "" {
		t.Fatalf("%+v: %+v", task, result)
	}
}

func (c *interopNifiClient) expectError(t *testing.T, task interopNifiTask, mimeType string, content []byte, mentions ...string) {
	t.Helper()
	result := c.run(t, task, mimeType, content)
	for _, mention := range mentions {
		if !strings.Contains(result.Error, mention) {
			t.Errorf("%+v: NiFi's error does not mention %q: %+v", task, mention, result)
		}
	}
}

// deliverEveryWay has each task press Verify, send the six bulletins, and then send
// them again with a second flowfile that is several chunks long.
func (c *interopNifiClient) deliverEveryWay(t *testing.T, e *exporter, settings interopNifiTask) {
	want := testkit.Samples{}
	for _, task := range interopNifiTasks(e, settings) {
		platform := fmt.Sprintf("%s-%t", task.Transport, task.Compress)
		c.deliver(t, task)
		c.deliver(t, task, interopNifiBulletins(t, platform, 1))
		c.deliver(t, task, interopNifiBulletins(t, platform, 1), interopNifiBulletins(t, platform, 50))
		interopNifiCounts(want, platform, 50)
	}
	interopNifiExpect(t, e, "nifi_bulletins_total", want)
	interopNifiExpect(t, e, "snowgauge_nifi_transactions_total", testkit.Samples{
		interopNifiOutcome("committed", "http"): 4, interopNifiOutcome("cancelled", "http"): 2,
		interopNifiOutcome("committed", "raw"): 4, interopNifiOutcome("cancelled", "raw"): 2,
	})
}

// testRefusals wants each reason to reach NiFi's operator, and the task to work at its next run.
func (c *interopNifiClient) testRefusals(t *testing.T) {
	e, want := interopNifiServe(t, "", ""), testkit.Samples{}
	for _, task := range interopNifiTasks(e, interopNifiTask{}) {
		c.expectError(t, task, "application/avro-binary", []byte("Obj\x01"), "Record Writer")
		c.expectError(t, task, "application/json", bytes.Repeat([]byte(" "), 65<<20), "limit of 64 MiB")
		c.deliver(t, task, interopNifiBulletins(t, "nifi", 1))
	}
	interopNifiCounts(want, "nifi", 1)
	interopNifiExpect(t, e, "nifi_bulletins_total", want)

	result := c.run(t, interopNifiTask{URL: "http://" + interopNifiRawAddress(e), Transport: "RAW"}, "application/json", []byte("[]"))
	if !strings.Contains(fmt.Sprint(result), "receiver.listen_address") {
		t.Errorf("with the RAW port as Destination URL, NiFi says %+v", result)
	}
}

// testRestart wants running tasks, which remember the port's id, to carry on after a kill.
func (c *interopNifiClient) testRestart(t *testing.T) {
	dir, want := t.TempDir(), testkit.Samples{}
	e := interopNifiServeIn(t, dir, "listen_address: '127.0.0.1:0'", "")
	tasks := interopNifiTasks(e, interopNifiTask{})
	for i, task := range tasks {
		c.deliver(t, task, interopNifiBulletins(t, fmt.Sprint(i), 1))
	}
	e.stop(os.Kill)
	e = interopNifiServeIn(t, dir, "listen_address: '"+strings.TrimPrefix(e.receiverURL(), "http://")+"'", "raw_listen_address: '"+interopNifiRawAddress(e)+"'")
	for i, task := range tasks {
		// The first run over RAW finds its connection dead.
		testkit.Await(t, "a run to succeed", func() bool {
			return c.run(t, task, "application/json", interopNifiBulletins(t, fmt.Sprint(i), 2)).Error == ""
		})
		interopNifiCounts(want, fmt.Sprint(i), 2)
	}
	interopNifiExpect(t, e, "nifi_bulletins_total", want)
}
