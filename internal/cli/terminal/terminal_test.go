package terminal_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/cli/terminal"
)

func TestTableAndLine(t *testing.T) {
	var out strings.Builder
	err := terminal.Table(&out, []string{"USER", "TEXT"}, [][]string{{"a\tb\x1b[2J", terminal.Line("select\r\n  12345", 9)}})
	if want := "USER     TEXT\na�b�[2J  select 1…\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v; want %q", &out, err, want)
	}
}

func TestJSONKeepsTextAndPrintsNoControlCharacter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text") + "\u009b\u202e\x7f\U000e0041"
		var out strings.Builder
		var back string
		if err := terminal.JSON(&out, text); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back != text {
			t.Fatalf("read back %q, %v", back, err)
		}
		if strings.ContainsFunc(strings.TrimSuffix(out.String(), "\n"), func(r rune) bool { return unicode.In(r, unicode.C) }) {
			t.Fatalf("printed %q", &out)
		}
	})
}
