// Package setup writes the files with which a new account starts.
package setup

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"embed"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"text/template"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// The files that the next steps refer to.
const (
	SQLFile    = "setup.sql"
	ConfigFile = "snowgauge.yml"
)

//go:embed *.tmpl
var templates embed.FS

type file struct {
	name    string
	mode    fs.FileMode
	content []byte
}

// Write creates a key pair, setup.sql and snowgauge.yml in dir and returns their paths.
// The four belong together, so it writes all or none, and it overwrites nothing.
func Write(dir string, account snowflake.Identifier) ([]string, error) {
	files, err := render(account)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	var written []string
	for _, f := range files {
		path := filepath.Join(dir, f.name)
		out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, f.mode)
		if errors.Is(err, fs.ErrExist) {
			err = fmt.Errorf("%s exists, so nothing was written; move it away or choose another --dir", path)
		} else if err == nil {
			written = append(written, path)
			_, err = out.Write(f.content)
			err = errors.Join(err, out.Close())
		}
		if err != nil {
			for _, path := range written {
				err = errors.Join(err, os.Remove(path))
			}
			return nil, err
		}
	}
	return written, nil
}

func render(account snowflake.Identifier) ([]file, error) {
	key, err := rsa.GenerateKey(rand.Reader, snowflake.MinKeyBits)
	if err != nil {
		return nil, err
	}
	private, privateErr := x509.MarshalPKCS8PrivateKey(key)
	public, publicErr := x509.MarshalPKIXPublicKey(key.Public())
	parsed, parseErr := template.ParseFS(templates, "*.tmpl")
	if err := errors.Join(privateErr, publicErr, parseErr); err != nil {
		return nil, err
	}

	files := []file{
		{"snowgauge.p8", 0o600, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})},
		{"snowgauge.pub", 0o644, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public})},
	}
	values := map[string]any{"Identifier": account, "PublicKey": base64.StdEncoding.EncodeToString(public)}
	for _, name := range []string{SQLFile, ConfigFile} {
		var content bytes.Buffer
		if err := parsed.ExecuteTemplate(&content, name+".tmpl", values); err != nil {
			return nil, err
		}
		files = append(files, file{name, 0o644, content.Bytes()})
	}
	return files, nil
}
