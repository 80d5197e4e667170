package report

import (
	"strings"

	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
)

// word is a token that means something.
type word struct {
	sqltext.Token
	// start and end are its place in the statement.
	start, end int
	// depth counts the brackets around it. A bracket is outside itself.
	depth int
}

// words is a statement, or a stretch of one, without its spaces and comments.
type words []word

// wordsOf takes a statement that oneStatement has returned.
func wordsOf(statement string) (all words) {
	tokens, _ := sqltext.Split(statement) // it has been split before
	offset, depth := 0, 0
	for _, token := range tokens {
		if token.Is(")") || token.Is("]") || token.Is("}") {
			depth--
		}
		if !token.IsBlank() {
			all = append(all, word{token, offset, offset + len(token.Text), depth})
		}
		if token.Is("(") || token.Is("[") || token.Is("{") {
			depth++
		}
		offset += len(token.Text)
	}
	return all
}

// is reports whether there is a word at i, and it is one of texts.
func (w words) is(i int, texts ...string) bool {
	for _, text := range texts {
		if i >= 0 && i < len(w) && w[i].Is(text) {
			return true
		}
	}
	return false
}

// after returns the place after the bracket that closes the one at i.
func (w words) after(i int) int {
	depth := w[i].depth
	for i++; i < len(w) && w[i].depth > depth; {
		i++
	}
	return i + 1
}

// name returns the word as Snowflake stores a name, or "" if it can be none.
func (w word) name() string {
	switch w.Kind {
	case sqltext.Word:
		return strings.ToUpper(w.Text)
	case sqltext.QuotedName:
		return strings.ReplaceAll(w.Text[1:len(w.Text)-1], `""`, `"`)
	default:
		return ""
	}
}

// clause returns the place of the first of the keywords from start on, outside any brackets, or len(w).
func (w words) clause(start int, keywords ...string) int {
	for i := start; i < len(w); i++ {
		if w[i].depth == w[0].depth && w.is(i, keywords...) && !w.is(i-1, ".", ":") {
			return i
		}
	}
	return len(w)
}

// split cuts a list at the commas outside brackets.
func (w words) split() (parts []words) {
	for len(w) > 0 {
		comma := w.clause(0, ",")
		parts, w = append(parts, w[:comma]), w[min(comma+1, len(w)):]
	}
	return parts
}

// mentions reports whether the word at i is that name, other than as part of a path, as a type or as a function's.
func (w words) mentions(i int, name string) bool {
	return w[i].name() == name && !w.is(i-1, ".", ":") && !w.is(i+1, "(", ".")
}

// in returns the stretch as the statement has it.
func (w words) in(statement string) string { return statement[w[0].start:w[len(w)-1].end] }
