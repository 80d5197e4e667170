package fault_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/snowgauge/snowgauge/internal/fault"
)

func TestAJoinedErrorTellsBothAndIsRetriedIfEitherIs(t *testing.T) {
	busy := fault.In("mail", &fault.Error{Class: fault.Transient, Message: "ann@example.com is busy", Redacted: "busy"})
	archived := fault.In("Slack", &fault.Error{Class: fault.Permanent, Message: "archived.", Hint: "unarchive it"})
	for _, c := range []struct {
		err  error
		want string
	}{
		{fault.Join(busy, archived), "true | mail: ann@example.com is busy. Slack: archived. Fix: unarchive it | mail: busy. Slack: archived. Fix: unarchive it"},
		{fault.Join(archived, busy), "true | Slack: archived. Fix: unarchive it. mail: ann@example.com is busy | Slack: archived. Fix: unarchive it. mail: busy"},
		{fault.Join(nil, archived), "false | Slack: archived. Fix: unarchive it | Slack: archived. Fix: unarchive it"},
		{fault.In("query", errors.New("two\nlines\x1b")), "false | query: two lines | query: two lines"},
	} {
		if got := fmt.Sprint(fault.IsTransient(c.err), " | ", c.err, " | ", fault.Redact(c.err)); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
	if err := fault.Join(fault.In("mail", nil), nil); err != nil {
		t.Errorf("no error became %v", err)
	}
}

func TestASecretIsRemovedInEverySpelling(t *testing.T) {
	got := fault.WithoutSecrets(`sent a"b c, ?p=a%22b+c, {"p":"a\"b c"} and xoxb-1`, `a"b c`, "", "xoxb-1")
	if want := `sent <secret>, ?p=<secret>, {"p":"<secret>"} and <secret>`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
