package cost

import (
	"slices"
	"strings"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/fault"
)

// Choose takes a name as it is typed, else in upper case as Snowflake would, else in any case.
// Failing that, its error names the nearest. It sorts names.
func Choose(kind, typed string, names []string) (string, error) {
	name := config.UnquotePattern(typed)
	for _, exact := range []string{typed, name, strings.ToUpper(name)} {
		if slices.Contains(names, exact) {
			return exact, nil
		}
	}
	slices.Sort(names)
	if i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) }); i >= 0 {
		return names[i], nil
	}
	failure := fault.New(fault.Permanent, "no %s %.100q is known", kind, name)
	if nearest, _ := config.Nearest(name, names); nearest != "" {
		failure.Hint = "the nearest is " + nearest
	}
	return "", failure
}
