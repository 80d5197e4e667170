package config_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/config"
)

func asRegexp(text string) *regexp.Regexp {
	return regexp.MustCompile("(?i)^" + strings.NewReplacer("*", ".*", "?", ".").Replace(text) + "$")
}

func TestMatchesAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, name := rapid.StringMatching(`[aBé/*?]{0,4}`).Draw(t, "pattern"), rapid.StringMatching(`[AbÉ/*?]{0,4}`).Draw(t, "name")
		if got, want := config.MatchPattern(text, name), asRegexp(text).MatchString(name); got != want {
			t.Fatalf("got %v", got)
		}
	})
}

func TestOverlapAgreesWithTryingEveryName(t *testing.T) {
	names := []string{""}
	for i := 0; len(names[i]) < 8; i++ {
		names = append(names, names[i]+"a", names[i]+"b")
	}
	rapid.Check(t, func(t *rapid.T) {
		patterns := rapid.StringMatching(`[ab*?]{0,4}`)
		a, b := patterns.Draw(t, "a"), patterns.Draw(t, "b")
		inA, inB := asRegexp(a), asRegexp(b)
		want := slices.ContainsFunc(names, func(name string) bool { return inA.MatchString(name) && inB.MatchString(name) })
		if got := config.PatternsOverlap(a, b); got != want {
			t.Fatalf("got %v", got)
		}
	})
}

func TestRank(t *testing.T) {
	ranks := []int{config.RankPattern("*"), config.RankPattern("E??"), config.RankPattern("ETL*"), config.RankPattern("ETL")}
	if !slices.Equal(ranks, []int{0, 1, 3, 4}) {
		t.Errorf("got %v", ranks)
	}
}
