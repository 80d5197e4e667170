package app_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/snowgauge/snowgauge/internal/app"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

func read(path string) string { return string(testkit.Must(os.ReadFile(path))) }

// Each file is a YAML block of the page that it is named for, the example config, or what
// `init` wrote. Lines that make a whole config of a fragment end in "# added".
func TestEveryConfigOfAReleasedManualLoads(t *testing.T) {
	root := t.TempDir()
	dir, authority := filepath.Join(root, "config"), testkit.NewAuthority(t)
	certificate := authority.Issue(t, "gauge")
	for _, folder := range []string{dir, filepath.Join(dir, "secrets"), filepath.Join(root, "secrets")} {
		testkit.NoError(t, os.Mkdir(folder, 0o700))
		for name, content := range map[string]string{
			"snowgauge.p8": read("../snowflake/testdata/plain.p8"), "bot.token": "xoxb-1",
			"gauge.pem": read(certificate.CertFile), "gauge.key": read(certificate.KeyFile),
			"nifi-ca.pem": read(authority.CertFile), "smtp-ca.pem": read(authority.CertFile),
		} {
			testkit.WriteFile(t, folder, name, content)
		}
		for _, name := range []string{"finops.url", "slack.url", "t2.url"} {
			testkit.WriteFile(t, folder, name, "http://127.0.0.1:1/"+name)
		}
		for _, name := range []string{"t1.token", "t2.token", "platform.token", "webhook.token", "smtp.password", "sandbox.password"} {
			testkit.WriteFile(t, folder, name, name)
		}
	}
	configs := testkit.Must(filepath.Glob("testdata/manual-*/*.yml"))
	if len(configs) == 0 {
		t.Fatal("there is no saved config")
	}
	for _, path := range configs {
		if _, err := app.LoadConfig(testkit.WriteFile(t, dir, "snowgauge.yml", read(path))); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}
