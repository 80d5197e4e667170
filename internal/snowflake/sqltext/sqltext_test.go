package sqltext_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
)

func TestStatement(t *testing.T) {
	for sql, want := range map[string]string{
		"\ufeff-- it's\r\n/* ; */ select 1 ; ; // done": "select 1",
		`select 'a;''\';', "b;""", $$;'$$, a$$b, $1`:    `select 'a;''\';', "b;""", $$;'$$, a$$b, $1`,
		"select 1; select 2":                            "there is more than one statement",
		"select 1 -- x\r; select 2":                     "there is more than one statement",
		"show tables ->> select 1":                      "->> chains several statements",
		"select '->>'":                                  "select '->>'",
		" ; -- nothing":                                 "there is no statement",
		`select 'a\'`:                                   "a string, a quoted name or a comment is not closed",
		"select 1 /* x":                                 "a string, a quoted name or a comment is not closed",
	} {
		tokens, err := sqltext.Statement(sql)
		got := tokens.String()
		if err != nil {
			got = fmt.Sprint(err)
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", sql, got, want)
		}
	}
}

func TestQuotedTextIsOneString(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		quoted := sqltext.Quote(rapid.StringMatching(`['\\";$\n*/é-]*`).Draw(t, "text"))
		want := []sqltext.Token{{Kind: sqltext.String, Text: quoted}, {Kind: sqltext.Symbol, Text: ","}, {Kind: sqltext.Word, Text: "x"}}
		if got := sqltext.Split(quoted + ",x"); !slices.Equal(got, want) {
			t.Fatalf("got %v", got)
		}
	})
}
