package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/snowgauge/snowgauge/internal/snowflake/sqltext"
)

// asSeen returns text as it looks: without a BOM or other invisible marks, and with plain spaces and line breaks.
func asSeen(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r):
			return -1
		case unicode.Is(unicode.Zs, r):
			return ' '
		case unicode.In(r, unicode.Zl, unicode.Zp):
			return '\n'
		}
		return r
	}, text)
}

// trimmed is for prose, within which an invisible mark can have a meaning.
func trimmed(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == '\u200B' })
}

var plainQuotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "‘", "'", "’", "'")

// sqlAsSeen leaves strings, quoted names and comments as they are. What a typographic quote or dash
// stands for is not certain, so those are an error.
func sqlAsSeen(sql string) (string, error) {
	tokens, err := sqltext.Split(sql)
	if err != nil && plainQuotes.Replace(sql) != sql {
		return "", fmt.Errorf(`%w; a typographic quote closes nothing, so write ' or "`, err)
	} else if err != nil {
		return "", err
	}
	for i, token := range tokens {
		r, _ := utf8.DecodeRuneInString(token.Text)
		switch {
		case token.Kind != sqltext.Space && token.Kind != sqltext.Symbol:
		case r > unicode.MaxASCII && unicode.Is(unicode.Quotation_Mark, r):
			return "", fmt.Errorf(`it has the typographic quote %c; write ' around text, and " around a name`, r)
		case r > unicode.MaxASCII && unicode.Is(unicode.Dash, r):
			return "", fmt.Errorf("it has the typographic dash %c; write - for a minus, and -- for a comment", r)
		default:
			tokens[i].Text = asSeen(token.Text)
		}
	}
	return sqltext.Join(tokens), nil
}
