package slack

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	kit "github.com/slack-go/slack"
)

const (
	requestTimeout = 15 * time.Second
	maxReplyBytes  = 1 << 20
	maxRetryAfter  = time.Hour
)

// errorWord is what Slack's errors look like. Any other reply might quote the secret URL, and is never repeated.
var errorWord = regexp.MustCompile(`^[a-z_]{1,60}$`)

// request is the body of a post or an edit. slack-go's own client would lose a
// webhook's error, and put its URL into the error's text.
type request struct {
	Channel   string      `json:"channel,omitempty"`
	TS        string      `json:"ts,omitempty"`
	ThreadTS  string      `json:"thread_ts,omitempty"`
	Broadcast bool        `json:"reply_broadcast,omitempty"`
	Text      Markup      `json:"text"`
	Blocks    []kit.Block `json:"blocks,omitzero"`
	// Parse is always "none", or else a bare URL or @here in Text could become live.
	Parse string `json:"parse"`
	// These are always false: Slack would fetch each link.
	UnfurlLinks bool `json:"unfurl_links"`
	UnfurlMedia bool `json:"unfurl_media"`
}

// reply is Slack's answer. A webhook's bare word is put into the same form.
type reply struct {
	OK                             bool
	Error, Channel, TS, Team, User string

	header http.Header
}

func newHTTPClient() *http.Client {
	return &http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// call makes one request: to a method of the Web API, or to the destination's webhook.
func (c *Client) call(ctx context.Context, d *Destination, method string, body any) (reply, *Error) {
	fail := func(reason Reason, cause string) (reply, *Error) {
		return reply{}, &Error{Destination: string(d.Name), Reason: reason, cause: cause}
	}
	address, token, err := d.credentials(method)
	if err != nil {
		return fail(Unavailable, err.Error()) // the file may be in the middle of a rotation
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(encode(body)))
	if err != nil {
		return fail(Refused, "its address is not a URL")
	}
	req.Header.Set("Content-Type", "application/json; charset=utf-8")
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := c.http.Do(req)
	if err != nil {
		return fail(Unavailable, "no answer: "+withoutSecrets(err, address, token))
	}
	defer response.Body.Close()

	answer := readReply(response, d.IsBot())
	if answer.OK {
		return answer, nil
	}
	failure := &Error{Destination: string(d.Name), Reason: reasonFor(response.StatusCode, answer.Error), word: answer.Error}
	if failure.cause = "Slack answered " + answer.Error; answer.Error == "" {
		failure.cause = fmt.Sprintf("the answer, with HTTP status %d, is not Slack's ok", response.StatusCode)
	}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); err == nil {
		failure.RetryAfter = min(time.Duration(seconds)*time.Second, maxRetryAfter)
	} else if failure.Reason == RateLimited {
		failure.RetryAfter = pace
	}
	return answer, failure
}

func readReply(response *http.Response, isAPI bool) reply {
	answer := reply{header: response.Header}
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes)) // one that is cut short is not ok
	if word := string(bytes.TrimSpace(body)); word == "ok" {
		answer.OK = !isAPI
	} else if json.Unmarshal(body, &answer) != nil {
		answer.OK, answer.Error = false, word
	}
	answer.OK = answer.OK && response.StatusCode == http.StatusOK
	if !errorWord.MatchString(answer.Error) {
		answer.Error = ""
	}
	return answer
}

// withoutSecrets words a transport error, which names the URL and may quote what a broken server echoed.
func withoutSecrets(err error, address *url.URL, token string) string {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	text := err.Error()
	for _, secret := range []string{token, address.EscapedPath(), address.RawQuery} {
		if len(secret) > 1 {
			text = strings.ReplaceAll(text, secret, "<secret>")
		}
	}
	return text
}
