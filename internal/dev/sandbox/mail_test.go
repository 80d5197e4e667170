package sandbox_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
)

func TestSendingMail(t *testing.T) {
	t.Parallel()
	a, cfg := startWithReader(t, sandbox.Options{})
	a.Run(`CREATE USER ops EMAIL = 'ops@example.com'; CREATE USER unlisted EMAIL = 'unlisted@example.com';
		CREATE NOTIFICATION INTEGRATION mail TYPE = EMAIL ENABLED = TRUE
			ALLOWED_RECIPIENTS = ('reader@example.com', 'ops@example.com', 'nobody@example.com')`)
	s := login(t, cfg)
	send := func(code int, to, subject, body string) {
		t.Helper()
		wantCode(t, "mail to "+to, s.exec(`CALL SYSTEM$SEND_EMAIL(?, ?, ?, ?, 'text/html')`, "mail", to, subject, body), code)
	}
	send(2003, "ops@example.com", "s", "b")
	s.wantCode(t, 2003, `DESCRIBE NOTIFICATION INTEGRATION mail`)
	a.Run(`GRANT USAGE ON INTEGRATION mail TO reader`)
	s.wantRows(t, "ENABLED|Boolean|true|true;ALLOWED_RECIPIENTS|List|reader@example.com,ops@example.com,nobody@example.com|[]", `DESC INTEGRATION "MAIL"`)

	longest := strings.Repeat("é", 128_000)
	send(0, "READER@example.com, ops@example.com", `it's \ ?`, longest)
	s.wantRows(t, "true", `CALL SYSTEM$SEND_EMAIL('MAIL', 'ops@example.com', 's', 'b' || 1)`)
	const refused = 100357
	send(refused, "ops@example.com", "s", longest+"x")
	send(refused, "ops@example.com", "s", "")
	send(refused, "ops@example.com", "", "b")
	send(refused, "ops@example.com,unlisted@example.com", "s", "b")
	send(refused, "nobody@example.com", "s", "b")
	send(refused, "ops@example.com;reader@example.com", "s", "b")
	a.Run(`ALTER NOTIFICATION INTEGRATION mail SET ENABLED = FALSE`)
	send(refused, "ops@example.com", "s", "b")

	want := []sandbox.Mail{
		{Integration: "MAIL", To: []string{"READER@example.com", "ops@example.com"}, Subject: `it's \ ?`, Body: longest, ContentType: "text/html"},
		{Integration: "MAIL", To: []string{"ops@example.com"}, Subject: "s", Body: "b1", ContentType: "text/plain"},
	}
	if diff := cmp.Diff(want, a.Mails()); diff != "" {
		t.Error(diff)
	}
}
