package qli

import (
	"errors"
	"slices"
	"time"

	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
)

const (
	startPlaceholder = "STARTTIME"
	endPlaceholder   = "ENDTIME"
)

// CustomQuery is a SELECT in which the bare words STARTTIME and ENDTIME stand for the range.
type CustomQuery struct {
	tokens       []sqltext.Token
	placeholders []int // into tokens
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (q *CustomQuery) UnmarshalText(text []byte) (err error) {
	if q.tokens, err = sqltext.Statement(string(text)); err != nil {
		return err
	}
	if !isAny(q.tokens[0], "SELECT", "WITH", "(") {
		return errors.New("must be a SELECT")
	}
	q.placeholders = bareRangeWords(q.tokens)
	spellings, hasEnd := map[string]bool{}, false
	for _, i := range q.placeholders {
		if q.tokens[i].Is(endPlaceholder) {
			hasEnd = true
		} else {
			spellings[q.tokens[i].Text] = true
		}
	}
	// Next to STARTTIME, or without an ENDTIME, a bare startTime is the column.
	if spellings[startPlaceholder] || !hasEnd {
		q.placeholders = slices.DeleteFunc(q.placeholders, func(i int) bool {
			return q.tokens[i].Is(startPlaceholder) && q.tokens[i].Text != startPlaceholder
		})
	} else if len(spellings) > 1 {
		return errors.New("spells startTime in several ways; write the placeholder as STARTTIME, so that the others are the column")
	}
	return nil
}

// bareRangeWords finds the two words, except where they can only name a column: as an alias, in
// a qualified name, as a whole item of a select list, and in front of BETWEEN.
func bareRangeWords(tokens []sqltext.Token) (found []int) {
	var words []int
	for i, token := range tokens {
		if !token.IsBlank() {
			words = append(words, i)
		}
	}
	word := func(n int) sqltext.Token {
		if n < 0 || n >= len(words) {
			return sqltext.Token{}
		}
		return tokens[words[n]]
	}
	inSelectList := []bool{false} // for each open parenthesis
	for n, i := range words {
		depth, before, after := len(inSelectList)-1, word(n-1), word(n+1)
		switch token := tokens[i]; {
		case token.Is("("):
			inSelectList = append(inSelectList, false)
		case token.Is(")") && depth > 0:
			inSelectList = inSelectList[:depth]
		case isAny(token, "SELECT", "FROM"):
			inSelectList[depth] = token.Is("SELECT")
		case isAny(token, startPlaceholder, endPlaceholder):
			isItem := inSelectList[depth] && isAny(before, "SELECT", "DISTINCT", ",") && isAny(after, ",", "FROM")
			if !isItem && !isAny(before, "AS", ".", ":") && !isAny(after, ".", "BETWEEN") {
				found = append(found, i)
			}
		}
	}
	return found
}

func isAny(token sqltext.Token, texts ...string) bool { return slices.ContainsFunc(texts, token.Is) }

func (q CustomQuery) isSet() bool { return q.tokens != nil }

func (q CustomQuery) mentions(word string) bool {
	return slices.ContainsFunc(q.tokens, func(token sqltext.Token) bool { return token.Is(word) })
}

func (q CustomQuery) hasStart() bool {
	return slices.ContainsFunc(q.placeholders, func(i int) bool { return q.tokens[i].Is(startPlaceholder) })
}

// sql returns a query for at least the range, whether it compares with BETWEEN, > or <. The
// bounds are plain strings in the session's zone, so they compare with timestamps and with text.
func (q CustomQuery) sql(r Range) string {
	tokens := slices.Clone(q.tokens)
	for _, i := range q.placeholders {
		bound := r.To.Add(time.Second - 1)
		if tokens[i].Is(startPlaceholder) {
			bound = r.From.Add(-time.Second)
		}
		tokens[i].Text = sqltext.Quote(bound.Format(time.DateTime))
	}
	return sqltext.Join(tokens)
}
