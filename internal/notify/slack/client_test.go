package slack_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/notify"
	"github.com/snowgauge/snowgauge/internal/notify/slack"
)

func start(t *testing.T) (*standin.Server, *slack.Client) {
	t.Helper()
	in := testkit.StartStandIn(t)
	return in, testkit.NewSlackClient(testkit.SlackDestinations(t, testkit.SlackSection(in, "hook", "bot")))
}

func post(t *testing.T, client *slack.Client, destination string) error {
	return client.To(destination)(t.Context(), &notify.Message{Title: "Hello"})
}

func failureOf(t *testing.T, err error) *fault.Error {
	t.Helper()
	failure, ok := errors.AsType[*fault.Error](err)
	if !ok {
		t.Fatalf("error = %v, want a *fault.Error", err)
	}
	return failure
}

func TestEachErrorSaysWhetherToRetry(t *testing.T) {
	in, client := start(t)
	expect := func(destination string, want string, faults ...standin.Fault) {
		t.Helper()
		for _, f := range faults {
			in.Fail(destination, f)
			err := post(t, client, destination)
			if failureOf(t, err).Reason != want || fault.IsTransient(err) != (want != slack.Refused) || !strings.Contains(err.Error(), f.Error) {
				t.Errorf("%s, %+v: got %s (%v), want %s", destination, f, failureOf(t, err).Reason, err, want)
			}
			in.Recover(destination)
		}
	}
	words := func(list string) (faults []standin.Fault) {
		for word := range strings.FieldsSeq(list) {
			faults = append(faults, standin.Fault{Error: word})
		}
		return faults
	}
	for _, destination := range []string{"hook", "bot"} {
		expect(destination, slack.RateLimited, standin.Fault{RetryAfter: time.Second}, standin.Fault{Status: 429})
		expect(destination, slack.Unavailable, standin.Fault{Status: 500}, standin.Fault{Status: 503}, standin.Fault{Drop: true})
	}
	expect("hook", slack.Unavailable, words("rollup_error")...)
	expect("hook", slack.Refused, words("invalid_payload user_not_found action_prohibited channel_not_found channel_is_archived invalid_token no_service no_team")...)
	expect("bot", slack.RateLimited, words("ratelimited rate_limited")...)
	expect("bot", slack.Unavailable, words("service_unavailable request_timeout internal_error fatal_error")...)
	expect("bot", slack.Unavailable, words("update_failed team_added_to_org org_login_required external_channel_migrating")...)
	expect("bot", slack.Refused, words("channel_not_found not_in_channel is_archived invalid_auth token_revoked missing_scope no_text something_new")...)
	if messages := in.Messages(); len(messages) > 0 {
		t.Errorf("messages arrived: %v", messages)
	}
	if err := post(t, client, "nowhere"); err == nil || fault.IsTransient(err) {
		t.Errorf("an unknown destination gave %v", err)
	}
}

