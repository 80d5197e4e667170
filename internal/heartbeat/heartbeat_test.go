package heartbeat_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/heartbeat"
	"github.com/snowgauge/snowgauge/internal/job"
	"github.com/snowgauge/snowgauge/internal/notify"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

const (
	missing = " Alerts are not getting through"
	back    = " Alerts are getting through again"
)

// inbox keeps the time and title of each message.
type inbox struct {
	mu       sync.Mutex
	isBroken bool
	messages []string
}

func (in *inbox) send(_ context.Context, m *notify.Message) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.isBroken {
		return errors.New("it is down")
	}
	in.messages = append(in.messages, m.Date.Format("15:04")+" "+m.Title)
	return nil
}

type rig struct {
	*testkit.Rig
	watch       *heartbeat.Watch
	slack, mail inbox
}

func at(clock string) time.Time { return testkit.At("2026-03-10 " + clock) }

func newRig(t *testing.T) *rig {
	r := &rig{Rig: testkit.NewRig(t, testkit.NewClock(at("08:00")))}
	r.start()
	return r
}

func (r *rig) start() {
	r.watch = testkit.Must(heartbeat.Open(r.T.Context(), r.DB.DB, r.Clock))
	jobs := r.watch.Jobs([]notify.Medium{{Name: "slack", Send: r.slack.send}, {Name: "mail", Send: r.mail.send}}, "")
	runner := r.NewRunner("", &snowflake.Config{})
	r.Go(func(ctx context.Context) { runner.Run(ctx, func() []job.Job { return jobs }) })
	r.Clock.AwaitSleepers(1)
}

func (r *rig) runUntil(clock string) { r.Clock.RunUntil(at(clock), 1) }

func (r *rig) post(token config.Secret, bearer string) int {
	request, reply := httptest.NewRequest(http.MethodPost, heartbeat.Path, strings.NewReader("{}")), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+bearer)
	r.watch.Handler(token).ServeHTTP(reply, request)
	return reply.Code
}

func (r *rig) beatAt(clock string) {
	r.runUntil(clock)
	r.post(config.Secret{}, "")
}

func (r *rig) gauge() float64 {
	return testkit.Scrape(r.T, r.watch.Gauge())["snowgauge_heartbeat_last_received_timestamp_seconds"]
}

func TestAMissingHeartbeatIsToldRemindedOfAndToldWhenBack(t *testing.T) {
	r := newRig(t)
	r.beatAt("08:00:30")
	r.beatAt("08:05:20") // late, but in time
	r.runUntil("20:30")
	r.Expect("status", r.watch.Status(), heartbeat.Status{LastReceived: at("08:05:20"), IsMissing: true})
	r.beatAt("20:30:10")
	r.runUntil("20:40")
	want := []string{"08:11" + missing, "20:11" + missing, "20:31" + back, "20:36" + missing}
	r.Expect("Slack and mail", [][]string{r.slack.messages, r.mail.messages}, [][]string{want, want})
}

func TestAHeartbeatThatNeverCameIsNotMissed(t *testing.T) {
	r := newRig(t)
	r.runUntil("09:00")
	r.Expect("messages, gauge and status", []any{len(r.slack.messages), r.gauge(), r.watch.Status()}, []any{0, 0.0, heartbeat.Status{}})
}

func TestDowntimeGivesNoFalseAlarmAndARestartNoRepeat(t *testing.T) {
	r := newRig(t)
	r.beatAt("08:00:30")
	r.runUntil("08:02")
	r.Crash()
	r.Clock.Set(at("10:00"))
	r.start()
	r.Expect("the gauge", r.gauge(), float64(at("08:00:30").Unix()))
	r.beatAt("10:03:30")

	r.Clock.Set(at("12:00")) // the machine was paused
	r.runUntil("12:04")
	r.Expect("messages", r.slack.messages, []string(nil))

	r.runUntil("12:10")
	r.Crash()
	r.start()
	r.runUntil("13:00")
	r.Crash()
	r.start()
	r.beatAt("13:01:30")
	r.runUntil("13:03")
	r.Expect("messages", r.slack.messages, []string{"12:05" + missing, "13:02" + back})
}

func TestABrokenMediumIsTriedAgainAlone(t *testing.T) {
	r := newRig(t)
	r.slack.isBroken = true
	r.beatAt("08:00:30")
	r.runUntil("08:20")
	r.slack.isBroken = false
	r.runUntil("08:30")
	r.Expect("Slack and mail", [][]string{r.slack.messages, r.mail.messages}, [][]string{{"08:21" + missing}, {"08:06" + missing}})
	r.ExpectLogged("it is down", 1)
}

func TestATokenIsAskedForOnlyIfAlertmanagerCanBeGivenIt(t *testing.T) {
	r := newRig(t)
	type settings struct {
		Token config.Secret `yaml:"token"`
	}
	token := testkit.MustLoadConfig[settings](t, "token_file: "+testkit.WriteFile(t, t.TempDir(), "token", "right")).Token
	r.Expect("a wrong token", []any{r.post(token, "wrong"), r.gauge()}, []any{http.StatusUnauthorized, 0.0})
	r.Expect("the right one", []any{r.post(token, "right"), r.gauge()}, []any{http.StatusOK, float64(at("08:00").Unix())})
	r.Expect("one that is in no file", r.post(testkit.MustLoadConfig[settings](t, "token: right").Token, ""), http.StatusOK)
	r.Expect("none, from another machine", r.post(config.Secret{}, ""), http.StatusOK)
}
