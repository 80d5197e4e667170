package config_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

type login struct {
	User     string        `yaml:"user"`
	Password config.Secret `yaml:"password"`
}

type item struct {
	login
	Interval time.Duration      `yaml:"interval"`
	Enabled  bool               `yaml:"enabled"`
	Limits   map[string]float64 `yaml:"limits"`
	Tags     []string           `yaml:"tags"`
}

func (i *item) SetDefaults() { i.Interval = time.Hour }

func (i *item) Validate(report config.Report) {
	if i.User == "" {
		report("user", "is required")
	}
	if i.Interval < time.Second {
		report("interval", "is too short")
	}
}

type file struct {
	Items []item `yaml:"items"`
}

func summary(t *testing.T, f file) []string {
	var lines []string
	for _, i := range f.Items {
		password, err := i.Password.Read()
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, fmt.Sprintf("%s %s %v %v %v", i.User, password, i.Interval, i.Enabled, i.Limits))
	}
	return lines
}

const clean = `items:
  - user: a
    password: 007
    interval: 90m
    enabled: true
    limits: {PIPE: 10, "*": 2.5}
  - user: b
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Setenv("WHO", "a")
	t.Setenv("SECRET", "007\r\n")
	t.Setenv("HOW_OFTEN", "1h30m\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"clean":                clean,
		"CRLF":                 replace("\n", "\r\n"),
		"BOM":                  "\ufeff" + clean,
		"UTF-16":               utf16,
		"document markers":     "---\n" + clean + "---\n",
		"quoted values":        replace("10", `" 10"`, "true", `"True"`, "user: a", `user: " a "`),
		"other spellings":      replace("90m", "1.5 H", "true", "yes", "2.5", "25e-1"),
		"variables":            replace("user: a", "user: ${WHO}", "90m", "${HOW_OFTEN}", "007", "${SECRET}"),
		"secret as a block":    replace("007", "|\n      007"),
		"BOM, comment, CRLF":   "\ufeff# Mine\r\n" + replace("\n", " \r\n"),
		"one tag with a comma": clean + "    tags: 'CN=a, OU=b'\n",
		"empty section":        clean + "    limits:\n",
		"merged keys":          replace("user: a", "<<: {user: a, enabled: false}"),
	} {
		want := []string{"a 007 1h30m0s true map[*:2.5 PIPE:10]", "b  1h0m0s false map[]"}
		if diff := cmp.Diff(want, summary(t, testkit.MustLoadConfig[file](t, text))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestVariablesStayText(t *testing.T) {
	t.Setenv("TRICKY", "x\nenabled: true # ${WHO}")
	got := summary(t, testkit.MustLoadConfig[file](t, "items:\n- user: $${TRICKY} $5\n  password: ${TRICKY}\n"))
	if want := "${TRICKY} $5 x\nenabled: true # ${WHO} 1h0m0s false map[]"; got[0] != want {
		t.Errorf("got %q, want %q", got[0], want)
	}
}

func TestProblemsNameLineKeyAndFix(t *testing.T) {
	for text, want := range map[string]string{
		"items:\n- user: a\n  intervall: 1h":                    "line 3: items[0].intervall: unknown key; did you mean interval?",
		"items:\n- user: a\n  colour:\n    red: 1":              "line 3: items[0].colour: unknown key; the keys here are enabled, interval, limits, password, password_file, tags, user",
		"items:\n- user: a\n  interval: 60":                     `line 3: items[0].interval: "60" is not a duration; write it like 30s`,
		"items:\n- user: a\n\n  interval: -5m":                  "line 4: items[0].interval: is too short",
		"items:\n- user: a\n- enabled: true":                    "line 3: items[1].user: is required",
		"items:\n- user: a\n  enabled: maybe":                   `line 3: items[0].enabled: "maybe" is neither true nor false`,
		"items:\n- user: a\n  limits:\n    PIPE: 1,500":         `line 4: items[0].limits.PIPE: "1,500" is not a number`,
		"items:\n- user: a\n  limits: {PIPE: 1,500}":            "line 3: items[0].limits.500: has no value",
		"items:\n- user: a\n  limits: {PIPE: NaN}":              `"NaN" is not a number`,
		"items:\n- user: a\n  limits:\n    *: 5":                "put quotes around *",
		"items:\n- user: a\n  user: b":                          `line 3: mapping key "user" already defined at line 2`,
		"items:\n- user: ${NOT_SET_ANYWHERE}":                   "line 2: items[0].user: the environment variable NOT_SET_ANYWHERE is not set",
		"items:\n- user: #a":                                    "line 2: items[0].user: has no value; give it one, in quotes if it starts with #",
		"items:\n- user: a\n  tags: ETL_*, BI_*":                "line 3: items[0].tags: has a comma; write several values as [a, b]",
		"items:\n- user: a\n  tags: [“ETL_*”]":                  "line 3: items[0].tags[0]: starts with a typographic quote",
		"items:\n- user: a\n  limits: {“*”: 5}":                 "line 3: items[0].limits.“*”: starts with a typographic quote",
		"items:\n- user: a\n  enabled:\u00a0true":               "line 3: has a no-break space",
		"items:\n- user: a\n\u00a0\u00a0enabled: true":          "line 3: has a no-break space",
		"```yaml\nitems: []\n```":                               "line 1: is a Markdown fence",
		"items:\n- user: a # Jos\xe9\n":                         "line 2: is not UTF-8",
		"items:\n  user: a":                                     "line 1: items: must be a list",
		"items:\n- a":                                           `line 2: items[0]: must hold "key: value" pairs`,
		"items:\n\t- user: a":                                   "indent with spaces",
		"items: []\n---\nitems: []":                             "line 2: a second YAML document",
		"items:\n- user: a\n  password: x\n  password_file: y":  "line 4: items[0].password_file: set password or password_file, not both",
		"items:\n- user: a\n  enabled: 2\n- user: b\n  size: 1": "line 5: items[1].size: unknown key",
		"#" + strings.Repeat("x", 1<<20):                        "larger than the limit of 1 MiB",
	} {
		if _, err := testkit.LoadConfig[file](t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestAliasesCannotExpandWithoutBound(t *testing.T) {
	var limits []string
	for i := range 100 {
		limits = append(limits, fmt.Sprintf("S%d: 1", i))
	}
	text := "items:\n- &a {user: a, limits: {" + strings.Join(limits, ",") + "}}\n" + strings.Repeat("- *a\n", 2000)
	if _, err := testkit.LoadConfig[file](t, text); err == nil || !strings.HasSuffix(err.Error(), "limit of 100000 values") {
		t.Errorf("got %.300v", err)
	}
}

func TestMergedKeysYieldToOwnKeysAndToEarlierMerges(t *testing.T) {
	got := summary(t, testkit.MustLoadConfig[file](t, `items:
