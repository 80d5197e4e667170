package config

import (
	"fmt"
	"regexp"
	"strings"
)

// Name is what the config calls a team, a destination or a report. It is safe in a URL's path and in a label.
type Name string

var validName = regexp.MustCompile(`^[\pL\pN][\pL\pN_. -]{0,63}$`)

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *Name) UnmarshalText(text []byte) error {
	if !validName.Match(text) {
		return fmt.Errorf("%.80q must start with a letter or digit, and have up to 64 of those, spaces, and . _ -", text)
	}
	*n = Name(text)
	return nil
}

// Is reports whether text means this name, whatever its letter case and surrounding spaces.
func (n Name) Is(text string) bool { return strings.EqualFold(string(n), strings.TrimSpace(text)) }

// CheckUnique reports each item of a list whose name an earlier one has.
func CheckUnique[T any](report Report, list []T, name func(T) string) {
	taken := map[string]bool{}
	for i, item := range list {
		key := strings.ToLower(name(item))
		if taken[key] {
			report(fmt.Sprintf("[%d].name", i), "%q is used twice; give each its own name", name(item))
		}
		taken[key] = true
	}
}
