package nifi_test

import (
	"fmt"
	"net/netip"
	"testing"
	"time"
)

const attemptsMetric = "snowgauge_nifi_refused_attempts"

func TestARunOfRefusalsNamesItsSenderAndCause(t *testing.T) {
	t.Parallel()
	const elsewhere = "nifi: {allowed_networks: [10.1.0.0/16]}"
	post := func(body string, headers ...string) func(*rig) { return func(r *rig) { r.post(body, headers...) } }
	transmit := func(raw bool, content string) func(*rig) { return func(r *rig) { _ = r.transmit(raw, content) } }
	for name, c := range map[string]struct {
		config  string
		attempt func(*rig)
		want    string
	}{
		"denied over RAW":     {elsewhere, transmit(true, "[]"), "site-to-site 127.0.0.1 denied"},
		"denied over HTTP":    {elsewhere, transmit(false, "[]"), "site-to-site 127.0.0.1 denied"},
		"post through proxy":  {"", post("[]", "X-Forwarded-For", "10.1.0.1"), "post 127.0.0.1 denied"},
		"wrong token":         {"nifi: {token: right}", post("[]", "Authorization", "Bearer wrong"), "post 127.0.0.1 token"},
		"malformed post":      {"", post(`{"hello":1}`), "post 127.0.0.1 malformed"},
		"malformed over RAW":  {"", transmit(true, `[{"hello":1}]`), "site-to-site 127.0.0.1 malformed"},
		"malformed over HTTP": {"", transmit(false, `[{"hello":1}]`), "site-to-site 127.0.0.1 malformed"},
		"CSV":                 {"", transmit(true, "a,b\n1,2"), "site-to-site 127.0.0.1 format"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, usualTeams+c.config)
			start := float64(r.Clock.Now().Unix())
			for i := range 3 {
				c.attempt(r)
				for metric, want := range map[string]float64{
					attemptsMetric: float64(i + 1),
					"snowgauge_nifi_first_refusal_timestamp_seconds": start,
					"snowgauge_nifi_last_refusal_timestamp_seconds":  start + float64(300*i),
				} {
					same(t, metric, r.sum(metric, "via", "sender", "cause"), sums{c.want: want})
				}
				r.Clock.Advance(5 * time.Minute)
			}
		})
	}
}

func TestARunOfRefusalsEndsSoonOnlyIfItsSenderGetsThrough(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams+"nifi: {token: right}")
	r.post("[]")
	r.must(r.transmit(true, "[]")) // another way in says nothing of the token
	r.Clock.Advance(2 * time.Hour)
	r.post("[]")
	r.post("[]", "Authorization", "Bearer right")
	r.Clock.Advance(15 * time.Minute)
	same(t, "while another flow of that node may still be refused", r.sum(attemptsMetric), sums{"": 2})
	r.Clock.Advance(time.Second)
	same(t, "once mended", r.sum(attemptsMetric), nil)

	r.post("[]")
	r.Clock.Advance(2*time.Hour + time.Second)
	same(t, "long after a stray request", r.sum(attemptsMetric), nil)
}

func TestRunsOfRefusalsAreCapped(t *testing.T) {
	t.Parallel()
	r := newRig(t, usualTeams)
	for i := range 60 {
		r.Refused(netip.MustParseAddr(fmt.Sprint("192.0.2.", i)), "denied")
	}
	got := r.sum(attemptsMetric, "sender")
	same(t, "series, and the attempts of the rest", []float64{float64(len(got)), got["other"]}, []float64{51, 10})
}
