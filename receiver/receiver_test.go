package receiver_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/receiver"
)

func TestCertificateAndKeyAsWindowsSavesThem(t *testing.T) {
	issued := testkit.NewAuthority(t).Issue(t, "gauge")
	resaved := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return testkit.WriteFile(t, t.TempDir(), "file.pem", "\uFEFF"+strings.ReplaceAll(string(text), "\n", "\r\n"))
	}
	c := testkit.MustLoadConfig[receiver.Config](t, fmt.Sprintf("tls: {cert_file: %q, key_file: %q}", resaved(issued.CertFile), resaved(issued.KeyFile)))
	if shown, err := c.TLSConfig(nil).GetCertificate(nil); err != nil || !bytes.Equal(shown.Certificate[0], issued.Pair.Leaf.Raw) {
		t.Errorf("the listener does not show the certificate: %v", err)
	}
}
