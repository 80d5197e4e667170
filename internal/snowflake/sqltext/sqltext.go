// Package sqltext cuts Snowflake's SQL into words, strings and comments, and quotes text for it. It parses nothing.
package sqltext

import (
	"errors"
	"regexp"
	"strings"
	"time"
)

// Kind is what a token is.
type Kind int

// A Word is a keyword, an unquoted name or a number. A Symbol is any one other character.
const (
	Space Kind = iota
	Comment
	String
	QuotedName
	Word
	Symbol
)

// Token is a piece of a statement, exactly as it was written.
type Token struct {
	Kind Kind
	Text string
}

// One group for each Kind, in order, but for Symbol.
var next = regexp.MustCompile(`^(?s)(?:([\s\pZ\x{FEFF}]+)|((?:--|//)[^\r\n]*|/\*.*?\*/)|('(?:[^'\\]|\\.|'')*'|\$\$.*?\$\$)|("(?:[^"]|"")*")|([\pL\pN_][\pL\pN_$]*)|.)`)

// Split returns tokens that add up to sql.
func Split(sql string) ([]Token, error) {
	var tokens []Token
	for sql != "" {
		match := next.FindStringSubmatchIndex(sql)
		kind := Space
		for kind < Symbol && match[2+2*kind] < 0 {
			kind++
		}
		if kind == Symbol && (sql[0] == '\'' || sql[0] == '"' || strings.HasPrefix(sql, "/*") || strings.HasPrefix(sql, "$$")) {
			return nil, errors.New("a string, a quoted name or a comment is not closed")
		}
		tokens, sql = append(tokens, Token{kind, sql[:match[1]]}), sql[match[1]:]
	}
	return tokens, nil
}

// IsBlank reports whether the token means nothing.
func (t Token) IsBlank() bool { return t.Kind == Space || t.Kind == Comment }

// Is reports whether the token is that word, in any letter case, or that symbol.
func (t Token) Is(text string) bool {
	return (t.Kind == Word || t.Kind == Symbol) && strings.EqualFold(t.Text, text)
}

// Statement returns the tokens of the one statement in sql, without the blanks around it and the semicolons after it.
func Statement(sql string) ([]Token, error) {
	tokens, err := Split(sql)
	if err != nil {
		return nil, err
	}
	for len(tokens) > 0 && tokens[0].IsBlank() {
		tokens = tokens[1:]
	}
	for len(tokens) > 0 && (tokens[len(tokens)-1].IsBlank() || tokens[len(tokens)-1].Is(";")) {
		tokens = tokens[:len(tokens)-1]
	}
	if len(tokens) == 0 {
		return nil, errors.New("there is no statement")
	}
	for i, token := range tokens {
		if token.Is(";") {
			return nil, errors.New("there is more than one statement")
		}
		if token.Is("-") && i+2 < len(tokens) && tokens[i+1].Is(">") && tokens[i+2].Is(">") {
			return nil, errors.New("->> chains several statements")
		}
	}
	return tokens, nil
}

// Join puts tokens together again.
func Join(tokens []Token) string {
	var sql strings.Builder
	for _, token := range tokens {
		sql.WriteString(token.Text)
	}
	return sql.String()
}

var escaper = strings.NewReplacer(`\`, `\\`, `'`, `''`)

// Quote returns text as a string literal, for the places that take no bound argument.
func Quote(text string) string { return "'" + escaper.Replace(text) + "'" }

// Instant returns t as a TIMESTAMP_LTZ, which means the same in any session's time zone.
func Instant(t time.Time) string {
	return "CAST('" + t.UTC().Format("2006-01-02T15:04:05.999999-07:00") + "' AS TIMESTAMP_LTZ)"
}
