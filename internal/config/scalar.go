package config

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"
)

// variable matches ${NAME}, and $${NAME}, which stands for those characters themselves.
var variable = regexp.MustCompile(`\$?\$\{[A-Za-z_][A-Za-z0-9_]*\}`)

var errCurlyQuotes = errors.New(`starts with a typographic quote, which YAML takes for text; use " or ' around it`)

func hasCurlyQuotes(text string) bool { return strings.IndexAny(text, "“”„‘’") == 0 }

// scalarText returns a value as it was typed, so 007 and "10" lose nothing, with
// variables filled in. Its errors do not quote the value.
func scalarText(node *yaml.Node) (string, error) {
	if node.Kind != yaml.ScalarNode {
		return "", errors.New("must be a single value; put quotes around text that starts with [ or {")
	}
	if node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.ShortTag(), "!!") {
		return "", errors.New("starts with !, which YAML reads as a tag; put it in quotes")
	}
	if node.Style == 0 && hasCurlyQuotes(node.Value) {
		return "", errCurlyQuotes
	}
	var err error
	text := variable.ReplaceAllStringFunc(node.Value, func(reference string) string {
		if strings.HasPrefix(reference, "$$") {
			return reference[1:]
		}
		name := reference[2 : len(reference)-1]
		value, set := os.LookupEnv(name)
		if !set {
			err = fmt.Errorf("the environment variable %s is not set", name)
		}
		return value
	})
	if err == nil && (isNull(node) || strings.TrimSpace(text) == "") {
		err = errors.New("has no value; give it one, in quotes if it starts with #, or remove the key")
	}
	return text, err
}

func setScalar(into reflect.Value, text string) (err error) {
	switch target := into.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		err = target.UnmarshalText([]byte(text))
	case *string:
		*target = text
	case *Path:
		*target = Path(text)
	case *int:
		if *target, err = strconv.Atoi(text); err != nil {
			err = fmt.Errorf("%.40q is not a whole number; write it like 1500", text)
		}
	case *bool:
		*target, err = parseBool(text)
	case *float64:
		*target, err = ParseNumber(text)
	case *time.Duration:
		*target, err = parseDuration(text)
	default:
		err = fmt.Errorf("settings of type %s cannot be read", into.Type())
	}
	return err
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}

// ParseNumber reads a finite number. It refuses "1,500", which is 1500 to some people and 1.5 to others.
func ParseNumber(text string) (float64, error) {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, fmt.Errorf("%.40q is not a number; write it like 1500 or 2.5", text)
	}
	return number, nil
}

// parseDuration reads Prometheus's spelling, which has days, and Go's, which has fractions.
func parseDuration(text string) (time.Duration, error) {
	compact := strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if duration, err := model.ParseDuration(compact); err == nil {
		return time.Duration(duration), nil
	}
	duration, err := time.ParseDuration(compact)
	if err != nil {
		return 0, fmt.Errorf("%q is not a duration; write it like 30s, 15m, 1h or 1d", text)
	}
	return duration, nil
}
