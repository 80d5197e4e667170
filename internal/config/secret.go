package config

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const fileSuffix = "_file"

// Secret is a setting x that may be given as x_file instead. Printing one never shows it.
type Secret struct {
	text *string // a pointer, since fmt prints the address of a nested one
	file string
}

// IsSet reports whether either key was given.
func (s Secret) IsSet() bool { return s.text != nil || s.file != "" }

// Key returns which of name and name_file was given.
func (s Secret) Key(name string) string {
	if s.file != "" {
		return name + fileSuffix
	}
	return name
}

// File returns the absolute path of the secret's file, or "" if it was not given as one.
func (s Secret) File() string { return s.file }

// Check reports a secret, set under name, whose file cannot be read now.
func (s Secret) Check(report Report, name string) {
	if _, err := s.Read(); err != nil {
		report(s.Key(name), "%v", err)
	}
}

// Equal reports whether both secrets are set and hold the same text now.
func (s Secret) Equal(other Secret) bool {
	a, _ := s.Read() // one that cannot be read equals nothing
	b, _ := other.Read()
	return a != "" && a == b
}

// Read returns the secret, or "" if it is not set. A file is read on every call, so
// that it can be rotated, and loses the white space around it.
func (s Secret) Read() (string, error) {
	if s.text != nil {
		return *s.text, nil
	}
	if s.file == "" {
		return "", nil
	}
	content, err := readFile(s.file)
	if err != nil {
		return "", err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(content))
	if text = strings.TrimSpace(text); err == nil && text == "" {
		err = fmt.Errorf("%s is empty", s.file)
	}
	return text, err
}