func TestOnlySlacksOKIsSuccessAndNoErrorHoldsASecret(t *testing.T) {
	const secret = "s3cr3t"
	for name, serve := range map[string]http.HandlerFunc{
		"ok:false": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"ok":false,"error":"is_archived"}`) },
		"empty":    func(http.ResponseWriter, *http.Request) {},
		"a page":   func(w http.ResponseWriter, r *http.Request) { fmt.Fprintf(w, "<h1>%s %v</h1>", r.URL, r.Header) },
		"an error that quotes": func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `{"ok":false,"error":%q}`, r.URL.Path+r.Header.Get("Authorization"))
		},
		"a redirect": func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/elsewhere" {
				fmt.Fprint(w, `{"ok":true}`)
				return
			}
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		},
		"not HTTP": func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprintf(conn, "%s%s\r\n\r\n", r.URL, strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
			conn.Close()
		},
		"no answer": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		server := httptest.NewServer(serve)
		client := testkit.NewSlackClient(testkit.SlackDestinations(t, fmt.Sprintf(
			`slack: [{name: hook, webhook_url: "%s/services/%s"}, {name: bot, api_url: "%[1]s", token: xoxb-%[2]s, channel: C1}]`, server.URL, secret)))
		for _, destination := range []string{"hook", "bot"} {
			if err := post(t, client, destination); err == nil || strings.Contains(fmt.Sprintf("%v %#v", err, err), secret) {
				t.Errorf("%s, %s: error = %v", name, destination, err)
			}
		}
		server.Close()
	}
}

func TestAWebhookURLIsCheckedAndReadAfresh(t *testing.T) {
	for url, want := range map[string]string{"hooks.slack.com/s3cr3t": "must be a URL", "http://hooks.slack.com/s3cr3t": "must use https"} {
		_, err := testkit.LoadConfig[slack.Destination](t, "{name: a, webhook_url: "+url+"}")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cr3t") {
			t.Errorf("%s: error = %v, want %q", url, err, want)
		}
	}

	in, dir := testkit.StartStandIn(t), t.TempDir()
	file := testkit.WriteFile(t, dir, "url", in.WebhookURL("old"))
	client := testkit.NewSlackClient(testkit.SlackDestinations(t, "slack: [{name: a, webhook_url_file: "+file+"}]"))
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	if err := post(t, client, "a"); !fault.IsTransient(err) {
		t.Errorf("without the file: %v", err)
	}
	testkit.WriteFile(t, dir, "url", "\ufeff"+in.WebhookURL("new")+"\r\n")
	if err := post(t, client, " A "); err != nil || testkit.LastMessage(t, in).To != "#new" {
		t.Errorf("error = %v; Slack has %v", err, in.Messages())
	}
}

func TestMetricsStartAtZeroAndCountEachAttempt(t *testing.T) {
	in, client := start(t) // its clock starts at 1773100800, and each call takes a second
	in.Fail("hook", standin.Fault{Error: "invalid_blocks", Times: 1})
	in.Fail("hook", standin.Fault{Error: "no_service", Times: 1})
	in.Fail("hook", standin.Fault{Status: 503, Times: 1})
	for range 3 {
		_ = post(t, client, "hook") // the metrics tell
	}
	const prefix = "snowgauge_slack_"
	want := testkit.Samples{}
	for destination, n := range map[string]float64{"bot": 0, "hook": 1} {
		label := `{destination="` + destination + `"`
		want[prefix+"deliveries_total"+label+"}"] = n
		want[prefix+"plain_text_fallbacks_total"+label+"}"] = n
		want[prefix+"failures_total"+label+`, reason="refused"}`] = n
		want[prefix+"failures_total"+label+`, reason="unavailable"}`] = n
		want[prefix+"failures_total"+label+`, reason="rate_limited"}`] = 0
		want[prefix+"failures_total"+label+`, reason="busy"}`] = 0
		want[prefix+"failing_since_timestamp_seconds"+label+"}"] = 0
		want[prefix+"last_failure_timestamp_seconds"+label+"}"] = n * 1773100802
		want[prefix+"last_success_timestamp_seconds"+label+"}"] = n * 1773100803
	}
	testkit.Scrape(t, client).Expect(t, "", want)
}

func TestCheckTriesTheSecretAndPostsNothing(t *testing.T) {
	in := testkit.StartStandIn(t)
	readOnly := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-OAuth-Scopes", "channels:read, chat:write.public")
		fmt.Fprint(w, `{"ok":true}`)
	}))
	defer readOnly.Close()
	destinations := testkit.SlackDestinations(t, testkit.SlackSection(in, "hook", "bot", "removed")+
		fmt.Sprintf("  - {name: stale, token: xoxb-old, channel: C1, api_url: %q}\n", in.APIURL())+
		fmt.Sprintf("  - {name: reader, token: xoxb-read, channel: C1, api_url: %q}\n", readOnly.URL))
	in.Fail("removed", standin.Fault{Error: "no_service"})
	for name, want := range map[string]struct {
		outcome fault.Outcome
		text    string
	}{
		"hook":    {fault.Passed, "exists"},
		"bot":     {fault.Passed, `"snowgauge" in "inbox"`},
		"removed": {fault.Failed, "no_service; the webhook is wrong or was removed"},
		"stale":   {fault.Failed, "invalid_auth; put the app's current bot token"},
		"reader":  {fault.Failed, "give the app the scope chat:write"},
	} {
		if outcome, text := destinations.Find(name).Check(t.Context()); outcome != want.outcome || !strings.Contains(text, want.text) {
			t.Errorf("%s: got %s %q, want %v", name, outcome, text, want)
		}
	}
	if messages := in.Messages(); len(messages) > 0 {
		t.Errorf("messages arrived: %v", messages)
	}
}
