package notify_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/notify"
	"github.com/snowgauge/snowgauge/internal/notify/mail"
)

func TestOneAlertReachesSlackAndMailAndOutsideTextStaysText(t *testing.T) {
	const hostile, runbook = testkit.Hostile + " <img src=x>", "https://example.com/runbook"
	noon := testkit.At("2026-03-10 12:00")
	alert := &notify.Message{
		ID: "abc", Date: noon, Title: "title " + hostile,
		Head: []notify.Block{notify.Text{Lead: "summary " + hostile, Body: "description " + hostile}},
		Items: [][]notify.Block{{
			notify.Divider{},
			notify.Line{{{Text: notify.Bar(8.5, 10), IsCode: true}}, {{Text: "bold " + hostile, IsBold: true}}},
			notify.Top("Top warehouses", []cost.Use{{Name: "<ETL>", Credits: 8}}),
			notify.ReadAt(cost.Account{Now: noon, ReadAt: noon}),
			notify.Code("bulletin " + hostile),
			notify.Fields{{{Text: "field " + hostile}}},
		}},
		LeftOut: func(shown int) notify.Block { return notify.Line{{{Text: fmt.Sprint(8-shown, " left out")}}} },
		Tail: []notify.Block{
			notify.Note{notify.Link("javascript:alert(1)", "Source"), notify.Link(runbook, "<Runbook>")},
			notify.Aside("label " + hostile),
		},
	}
	in := testkit.StartStandIn(t)
	chat := testkit.NewSlackClient(testkit.SlackDestinations(t, testkit.SlackSection(in, "hook")))
	server := testkit.MustLoadConfig[mail.Config](t, fmt.Sprintf("{address: %q, from: a@example.com, username: u, password: %s, ca_file: %q}",
		in.SMTPAddress(), standin.SMTPPassword, testkit.WriteFile(t, t.TempDir(), "ca.pem", string(in.SMTPCertificate()))))
	for _, notifier := range []notify.Notifier{chat.To("hook"), server.To([]mail.Address{"team@example.com"})} {
		if err := notifier(t.Context(), alert); err != nil {
			t.Fatal(err)
		}
	}

	posted, mailed := in.Messages()[0], in.Messages()[1]
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace
	var raw, escaped []string
	for _, phrase := range []string{
		"summary " + hostile, "description " + hostile, "████████░░ 85%", "bold " + hostile, "credits: <ETL> 8.00",
		"2026-03-10 12:00 UTC", "bulletin " + hostile, "field " + hostile, "7 left out", "<Runbook>", "label " + hostile,
	} {
		raw, escaped = append(raw, phrase), append(escaped, escape(phrase))
	}
	testkit.WantText(t, posted, escaped...)
	testkit.WantText(t, mailed, raw...)
	testkit.ExpectPhrases(t, mailed.Text, alert.Title, "<Runbook>: "+runbook)
	testkit.ExpectPhrases(t, mailed.HTML, append(escaped, escape(alert.Title))...)
	if posted.Mentions() != nil || !slices.Equal(posted.Links(), []string{runbook}) {
		t.Errorf("live in Slack are %q and %q", posted.Mentions(), posted.Links())
	}
	live := regexp.MustCompile(`<(a |img|http|@|!c)[^>]*>`).FindAllString(mailed.HTML, -1)
	if !slices.Equal(live, []string{`<a href="` + runbook + `">`}) {
		t.Errorf("live in the mail are %q", live)
	}
}
