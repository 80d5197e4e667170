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
	tokens       sqltext.Tokens
	placeholders []int // into tokens
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (q *CustomQuery) UnmarshalText(text []byte) (err error) {
	q.tokens, err = sqltext.Query(string(text))
	if errors.Is(err, sqltext.ErrNoQuery) {
		return errors.New("must be a SELECT")
	} else if err != nil {
		return err
	}
	q.placeholders = bareRangeWords(q.tokens)
	spellings, hasEnd := map[string]bool{}, false
	for _, i := range q.placeholders {
		if q.tokens.Is(i, endPlaceholder) {
			hasEnd = true
		} else {
			spellings[q.tokens[i].Text] = true
		}
	}
	// Next to STARTTIME, or without an ENDTIME, a bare startTime is the column.
	if spellings[startPlaceholder] || !hasEnd {
		q.placeholders = slices.DeleteFunc(q.placeholders, func(i int) bool {
			return q.tokens.Is(i, startPlaceholder) && q.tokens[i].Text != startPlaceholder
		})
	} else if len(spellings) > 1 {
		return errors.New("spells startTime in several ways; write the placeholder as STARTTIME, so that the others are the column")
	}
	return nil
}

// bareRangeWords finds the two words, except where they can only name a column: as an alias, in
// a qualified name, as a whole item of a select list, and in front of BETWEEN.
func bareRangeWords(t sqltext.Tokens) (found []int) {
	inSelectList := map[int]bool{} // by depth
	for i, token := range t {
		switch {
		case t.Is(i, "(", "[", "{"):
			inSelectList[token.Depth+1] = false
		case t.Is(i, "SELECT", "FROM"):
			inSelectList[token.Depth] = t.Is(i, "SELECT")
		case t.Is(i, startPlaceholder, endPlaceholder):
			isItem := inSelectList[token.Depth] && t.Is(i-1, "SELECT", "DISTINCT", ",") && t.Is(i+1, ",", "FROM")
			if !isItem && !t.Is(i-1, "AS", ".", ":") && !t.Is(i+1, ".", "BETWEEN") {
				found = append(found, i)
			}
		}
	}
	return found
}

func (q CustomQuery) isSet() bool { return q.tokens != nil }

func (q CustomQuery) mentions(word string) bool {
	return slices.ContainsFunc(q.tokens, func(token sqltext.Token) bool { return token.Name() == word })
}

func (q CustomQuery) hasStart() bool {
	return slices.ContainsFunc(q.placeholders, func(i int) bool { return q.tokens.Is(i, startPlaceholder) })
}

// sql returns a query for at least the range, whether it compares with BETWEEN, > or <. The
// bounds are plain strings in the session's zone, so they compare with timestamps and with text.
func (q CustomQuery) sql(r Range) string {
	tokens := slices.Clone(q.tokens)
	for _, i := range q.placeholders {
		bound := r.To.Add(time.Second - 1)
		if tokens.Is(i, startPlaceholder) {
			bound = r.From.Add(-time.Second)
		}
		tokens[i].Text = sqltext.Quote(bound.Format(time.DateTime))
	}
	return tokens.String()
}
