package sqltext

import (
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

//go:embed plain_calls.txt
var plainCalls string

// plainCall matches the names that may stand before a bracket, and are known to take no stage or file.
var plainCall = func() *regexp.Regexp {
	patterns := strings.Fields(regexp.MustCompile(`#.*`).ReplaceAllString(plainCalls, ""))
	return regexp.MustCompile(`^(?:` + strings.ReplaceAll(strings.Join(patterns, "|"), "*", `\w*`) + `)$`)
}()

// CheckAvoidsStage says why a statement might reach the files of a stage, whose name comes without database and schema.
// Only a literal can stand for a table, and only a function can take a name that is computed.
// So no literal may name the stage, and each function has to be one that is known to take none.
func (t Tokens) CheckAvoidsStage(stage string) error {
	location := locationOf(stage)
	for i, token := range t {
		switch {
		case t.Is(i, "@"), location.MatchString(strings.ReplaceAll(token.Value(), `"`, "")):
			return errors.New("it names a stage")
		case !t.Is(i+1, "("), token.Name() == "":
		case t.Is(i+2, "+") && t.Is(i+3, ")"): // an outer join
		case t.Is(i, "IDENTIFIER", "TABLE"):
			isLiteral := t.Is(i+3, ")") && t[i+2].Kind == String
			if isCall := t.Is(i, "TABLE") && t.isCallUpTo(i+2, t.After(i+1)-1); !isLiteral && !isCall {
				return errors.New("it computes the name of what it reads")
			}
		case !plainCall.MatchString(token.Name()) && !t.isUsersFunction(i) && !t.namesColumns(i):
			return fmt.Errorf("%.60s is not known to leave files alone (write a function of your own as DATABASE.SCHEMA.FUNCTION)",
				token.Name())
		}
	}
	return nil
}

// locationOf matches text without double quotes that holds a location in the stage, or the URL of one of its files.
// It spares mail addresses: their @ follows a letter, or a domain goes on after the name.
func locationOf(stage string) *regexp.Regexp {
	const edge = `[^\pL\pN_]`
	const start, end = `((^|` + edge + `)@|/api/files/)`, `\.?($|[^\pL\pN_.])`
	name := regexp.QuoteMeta(strings.ReplaceAll(stage, `"`, ""))
	return regexp.MustCompile(`(?is)` + start + `(.*` + edge + `)?` + name + end)
}

// isCallUpTo reports whether the tokens from start up to end are one call of a function, with any window.
func (t Tokens) isCallUpTo(start, end int) bool {
	open := start + 1
	for t.Is(open, ".") {
		open += 2
	}
	return t.Is(open, "(") && t[open-1].Name() != "" && (t.After(open) == end || t.Is(t.After(open), "OVER"))
}

// isUsersFunction reports whether the name that ends at i is written in full, and is in no schema of Snowflake's own.
// Like a view, such a function has its owner's rights and not its caller's.
func (t Tokens) isUsersFunction(i int) bool {
	isNot := func(at int, name string) bool { return t[at].Name() != "" && !strings.EqualFold(t[at].Name(), name) }
	return i >= 4 && t.Is(i-1, ".") && t.Is(i-3, ".") && isNot(i-2, "INFORMATION_SCHEMA") && isNot(i-4, "SNOWFLAKE")
}

// namesColumns reports whether the bracket after i lists the columns of a common table or of an alias.
func (t Tokens) namesColumns(i int) bool {
	after := t.After(i + 1)
	isAlias := t.Is(i-1, ")") || (t.Is(i-1, "AS") && t.Is(i-2, ")"))
	return t.countNames(i+1) > 0 && (isAlias || (t.Is(after, "AS") && t.Is(after+1, "(")))
}

// countNames returns how many names the bracket at i lists, or 0 if it holds anything else.
func (t Tokens) countNames(i int) int {
	items := t[i+1 : max(i+1, min(t.After(i)-1, len(t)))].Items()
	if slices.ContainsFunc(items, func(item Tokens) bool { return len(item) != 1 || item[0].Name() == "" }) {
		return 0
	}
	return len(items)
}

// history matches the names of Snowflake's views and functions that have BIND_VALUES.
var history = regexp.MustCompile(`\bQUERY_HISTORY(_BY_\w+)?\b`)

// CheckAvoidsBindValues says why a statement might read the column BIND_VALUES of the query history.
// A SELECT from the history has to name its columns, since it could take that one without a word.
func (t Tokens) CheckAvoidsBindValues() error {
	// A list of aliases renames columns by position, and BIND_VALUES comes far later than this.
	const harmlessAliases = 30
	for i, token := range t {
		value := strings.ToUpper(token.Value())
		if strings.Contains(value, "BIND_VALUES") {
			return errors.New("it names BIND_VALUES")
		} else if !history.MatchString(value) {
			continue
		}
		start, end := t.selectAround(i)
		for j := start; j < end; j++ {
			if t.isAllColumns(j) || t.Is(j, "$") || (t.Is(j, "(") && t.countNames(j) > harmlessAliases) {
				return errors.New("it takes columns of QUERY_HISTORY by * or by position; name each one")
			}
		}
	}
	return nil
}

// selectAround returns the bounds of the innermost SELECT that holds the token at i, up to the end of its brackets.
func (t Tokens) selectAround(i int) (start, end int) {
	depth := t[i].Depth
	for start = i; start > 0 && (t[start].Depth > depth || !t.Is(start, "SELECT") || t.Is(start-1, ".", ":")); start-- {
		depth = min(depth, t[start-1].Depth)
	}
	for end = i; end < len(t) && t[end].Depth >= depth; {
		end++
	}
	return start, end
}

// isAllColumns reports whether the token at i is a star that neither multiplies nor counts.
func (t Tokens) isAllColumns(i int) bool {
	isFirst := t.Is(i-1, "SELECT", "DISTINCT", "ALL", ",", ".", "(", "{", "[") || t.Is(i-2, "TOP")
	return t.Is(i, "*") && (isFirst || t.Is(i+1, "FROM")) && (!t.Is(i-2, "COUNT") || !t.Is(i+1, ")"))
}
