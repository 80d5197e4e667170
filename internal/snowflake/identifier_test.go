package snowflake_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

func TestAccountSpellings(t *testing.T) {
	for pasted, want := range map[string]string{
		"acme-prod":                   "acme-prod at acme-prod.snowflakecomputing.com",
		`"ACME-PROD"`:                 "acme-prod at acme-prod.snowflakecomputing.com",
		"acme-my_acct":                "acme-my_acct at acme-my-acct.snowflakecomputing.com",
		"acme-my-acct":                "acme-my-acct at acme-my-acct.snowflakecomputing.com",
		"ACME.PROD":                   "acme-prod at acme-prod.snowflakecomputing.com",
		"ACME.PROD_2":                 "acme-prod_2 at acme-prod-2.snowflakecomputing.com",
		"ABCDEFG.XY12345":             "abcdefg-xy12345 at abcdefg-xy12345.snowflakecomputing.com",
		"ACME.PROD.privatelink":       "acme-prod at acme-prod.privatelink.snowflakecomputing.com",
		"acme-prod.privatelink":       "acme-prod at acme-prod.privatelink.snowflakecomputing.com",
		"xy12345":                     "xy12345 at xy12345.snowflakecomputing.com",
		"XY12345.eu-west-1":           "xy12345 at xy12345.eu-west-1.snowflakecomputing.com",
		"oldname.us-east-1":           "oldname at oldname.us-east-1.snowflakecomputing.com",
		"xy12345.us-east-2.aws":       "xy12345 at xy12345.us-east-2.aws.snowflakecomputing.com",
		"xy12345.west-europe.azure":   "xy12345 at xy12345.west-europe.azure.snowflakecomputing.com",
		"xy12345.west-europe":         "xy12345 at xy12345.west-europe.snowflakecomputing.com",
		"xy12345.cn-northwest-1.aws":  "xy12345 at xy12345.cn-northwest-1.aws.snowflakecomputing.cn",
		"a.eu-west-1.privatelink":     "a at a.eu-west-1.privatelink.snowflakecomputing.com",
		"app.snowflake.com/acme/prod": "acme-prod at acme-prod.snowflakecomputing.com",

		"acme-prod.snowflakecomputing.com":                            "acme-prod at acme-prod.snowflakecomputing.com",
		"https://acme-prod.snowflakecomputing.com:443/console/login#": "acme-prod at acme-prod.snowflakecomputing.com",
		"jdbc:snowflake://acme-prod.snowflakecomputing.com/?db=X":     "acme-prod at acme-prod.snowflakecomputing.com",
		"https://acme-prod.privatelink.snowflakecomputing.com/":       "acme-prod at acme-prod.privatelink.snowflakecomputing.com",
		"https://acme-prod.snowflakecomputing.cn":                     "acme-prod at acme-prod.snowflakecomputing.cn",
		"https://old.westus2.snowflakecomputing.com":                  "old at old.westus2.snowflakecomputing.com",
		"https://app.snowflake.com/ACME/my_acct/#/homepage":           "acme-my_acct at acme-my-acct.snowflakecomputing.com",
		"https://app.snowflake.com/west-europe.azure/xy12345/w1":      "xy12345 at xy12345.west-europe.azure.snowflakecomputing.com",
		"https://app.snowflake.com/us-west-2/xy12345":                 "xy12345 at xy12345.snowflakecomputing.com",
	} {
		var id, again snowflake.Identifier
		if err := id.UnmarshalText([]byte(pasted)); err != nil || id.Account+" at "+id.Host != want {
			t.Errorf("%s: got %s at %s, %v; want %s", pasted, id.Account, id.Host, err, want)
		}
		if err := again.UnmarshalText([]byte(id.String())); err != nil || again != id {
			t.Errorf("%s: is written as %s, which reads back as %#v, %v", pasted, id, again, err)
		}
	}
}

func TestNonAccountsAreRefusedUnquoted(t *testing.T) {
	for _, pasted := range []string{
		"", "acme prod", "acme..prod", "-acme", "<org>-<account>", "acme/prod", "acme-prod:443", "ácme-prod", "example.com", "https://example.org",
		"https://app.snowflake.com", "https://app.snowflake.com/acme", "acme.snowflakecomputing.co", ".snowflakecomputing.com",
		"https://acme.snowflakecomputing.com.example.org", "user:hunter2@acme-prod.snowflakecomputing.com/db",
	} {
		var id snowflake.Identifier
		if err := id.UnmarshalText([]byte(pasted)); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %#v, %v", pasted, id, err)
		}
	}
}

func TestNames(t *testing.T) {
	for typed, want := range map[string]string{
		"my_db.public.Thresholds": `"MY_DB"."PUBLIC"."THRESHOLDS"`,
		` db . "a.b" . t$1 `:      `"DB"."a.b"."T$1"`,
		`"say ""hi""; --"`:        `"say ""hi""; --"`,
		"my-wh":                   "",
		"t; DROP TABLE t":         "",
		"db..t":                   "",
		"db.":                     "",
		`"open`:                   "",
		`""`:                      "",
		"\"line\nbreak\"":         "",
	} {
		var name snowflake.Name
		if err := name.UnmarshalText([]byte(typed)); name.SQL() != want || (err != nil) != (want == "") {
			t.Errorf("%q: got %s, %v; want %s", typed, name.SQL(), err, want)
		}
	}
}

func TestAnyNameReadsBackFromBothSpellings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := snowflake.Name(rapid.SliceOfN(rapid.StringMatching(`[aZ_1$ ."';\\é-]{1,6}`), 1, 3).Draw(t, "parts"))
		for _, spelling := range []string{name.SQL(), name.String()} {
			var again snowflake.Name
			if err := again.UnmarshalText([]byte(spelling)); err != nil || !cmp.Equal(again, name) {
				t.Fatalf("%s reads back as %q, %v", spelling, []string(again), err)
			}
		}
	})
}
