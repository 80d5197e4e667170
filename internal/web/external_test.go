package web_test

import (
	"os"
	"strings"
	"testing"

	toolkit "github.com/prometheus/exporter-toolkit/web"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/web"
)

func TestExternalURL(t *testing.T) {
	host, dir := testkit.Must(os.Hostname()), t.TempDir()
	withTLS := testkit.WriteFile(t, dir, "tls.yml", "tls_server_config: {cert_file: a.pem, key_file: a.key, min_version: TLS13}")
	withUsers := testkit.WriteFile(t, dir, "users.yml", "basic_auth_users: {a: b}")
	for _, c := range []struct{ given, webConfig, want, refusal string }{
		{want: "http://" + host + ":1234"},
		{webConfig: withUsers, want: "http://" + host + ":1234"},
		{webConfig: withTLS, want: "https://" + host + ":1234"},
		{given: "https://example.com/", want: "https://example.com"},
		{given: "HTTP://[::1]:80//my gauge/a//", want: "http://[::1]:80/my%20gauge/a"},
		{given: "https://me:hunter2@example.com", refusal: "password"},
		{given: "https://hunter2@example.com", refusal: "password"},
		{given: "https://me:hunter2%zz@example.com", refusal: "whole http or https URL"},
		{given: "example.com:9975", refusal: "whole http or https URL"},
		{given: "/gauge", refusal: "whole http or https URL"},
		{given: `"http://example.com"`, refusal: "whole http or https URL"},
		{given: "https://example.com/?token=hunter2", refusal: "from ? or #"},
	} {
		got, err := web.ExternalURL(c.given, &toolkit.FlagConfig{WebListenAddresses: &[]string{":1234", ":5678"}, WebConfigFile: &c.webConfig})
		if got.String() != c.want || (err == nil) != (c.refusal == "") {
			t.Errorf("%+v: got %s, %v", c, &got, err)
		} else if err != nil && (!strings.Contains(err.Error(), c.refusal) || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
