package sqltext

import (
	"regexp"
	"strconv"
	"strings"
)

var escape = regexp.MustCompile(`(?s)''|\\(?:[0-7]{3}|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|.)`)

// Value returns what a string stands for, however it is spelled, and the Name of any other token.
func (t Token) Value() string {
	switch {
	case t.Kind != String:
		return t.Name()
	case t.Text[0] == '$':
		return t.Text[2 : len(t.Text)-2]
	}
	return escape.ReplaceAllStringFunc(t.Text[1:len(t.Text)-1], func(written string) string {
		digits, base := written[1:], 8
		if digits[0] == 'x' || digits[0] == 'u' {
			digits, base = digits[1:], 16
		}
		if code, err := strconv.ParseInt(digits, base, 32); err == nil && len(digits) > 1 {
			return string(rune(code))
		} else if i := strings.Index("bfnrt0", written[1:]); i >= 0 {
			return "\b\f\n\r\t\x00"[i : i+1]
		}
		return written[1:]
	})
}
