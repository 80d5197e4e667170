package sqltext

import (
	"slices"
	"strings"
)

// Tokens is a statement, or a stretch of one.
type Tokens []Token

// String returns the stretch as it was written, with the spaces and comments within it.
func (t Tokens) String() string {
	var sql strings.Builder
	for i, token := range t {
		if i > 0 {
			sql.WriteString(token.blanks)
		}
		sql.WriteString(token.Text)
	}
	return sql.String()
}

// Is reports whether there is a token at i, and it is one of these words, in any letter case, or symbols.
func (t Tokens) Is(i int, texts ...string) bool {
	matches := func(text string) bool { return strings.EqualFold(t[i].Text, text) }
	return i >= 0 && i < len(t) && slices.ContainsFunc(texts, matches)
}

// After returns the place after the bracket that closes the one at i.
func (t Tokens) After(i int) int {
	depth := t[i].Depth
	for i++; i < len(t) && t[i].Depth > depth; {
		i++
	}
	return i + 1
}

// Name returns the token as Snowflake stores a name, or "" if it can be none.
func (t Token) Name() string {
	switch t.Kind {
	case Word:
		return strings.ToUpper(t.Text)
	case QuotedName:
		return strings.ReplaceAll(t.Text[1:len(t.Text)-1], `""`, `"`)
	default:
		return ""
	}
}

// Clause returns the place of the first of the keywords from start on, outside any brackets, or len(t).
func (t Tokens) Clause(start int, keywords ...string) int {
	for i := start; i < len(t); i++ {
		if t[i].Depth == t[0].Depth && t.Is(i, keywords...) && !t.Is(i-1, ".", ":") {
			return i
		}
	}
	return len(t)
}

// Items cuts a list at the commas outside brackets.
func (t Tokens) Items() (items []Tokens) {
	for len(t) > 0 {
		comma := t.Clause(0, ",")
		items, t = append(items, t[:comma]), t[min(comma+1, len(t)):]
	}
	return items
}

// Mentions reports whether the token at i is that name, other than as part of a path, as a type or as a function's.
func (t Tokens) Mentions(i int, name string) bool {
	return t[i].Name() == name && !t.Is(i-1, ".", ":") && !t.Is(i+1, "(", ".")
}
