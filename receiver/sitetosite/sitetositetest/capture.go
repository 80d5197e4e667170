// Package sitetositetest replays traffic that was recorded from NiFi's own client, and makes certificates for tests.
package sitetositetest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Capture is one folder of receiver/sitetosite/testdata, whose README describes each.
type Capture struct {
	Name string `json:"-"`
	// Transport is HTTP or RAW.
	Transport  string
	Compressed bool
	// Transactions leaves out one that was cancelled before any data, and has both attempts of a resend.
	Transactions []Transaction
	// Turns has, for each RAW connection, how many bytes one side sent before the other spoke.
	Turns map[string][]struct{ Client, Server int }
}

// Transaction is what NiFi sent, and the checksum with which it agreed.
type Transaction struct {
	CRC       string `json:"crc32"`
	FlowFiles []FlowFile
}

// FlowFile describes a recorded flowfile.
type FlowFile struct {
	Attributes    map[string]string
	ContentLength int
	ContentSHA256 string
	// Records are the content's bulletins or statuses.
	Records []json.RawMessage
}

// folder is found from this source file, so that tests of any package can read the captures.
func folder() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "testdata")
}

// Captures returns them all, by name.
func Captures(t testing.TB) (captures []Capture) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(folder(), "*", "expected.json"))
	if len(paths) == 0 {
		t.Fatalf("no captures in %s (%v)", folder(), err)
	}
	for _, path := range paths {
		captures = append(captures, Load(t, filepath.Base(filepath.Dir(path))))
	}
	return captures
}

// Load returns the capture of that name, such as "http-resend".
func Load(t testing.TB, name string) Capture {
	t.Helper()
	c := Capture{Name: name}
	must(t, json.Unmarshal(c.File(t, "expected.json"), &c))
	return c
}

// File returns one of the capture's files.
func (c Capture) File(t testing.TB, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(folder(), c.Name, name))
	must(t, err)
	return content
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