- &a {user: a, interval: 2h}
- &b {<<: *a, user: b, enabled: true}
- {<<: [{interval: 3h}, *b], password: p}`))
	want := []string{"a  2h0m0s false map[]", "b  2h0m0s true map[]", "b p 3h0m0s true map[]"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestMistypedSecretsAreNotShown(t *testing.T) {
	for _, line := range []string{
		"password: *hunter2", "password: !hunter2", "password: !hunter2 x", "password: &hunter2", "password: [hunter2]", "password: {hunter2}",
		"password: @hunter2", "password: hunter2: x", "{password:hunter2}", "password:hunter2", "{password=hunter2}", "password_file: -----BEGIN hunter2",
	} {
		if _, err := testkit.LoadConfig[file](t, "items:\n- "+line); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", line, err)
		}
	}
	loaded := testkit.MustLoadConfig[file](t, "items: [{user: a, password: hunter2}]")
	if printed := fmt.Sprintf("%v %+v %#v", loaded, loaded, loaded); strings.Contains(printed, "hunter2") {
		t.Errorf("printed as %s", printed)
	}
}

func TestSecretFileStartsAtTheConfigAndIsReadEachTime(t *testing.T) {
	dir := t.TempDir()
	var loaded file
	if err := config.Load(testkit.WriteFile(t, dir, "c.yml", "items: [{user: a, password_file: pw}]"), &loaded); err != nil {
		t.Fatal(err)
	}
	for content, want := range map[string]string{"one\n": "one", "\ufefft wo\r\n": "t wo", "\xff\xfe3\x00\r\x00\n\x00": "3"} {
		testkit.WriteFile(t, dir, "pw", content)
		if got, err := loaded.Items[0].Password.Read(); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", content, got, err, want)
		}
		if got := config.HasByteOrderMark(loaded.Items[0].Password.File()); got != (want != "one") {
			t.Errorf("%q: has a byte-order mark: %v", content, got)
		}
	}
	// Sent as they are, the last two would count towards a lockout.
	for content, want := range map[string]string{"\n": "pw is empty", "3\x00\n\x00": "pw is not text in UTF-8", "Jos\xe9": "pw is not text in UTF-8"} {
		testkit.WriteFile(t, dir, "pw", content)
		if _, err := loaded.Items[0].Password.Read(); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestAnyDamageGivesAResultOrAnErrorNamingTheFile(t *testing.T) {
	dir := t.TempDir()
	pieces := rapid.SampledFrom([]string{"", "\n", ":", "- ", "{", "}", "[", "]", "&x ", "*x", "<<: ", "? ", "!!binary ", "~", "\"", "\x00", "---\n", "  "})
	rapid.Check(t, func(rt *rapid.T) {
		text := clean
		for range rapid.IntRange(1, 4).Draw(rt, "edits") {
			at := rapid.IntRange(0, len(text)).Draw(rt, "at")
			text = text[:at] + pieces.Draw(rt, "piece") + text[min(len(text), at+rapid.IntRange(0, 6).Draw(rt, "cut")):]
		}
		path := testkit.WriteFile(t, dir, "c.yml", text)
		if err := config.Load(path, &file{}); err != nil && !strings.HasPrefix(err.Error(), path) {
			rt.Fatalf("%q: %v", text, err)
		}
	})
}
