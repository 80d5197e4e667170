package receiver_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/receiver"
)

func TestRequireToken(t *testing.T) {
	const local, remote = "127.0.0.1:1", "192.0.2.1:1"
	for _, c := range []struct {
		config, from, header string
		want                 int
	}{
		{"", local, "", 204},
		{"", "[::1]:1", "", 204},
		{"", "[::ffff:127.0.0.1]:1", "", 204},
		{"", remote, "", 403},
		{"", "127.0.0.6:1", "", 403},
		{"", local, "Origin: https://example.com", 403},
		{"", local, "X-Forwarded-For: 192.0.2.1", 403},
		{"webhook_token: s3cret", remote, "Authorization: bearer s3cret", 204},
		{"webhook_token: s3cret", local, "", 401},
		{"webhook_token: s3cret", remote, "Authorization: Bearer s3cre", 401},
	} {
		request, reply := httptest.NewRequest(http.MethodPost, "/", nil), httptest.NewRecorder()
		request.RemoteAddr = c.from
		if name, value, found := strings.Cut(c.header, ": "); found {
			request.Header.Set(name, value)
		}
		token := testkit.MustLoadConfig[receiver.Config](t, c.config).WebhookToken
		receiver.RequireToken(token, "the.setting", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusNoContent)
		})).ServeHTTP(reply, request)
		if body := reply.Body.String(); reply.Code != c.want || (c.want > 400 && !strings.Contains(body, "the.setting")) || strings.Contains(body, "s3cret") {
			t.Errorf("%+v: got %d %q", c, reply.Code, body)
		}
	}
}
