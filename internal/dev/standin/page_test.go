package standin_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestAMailOpensWholeOnAPageThatDoesNotReload(t *testing.T) {
	in := start(t)
	call(t, http.MethodPost, in.WebhookURL("c"), `{"text": "first"}`)
	const body = `<a href="http://127.0.0.1:1/runbooks">Runbook</a>`
	testkit.NoError(t, send(in, true, standin.SMTPPassword, "Subject: Breach\nContent-Type: text/html\n\n"+body))
	_, inbox := call(t, http.MethodGet, in.URL(), "")
	testkit.ExpectPhrases(t, inbox, `href="/?mail=1"`, "<div inert><iframe sandbox")

	answer, err := http.Get(in.URL() + "/?mail=1")
	testkit.NoError(t, err)
	defer answer.Body.Close()
	if mail := string(testkit.Must(io.ReadAll(answer.Body))); strings.TrimSpace(mail) != body {
		t.Errorf("the mail is %q", mail)
	}
	testkit.ExpectPhrases(t, answer.Header.Get("Content-Security-Policy"), "sandbox allow-popups", "default-src 'none'")
	for _, number := range []string{"0", "2", "-1", "x"} {
		if _, text := call(t, http.MethodGet, in.URL()+"/?mail="+number, ""); !strings.Contains(text, "not found") {
			t.Errorf("mail %s is %q", number, text)
		}
	}
}

func TestAReplyToAChannelsIDIsShownUnderItsName(t *testing.T) {
	in := start(t)
	post := func(fields string) {
		request := testkit.Must(http.NewRequest(http.MethodPost, in.APIURL()+"chat.postMessage", strings.NewReader("{"+fields+"}")))
		request.Header.Set("Authorization", "Bearer "+standin.BotToken)
		answer, err := http.DefaultClient.Do(request)
		testkit.NoError(t, err)
		answer.Body.Close()
	}
	post(`"channel": "#t1-alerts", "text": "firing"`)
	post(fmt.Sprintf(`"channel": "CEAF3EC00", "text": "resolved", "thread_ts": %q, "reply_broadcast": true`, in.Messages()[0].ID))

	_, page := call(t, http.MethodGet, in.URL(), "")
	testkit.ExpectPhrases(t, page, "1 reply", "also sent to #t1-alerts")
	if strings.Contains(page, "CEAF3EC00") || strings.Count(page, "?channel=") != 1 {
		t.Errorf("the page has a second channel:\n%s", page)
	}
}
