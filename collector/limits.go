package collector

import (
	"errors"
	"path"
	"regexp"
	"strings"
)

// limits holds daily credit thresholds by service name or pattern.
type limits map[string]float64

var limitKey = regexp.MustCompile(`^[A-Z0-9_*?]{1,255}$`)

func isPattern(key string) bool { return strings.ContainsAny(key, "*?") }

// matches reports whether a key, which has passed add, covers a service.
func matches(key, service string) bool {
	// To path.Match a slash ends what * can cover.
	matched, _ := path.Match(key, strings.ReplaceAll(service, "/", "_"))
	return matched
}

// add keeps the lowest of the thresholds that are given for one key.
func (l limits) add(service string, credits float64) error {
	key := serviceKey(service)
	switch {
	case key == "":
		return errors.New("the service is empty; name one, or write * for all that are not listed")
	case !limitKey.MatchString(key):
		return errors.New("a service has only letters, digits and _, with * for any text")
	case credits < 0:
		return errors.New("the threshold is negative; write 0 or more credits a day")
	}
	if earlier, seen := l[key]; !seen || credits < earlier {
		l[key] = credits
	}
	return nil
}

// byPattern returns the threshold of the pattern that spells out the most of
// the service's name, and of several such the lowest.
func (l limits) byPattern(service string) (credits float64, found bool) {
	mostLetters := -1
	for key, limit := range l {
		if !isPattern(key) || !matches(key, service) {
			continue
		}
		letters := len(key) - strings.Count(key, "*") - strings.Count(key, "?")
		if letters > mostLetters || (letters == mostLetters && limit < credits) {
			mostLetters, credits = letters, limit
		}
	}
	return credits, mostLetters >= 0
}

// thresholdFor lets a name win over a pattern, and otherwise an earlier layer over a later one.
func thresholdFor(service string, layers ...limits) (float64, bool) {
	for _, layer := range layers {
		if credits, found := layer[service]; found {
			return credits, true
		}
	}
	for _, layer := range layers {
		if credits, found := layer.byPattern(service); found {
			return credits, true
		}
	}
	return 0, false
}
