package testkit

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Certificate is a key with its certificate, also as PEM files.
type Certificate struct {
	Pair              tls.Certificate
	CertFile, KeyFile string
}

// Authority issues certificates. Its own CertFile is what others have to trust.
type Authority struct{ Certificate }

// NewAuthority makes a root with a name of its own.
func NewAuthority(t testing.TB) Authority {
	t.Helper()
	return Authority{}.Intermediate(t)
}

// Intermediate makes an authority below this one. What it issues carries the chain.
func (a Authority) Intermediate(t testing.TB) Authority {
	t.Helper()
	return Authority{a.Issue(t, "Test authority "+rand.Text(), func(c *x509.Certificate) {
		c.IsCA, c.BasicConstraintsValid, c.KeyUsage = true, true, x509.KeyUsageCertSign
	})}
}

// Issue makes a certificate for "CN=name, OU=NIFI" that is good for a client, and for a server on loopback.
func (a Authority) Issue(t testing.TB, name string, changes ...func(*x509.Certificate)) Certificate {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	NoError(t, err)
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: name, OrganizationalUnit: []string{"NIFI"}},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(24 * time.Hour),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
	}
	for _, change := range changes {
		change(template)
	}
	issuer, signer := a.Pair.Leaf, a.Pair.PrivateKey
	if issuer == nil {
		issuer, signer = template, key
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, issuer, key.Public(), signer)
	NoError(t, err)
	keyBytes, err := x509.MarshalPKCS8PrivateKey(key)
	NoError(t, err)

	dir := t.TempDir()
	c := Certificate{
		CertFile: writePEM(t, filepath.Join(dir, "cert.pem"), "CERTIFICATE", append([][]byte{signed}, a.Pair.Certificate...)...),
		KeyFile:  writePEM(t, filepath.Join(dir, "key.pem"), "PRIVATE KEY", keyBytes),
	}
	c.Pair, err = tls.LoadX509KeyPair(c.CertFile, c.KeyFile)
	NoError(t, err)
	return c
}

// Client returns the settings of a client that trusts this authority. It shows
// its certificate, if it is given one, whoever has issued that.
func (a Authority) Client(own ...Certificate) *tls.Config {
	settings := &tls.Config{RootCAs: x509.NewCertPool()}
	settings.RootCAs.AddCert(a.Pair.Leaf)
	if len(own) > 0 {
		settings.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &own[0].Pair, nil }
	}
	return settings
}

func writePEM(t testing.TB, path, kind string, blocks ...[]byte) string {
	t.Helper()
	var text []byte
	for _, block := range blocks {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: block})...)
	}
	NoError(t, os.WriteFile(path, text, 0o600))
	return path
}
