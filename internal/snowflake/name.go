package snowflake

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
)

const unquotedPart = `[A-Za-z_][A-Za-z0-9_$]*`

var (
	namePart  = regexp.MustCompile(`^\s*(?:(` + unquotedPart + `)|"((?:[^"\p{Cc}]|"")+)")\s*`)
	plainPart = regexp.MustCompile(`^[A-Z_][A-Z0-9_$]*$`)
)

// Name is an object's name as Snowflake stores it, an element for each dotted part.
type Name []string

// UnmarshalText reads a name as SQL would: a part becomes upper case unless it is in double quotes.
func (n *Name) UnmarshalText(text []byte) error {
	var parts Name
	for rest, more := string(text), true; more; {
		match := namePart.FindStringSubmatch(rest)
		if match != nil {
			parts = append(parts, strings.ToUpper(match[1])+strings.ReplaceAll(match[2], `""`, `"`))
			rest, more = strings.CutPrefix(rest[len(match[0]):], ".")
		}
		if match == nil || (!more && rest != "") {
			return fmt.Errorf(`%q is not a Snowflake name; one with other characters than letters, digits, _ and $ needs double quotes, as in '"my-name"'`, text)
		}
	}
	*n = parts
	return nil
}

// SQL quotes every part, so the name is safe in a statement even if it is a keyword.
func (n Name) SQL() string {
	return n.join(func(string) bool { return true })
}

// String quotes only the parts that need it, as people write names and as a login takes them.
func (n Name) String() string {
	return n.join(func(part string) bool { return !plainPart.MatchString(part) })
}

func (n Name) join(needsQuotes func(string) bool) string {
	parts := make([]string, len(n))
	for i, part := range n {
		if needsQuotes(part) {
			part = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
		}
		parts[i] = part
	}
	return strings.Join(parts, ".")
}

// Needs lists the grants for a privilege, such as "SELECT ON TABLE", on an object that is written in full.
func (n Name) Needs(privilege string) []string {
	return []string{"USAGE ON DATABASE " + n[:1].String(), "USAGE ON SCHEMA " + n[:2].String(), privilege + " " + n.String()}
}

// CheckOnePart reports a setting that has dots, and must not.
func (n Name) CheckOnePart(report config.Report, key string) {
	if len(n) > 1 {
		report(key, "must be one name, without dots")
	}
}

var stageFolder = regexp.MustCompile(`^[\w=.-]+(/[\w=.-]+)*$`)

// Stage is a named stage and a folder in it, written [@]DATABASE.SCHEMA.STAGE[/folder]. It is unset while Name is nil.
type Stage struct {
	Name Name
	// Folder is empty or ends in a slash.
	Folder string
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Stage) UnmarshalText(text []byte) error {
	name, folder, _ := strings.Cut(strings.TrimPrefix(string(text), "@"), "/")
	if err := s.Name.UnmarshalText([]byte(name)); err != nil {
		return err
	}
	if len(s.Name) != 3 {
		return errors.New("must be written in full, as DATABASE.SCHEMA.STAGE")
	}
	if folder = strings.Trim(folder, "/"); folder != "" {
		if !stageFolder.MatchString(folder) {
			return errors.New("a folder in a stage has only letters, digits and . _ - =")
		}
		s.Folder = folder + "/"
	}
	return nil
}

// String returns the stage as people write it.
func (s Stage) String() string { return "@" + s.Name.String() + "/" + s.Folder }

// Location returns a path under the folder as COPY INTO, LIST and REMOVE take it.
func (s Stage) Location(path string) string { return sqltext.Quote(s.String() + path) }
