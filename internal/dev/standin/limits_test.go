package standin_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
)

func times(n int, item string) string { return strings.TrimSuffix(strings.Repeat(item+",", n), ",") }

// text and items make a payload whose %s is n letters, or n items.
func text(payload string) func(int) string {
	return func(n int) string { return fmt.Sprintf(payload, strings.Repeat("x", n)) }
}

func items(payload, item string) func(int) string {
	return func(n int) string { return fmt.Sprintf(payload, times(n, item)) }
}

const (
	word   = `{"type":"plain_text","text":"w"}`
	button = `{"type":"button","text":` + word + `}`
	raw    = `{"type":"raw_text","text":"w"}`
	rule   = `{"type":"divider"}`
)

// wantAnswer posts the members of a JSON object both ways. "" means that they are accepted.
func wantAnswer(t *testing.T, in *standin.Server, members, word string) (apiReply string) {
	t.Helper()
	wantStatus, wantReply, wantAPI := http.StatusBadRequest, word, `"error":"`+word+`"`
	if word == "" {
		wantStatus, wantReply, wantAPI = http.StatusOK, "ok", `"ok":true`
	}
	if status, reply := call(t, http.MethodPost, in.WebhookURL("c"), "{"+members+"}"); status != wantStatus || reply != wantReply {
		t.Errorf("the webhook answered %d %q, want %d %q", status, reply, wantStatus, wantReply)
	}
	response, apiReply := callAPI(t, in, standin.PostMessage, standin.BotToken, `{"channel":"c",`+members+`}`)
	if response.StatusCode != http.StatusOK || !strings.Contains(apiReply, wantAPI) {
		t.Errorf("the API answered %d %s, want 200 with %s", response.StatusCode, apiReply, wantAPI)
	}
	return apiReply
}

func TestEachLimitAdmitsItsValueAndRefusesOneMore(t *testing.T) {
	block := func(json string) string { return `"blocks":[` + json + `]` }
	for name, c := range map[string]struct {
		payload func(int) string
		limit   int
		word    string
	}{
		"blocks":           {items(block(`%s`), rule), 50, "invalid_blocks"},
		"section text":     {text(block(`{"type":"section","text":{"type":"mrkdwn","text":"%s"}}`)), 3000, "invalid_blocks"},
		"context text":     {text(block(`{"type":"context","elements":[{"type":"mrkdwn","text":"%s"}]}`)), 3000, "invalid_blocks"},
		"fields":           {items(block(`{"type":"section","fields":[%s]}`), word), 10, "invalid_blocks"},
		"field":            {text(block(`{"type":"section","fields":[{"type":"mrkdwn","text":"%s"}]}`)), 2000, "invalid_blocks"},
		"header":           {text(block(`{"type":"header","text":{"type":"plain_text","text":"%s"}}`)), 150, "invalid_blocks"},
		"context elements": {items(block(`{"type":"context","elements":[%s]}`), word), 10, "invalid_blocks"},
		"actions":          {items(block(`{"type":"actions","elements":[%s]}`), button), 25, "invalid_blocks"},
		"button text":      {text(block(`{"type":"actions","elements":[{"type":"button","text":{"type":"plain_text","text":"%s"}}]}`)), 75, "invalid_blocks"},
		"button url":       {text(block(`{"type":"actions","elements":[{"type":"button","text":` + word + `,"url":"%s"}]}`)), 3000, "invalid_blocks"},
		"button value":     {text(block(`{"type":"actions","elements":[{"type":"button","text":` + word + `,"value":"%s"}]}`)), 2000, "invalid_blocks"},
		"block id":         {text(block(`{"type":"divider","block_id":"%s"}`)), 255, "invalid_blocks"},
		"equal block ids":  {items(block(`%s`), `{"type":"divider","block_id":"a"}`), 1, "invalid_blocks"},
		"markdown":         {text(block(`{"type":"markdown","text":"%s"}`)), 12000, "invalid_blocks"},
		"rows":             {items(block(`{"type":"table","rows":[%s]}`), `[`+raw+`]`), 100, "invalid_blocks"},
		"columns":          {items(block(`{"type":"table","rows":[[%s]]}`), raw), 20, "invalid_blocks"},
		"tables":           {items(block(`%s`), `{"type":"table","rows":[[`+raw+`]]}`), 1, "invalid_blocks"},
		"table text":       {text(block(`{"type":"table","rows":[[` + raw + `,{"type":"raw_text","text":"%s"}]]}`)), 9999, "invalid_blocks"},
		"attachments":      {items(`"attachments":[%s]`, `{"text":"w"}`), 100, "too_many_attachments"},
		"attached blocks":  {items(`"attachments":[{"blocks":[%s]}]`, rule), 20, "invalid_attachments"},
		"all text":         {items(block(`%s`), text(`{"type":"section","text":{"type":"mrkdwn","text":"%s"}}`)(1134)), 10, "msg_blocks_too_long"},
		// Each block is 10 elements of 32 bytes, 9 commas, 32 bytes around them and a comma: 362 bytes.
		"all JSON":         {items(block(`%s`), `{"type":"context","elements":[`+times(10, word)+`]}`), 36, "msg_blocks_too_long"},
		"cells of a table": {items(block(`{"type":"table","rows":[%s]}`), `[`+times(20, `{"type":"raw_text","text":"東京都の区です。"}`)+`]`), 62, "invalid_blocks"},
	} {
		t.Run(name, func(t *testing.T) {
			in := start(t)
			wantAnswer(t, in, c.payload(c.limit), "")
			wantAnswer(t, in, c.payload(c.limit+1), c.word)
			if got := len(in.Messages()); got != 2 {
				t.Errorf("%d messages were kept, want the 2 that were accepted", got)
			}
		})
	}
}

