package standin_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/slack-go/slack"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
)

type answer struct {
	StatusCode int
	Header     http.Header
}

func callAPI(t *testing.T, in *standin.Server, method, token, body string) (answer, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, in.APIURL()+method, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return answer{response.StatusCode, response.Header}, string(content)
}

func TestAnAttachmentIsKeptAsItWasSent(t *testing.T) {
	in := start(t)
	wantAnswer(t, in, `"attachments": [{"title": "T", "text": "*a* &lt; b", "fallback": "F", "color": "danger"}]`, "")
	for _, m := range in.Messages() {
		if got := fmt.Sprint([]string{m.To, m.Title, m.Text, m.Fallback, m.Color}); got != "[#c T *a* &lt; b F danger]" {
			t.Errorf("got %s", got)
		}
	}
}

func TestALibraryClientPostsEditsAndReplies(t *testing.T) {
	in := start(t)
	client := slack.New(standin.BotToken, slack.OptionAPIURL(in.APIURL()))
	say := func(text string) slack.MsgOption { return slack.MsgOptionText(text, false) }
	heading := slack.MsgOptionBlocks(slack.NewHeaderBlock(slack.NewTextBlockObject(slack.PlainTextType, "heading", false, false)))
	channel, ts, err := client.PostMessage("#ops", say("notice"), heading, slack.MsgOptionAttachments(slack.Attachment{Text: "attached"}))
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := client.PostMessage(channel, say("reply"), slack.MsgOptionTS(ts), slack.MsgOptionBroadcast()); err != nil {
		t.Fatal(err)
	}
	edit := func(channel, wantError, wantShown string, options ...slack.MsgOption) {
		t.Helper()
		if _, _, _, err := client.UpdateMessage(channel, ts, options...); fmt.Sprint(err) != wantError {
			t.Errorf("error = %v, want %s", err, wantError)
		}
		shown := ""
		for _, thread := range in.Threads("ops") {
			shown += fmt.Sprintf("%s/%s/%s %t", thread.Title, thread.Text, thread.Replies[0].Text, thread.Replies[0].IsBroadcast)
		}
		if shown != wantShown {
			t.Errorf("the channel shows %q, want %q", shown, wantShown)
		}
	}
	edit("#ops", "channel_not_found", "heading/attached/reply true", say("by name"))
	edit(channel, "msg_too_long", "heading/attached/reply true", say(strings.Repeat("x", 4001)))
	edit(channel, "<nil>", "/new\nattached/reply true", say("new"))
	edit(channel, "<nil>", "/bare/reply true", say("bare"), slack.MsgOptionAttachments([]slack.Attachment{}...))
	in.Delete(ts)
	edit(channel, "message_not_found", "", say("too late"))
}

func TestTheAPIFailsWithStatus200(t *testing.T) {
	in := start(t)
	for _, c := range [][4]string{
		{standin.PostMessage, "", `{"channel":"c","text":"w","token":"` + standin.BotToken + `"}`, `"error":"not_authed"`},
		{standin.PostMessage, "xoxb-other", `{"channel":"c","text":"w"}`, `"error":"invalid_auth"`},
		{standin.PostMessage, standin.BotToken, `{"text":"w"}`, `"error":"channel_not_found"`},
		{"chat.shout", standin.BotToken, `{}`, `"error":"unknown_method"`},
		{"auth.test", standin.BotToken, `{}`, `"warning":"missing_charset"`},
	} {
		if response, reply := callAPI(t, in, c[0], c[1], c[2]); response.StatusCode != http.StatusOK || !strings.Contains(reply, c[3]) {
			t.Errorf("%v got %d %s", c, response.StatusCode, reply)
		}
	}
}

func TestAWebhooksErrorsHaveTheirStatus(t *testing.T) {
	in := start(t)
	for word, want := range map[string]int{
		"user_not_found": 400, "action_prohibited": 403, "invalid_token": 403, "channel_not_found": 404,
		"no_service": 404, "no_team": 404, "channel_is_archived": 410, "rollup_error": 500,
	} {
		in.Fail("c", standin.Fault{Error: word, Times: 1})
		if status, reply := call(t, http.MethodPost, in.WebhookURL("c"), `{"text":"w"}`); status != want || reply != word {
			t.Errorf("got %d %s, want %d %s", status, reply, want, word)
		}
	}
	wantAnswer(t, in, `"text":"w"`, "")
}

