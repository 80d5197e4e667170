package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func TestEverySectionAsPeopleSaveAndTypeIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	testkit.NoError(t, os.CopyFS(filepath.Join(dir, "secrets"), os.DirFS(checkoutDir+"/examples/secrets")))
	clean := strings.Replace(cliRead(t, checkoutDir, "examples/snowgauge.yml"),
		"password_file: secrets/sandbox.password", "private_key_file: key.p8\n    private_key_passphrase_file: key.pass", 1)
	result := func(settings string, save func(string) string) string {
		testkit.WriteFile(t, dir, "snowgauge.yml", save(settings))
		testkit.WriteFile(t, dir, "key.p8", save(cliRead(t, checkoutDir, "internal/snowflake/testdata/aes.p8")))
		testkit.WriteFile(t, dir, "key.pass", save("open sesame\n"))
		return cliRun(t, dir, 0, "check", "--offline") + cliRun(t, dir, 0, "alertmanager-config")
	}
	asItIs := func(text string) string { return text }
	want := result(clean, asItIs)

	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, save := range map[string]func(string) string{
		"CRLF and a BOM":  func(text string) string { return "\ufeff" + crlf(text) },
		"trailing spaces": strings.NewReplacer("\n", "  \n").Replace,
		"UTF-16": func(text string) string {
			saved, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(text))
			return saved
		},
	} {
		if diff := cmp.Diff(want, result(clean, save)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}

	typed := clean
	for usual, other := range map[string]string{
		"identifier: acme-demo":       `identifier: " ACME.Demo "`,
		"warehouse: SNOWGAUGE_WH":     "warehouse: snowgauge_wh",
		"refresh_interval: 1h":        "refresh_interval: 1 H",
		"suspend_warehouse: true":     `suspend_warehouse: "TRUE"`,
		"MY_TEST_DB.PUBLIC":           "my_test_db . public",
		`"*": 50`:                     `" * ": "50.0"`,
		"monthly_budget_credits: 600": "monthly_budget_credits: ' 600 '",
		"currency: USD":               "currency: usd",
		"Daily_16:30":                 "daily_ 16:30",
		"slack: t1-alerts":            "slack: T1-Alerts",
		"email: [t1@example.com]":     `email: " t1@example.com "`,
		"default: true #":             "default: Yes #",
	} {
		if !strings.Contains(typed, usual) {
			t.Fatalf("the example no longer has %q", usual)
		}
		typed = strings.Replace(typed, usual, other, 1)
	}
	if diff := cmp.Diff(want, result(typed, asItIs)); diff != "" {
		t.Errorf("typed another way: %s", diff)
	}
}