func TestAnInvalidBlockIsRefusedAndPointedAt(t *testing.T) {
	in := start(t)
	for block, pointer := range map[string]string{
		`{"type":"section"}`: "/blocks/1",
		`{"type":"section","text":{"type":"mrkdwn","text":""}}`:                             "/blocks/1/text/text",
		`{"type":"section","text":{"type":"mrkdwn","text":"w","emoji":false}}`:              "/blocks/1/text",
		`{"type":"section","text":"w"}`:                                                     "/blocks/1/text/type",
		`{"type":"header","text":{"type":"mrkdwn","text":"w"}}`:                             "/blocks/1/text/type",
		`{"type":"context","elements":[]}`:                                                  "/blocks/1/elements",
		`{"type":"actions","elements":[{"type":"button","text":` + word + `,"style":"x"}]}`: "/blocks/1/elements/0/style",
		`{"type":"table","rows":[[{"type":"raw_text","text":""}]]}`:                         "/blocks/1/rows/0/0/text",
		`{"type":"table","rows":[[` + word + `]]}`:                                          "/blocks/1/rows/0/0/type",
		`{"type":"table","rows":[[` + raw + `]],"column_settings":[{"align":""}]}`:          "/blocks/1/column_settings/0/align",
		`{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[]}]}`:      "/blocks/1/elements/0/elements",
		`{"type":"marquee"}`: "/blocks/1/type",
	} {
		if reply := wantAnswer(t, in, `"blocks":[`+rule+`,`+block+`]`, "invalid_blocks"); !strings.Contains(reply, "[json-pointer:"+pointer+"]") {
			t.Errorf("%s: the reply does not point at %s: %s", block, pointer, reply)
		}
	}
	wantAnswer(t, in, `"text":""`, "no_text")
	wantAnswer(t, in, `"attachments":[{"color":"good"}]`, "missing_text_or_fallback_or_attachments")
	wantAnswer(t, in, `"blocks":"[]"`, "invalid_blocks_format")
	for _, body := range []string{`text=form`, `null`, text(`{"text":"%s"}`)(1 << 20)} {
		if status, reply := call(t, http.MethodPost, in.WebhookURL("c"), body); status != http.StatusBadRequest || reply != "invalid_payload" {
			t.Errorf("%.20s got %d %q", body, status, reply)
		}
	}
	if messages := in.Messages(); len(messages) > 0 {
		t.Errorf("refused messages were kept: %v", messages)
	}
}

func TestAMessagesOwnTextIsCut(t *testing.T) {
	in := start(t)
	wantAnswer(t, in, text(`"text":"%s"`)(40001), "")
	if got := len(in.Messages()[0].Text); got != 40000 {
		t.Errorf("%d characters were kept", got)
	}
}