func TestABurstEndsInA429ForItsChannelAlone(t *testing.T) {
	in := start(t)
	in.SetBurst(2)
	client := slack.New(standin.BotToken, slack.OptionAPIURL(in.APIURL()))
	untilLimited := func(send func() error) (accepted int) {
		t.Helper()
		for ; accepted < 1000; accepted++ {
			if limited, ok := errors.AsType[*slack.RateLimitedError](send()); ok && limited.RetryAfter >= time.Second {
				return accepted
			}
		}
		t.Fatal("there was no 429")
		return accepted
	}
	var id, ts string
	for _, channel := range []string{"one", "two"} {
		if accepted := untilLimited(func() error {
			newID, newTS, err := client.PostMessage(channel, slack.MsgOptionText("w", false))
			if err == nil {
				id, ts = newID, newTS
			}
			return err
		}); accepted < 2 {
			t.Errorf("%s took %d messages", channel, accepted)
		}
	}
	if accepted := untilLimited(func() error {
		_, _, _, err := client.UpdateMessage(id, ts, slack.MsgOptionText("w", false))
		return err
	}); accepted < 50 {
		t.Errorf("%d edits were taken", accepted)
	}
}

func TestWhatSlackMakesLive(t *testing.T) {
	const text = `"<!channel> @here http://bare.test <http://x.test|y>"`
	explicit, all := []string{"@channel", "http://x.test"}, []string{"@channel", "@here", "http://bare.test", "http://x.test"}
	for members, want := range map[string][]string{
		`"text":` + text:                                                                                                           {"@channel", "http://bare.test", "http://x.test"},
		`"text":` + text + `,"parse":"none"`:                                                                                       explicit,
		`"text":` + text + `,"link_names":true`:                                                                                    all,
		`"blocks":[` + rule + `],"parse":"none","text":` + text:                                                                    explicit,
		`"blocks":[{"type":"section","text":{"type":"mrkdwn","text":` + text + `}}]`:                                               all,
		`"blocks":[{"type":"section","text":{"type":"mrkdwn","verbatim":true,"text":` + text + `}}]`:                               explicit,
		`"blocks":[{"type":"section","text":{"type":"plain_text","text":` + text + `}}]`:                                           nil,
		`"blocks":[{"type":"rich_text","elements":[{"type":"rich_text_quote","elements":[{"type":"text","text":` + text + `}]}]}]`: nil,
	} {
		in := start(t)
		wantAnswer(t, in, members, "")
		if m := in.Messages()[0]; !slices.Equal(append(m.Mentions(), m.Links()...), want) {
			t.Errorf("%s: live are %v and %v, want %v", members, m.Mentions(), m.Links(), want)
		}
	}
}

func TestBlocksOnThePageAndInATerminal(t *testing.T) {
	in := start(t)
	wantAnswer(t, in, `"blocks":[
		{"type":"header","text":{"type":"plain_text","text":"a <b>"}},
		{"type":"section","text":{"type":"mrkdwn","text":"*bold* 2*3*4 <!date^1781524800^{date_short}|then>"}},
		{"type":"rich_text","elements":[{"type":"rich_text_preformatted","elements":[{"type":"text","text":"*log*"}]}]},
		{"type":"table","column_settings":[{},{"align":"right"}],"rows":[
			[{"type":"raw_text","text":"name"},{"type":"raw_text","text":"n"}],[`+raw+`,{"type":"raw_text","text":"12"}]]}]`, "")
	day := time.Unix(1781524800, 0).Format("Jan 2, 2006")

	_, page := call(t, http.MethodGet, in.URL()+"/?channel=%23c", "")
	for _, want := range []string{
		`<div class="header"><p>a &lt;b&gt;</p>`, `<p><b>bold</b> 2*3*4 ` + day + `</p>`, `<div class="code"><p>*log*</p>`, `<td class="right">12</td>`,
	} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %s:\n%s", want, page)
		}
	}
	if got, want := in.Messages()[0].String(), "\n  | a <b>\n  | bold 2*3*4 "+day+"\n  | *log*\n  | name  n\n  | w     12\n"; !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want it to end in %q", got, want)
	}
}
