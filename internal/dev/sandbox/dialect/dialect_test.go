package dialect_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/dialect"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

func TestSplitFindsOnlyTheSemicolonsBetweenStatements(t *testing.T) {
	awkward := rapid.StringOf(rapid.RuneFrom([]rune(`;'"\-/ aé`)))
	piece := rapid.OneOf(
		rapid.SampledFrom([]string{"SELECT", "1.5e-3", "?", "a$b", "::", "(", ")"}),
		rapid.Map(awkward, func(s string) string { return "'" + strings.NewReplacer(`'`, `''`, `\`, `\\`).Replace(s) + "'" }),
		rapid.Map(awkward, func(s string) string { return `"` + strings.ReplaceAll(s, `"`, `""`) + `"` }),
		rapid.Map(awkward, func(s string) string { return "$$" + s + "$$" }))
	gap := rapid.OneOf(
		rapid.Just(" "),
		rapid.Map(awkward, func(s string) string { return " --" + s + "\r\n" }),
		rapid.Map(awkward, func(s string) string { return " /*" + s + "*/ " }))
	rapid.Check(t, func(t *rapid.T) {
		var script string
		var want []string
		for _, pieces := range rapid.SliceOf(rapid.SliceOf(piece)).Draw(t, "statements") {
			statement := strings.Join(pieces, gap.Draw(t, "within"))
			script += gap.Draw(t, "before") + statement + gap.Draw(t, "after") + ";"
			if statement != "" {
				want = append(want, statement)
			}
		}
		if got, err := dialect.Split(script); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v\nwant %q", got, err, want)
		}
	})
}

func TestSplitRefusesUnfinishedText(t *testing.T) {
	for _, script := range []string{`SELECT 'a`, `SELECT 'a\'`, `SELECT "a`, `SELECT $$a$`, `SELECT /* a`, "SELECT '\xff'", "SELECT ‘a’"} {
		if _, err := dialect.Split(script); err == nil || sferr.From(err).Code != 1003 {
			t.Errorf("%q: got %v, want a syntax error", script, err)
		}
	}
}

func TestNamesKeepTheirIdentity(t *testing.T) {
	name := rapid.SliceOfN(rapid.OneOf(rapid.StringOfN(rapid.RuneFrom([]rune(`aA^$."1é`)), 1, 2, -1), rapid.Just("SELECT")), 1, 2)
	rapid.Check(t, func(t *rapid.T) {
		a, b := dialect.Name(name.Draw(t, "a")), dialect.Name(name.Draw(t, "b"))
		if got, err := dialect.ParseName(a.String()); err != nil || !slices.Equal(got, a) {
			t.Fatalf("%s came back as %q, %v", a, []string(got), err)
		}
		if strings.EqualFold(a.Storage(), b.Storage()) != slices.Equal(a, b) {
			t.Fatalf("%s and %s are stored as %s and %s", a, b, a.Storage(), b.Storage())
		}
	})
}
