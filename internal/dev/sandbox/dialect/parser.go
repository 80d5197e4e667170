package dialect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

// Parser walks the tokens of one statement.
//
// Its first failure sticks and skips the remaining tokens, so a grammar reads straight through and
// asks End once, before it acts on what it read.
type Parser struct {
	source string
	tokens []token
	at     int
	err    error
	binds  map[string]Bind
}

// NewParser starts on text, which must hold exactly one statement.
func NewParser(text string) (*Parser, error) {
	tokens, err := tokenize(text)
	if err != nil {
		return nil, err
	}
	statements := splitTokens(tokens)
	if len(statements) != 1 {
		return nil, sferr.New(sferr.StatementCount, "Actual statement count %d did not match the desired statement count 1.", len(statements))
	}
	return &Parser{source: text, tokens: statements[0]}, nil
}

// IgnoreQuotedCase upper-cases quoted names too, as QUOTED_IDENTIFIERS_IGNORE_CASE does.
func (p *Parser) IgnoreQuotedCase() {
	for i, t := range p.tokens {
		if t.kind == quotedToken {
			p.tokens[i].text = strings.ToUpper(t.text)
		}
	}
}

// Mentions reports whether a keyword or symbol is anywhere in the statement.
func (p *Parser) Mentions(word string) bool {
	return slices.ContainsFunc(p.tokens, func(t token) bool { return t.text == word && (t.kind == wordToken || t.kind == symbolToken) })
}

// TakeRest consumes and returns the text that has not been read yet.
func (p *Parser) TakeRest() string {
	rest := p.source[p.peek(0).start:]
	p.at = len(p.tokens)
	return rest
}

// Is reports whether a phrase comes next: keywords in upper case and symbols, separated by spaces.
func (p *Parser) Is(phrase string) bool {
	ahead := 0
	for word := range strings.SplitSeq(phrase, " ") {
		if t := p.peek(ahead); t.text != word || t.kind != wordToken && t.kind != symbolToken {
			return false
		}
		ahead++
	}
	return true
}

// Accept consumes a phrase if it comes next.
func (p *Parser) Accept(phrase string) bool {
	if !p.Is(phrase) {
		return false
	}
	p.at += 1 + strings.Count(phrase, " ")
	return true
}

// AcceptAny consumes and returns the first of the phrases that comes next, or returns "".
func (p *Parser) AcceptAny(phrases ...string) string {
	for _, phrase := range phrases {
		if p.Accept(phrase) {
			return phrase
		}
	}
	return ""
}

// Expect is AcceptAny, but fails if none of the phrases comes next.
func (p *Parser) Expect(phrases ...string) string {
	phrase := p.AcceptAny(phrases...)
	if phrase == "" {
		p.unexpected()
	}
	return phrase
}

// Ident reads one part of a name.
func (p *Parser) Ident() string {
	if !p.atIdent() {
		p.unexpected()
	}
	return p.next().text
}

// Name reads a name of one or more parts.
func (p *Parser) Name() Name {
	if p.Accept("IDENTIFIER (") {
		name, err := ParseName(p.boundText())
		p.Fail(err)
		p.Expect(")")
		if err != nil {
			return Name{""}
		}
		return name
	}
	name := Name{p.Ident()}
	for !p.Is(". *") && p.Accept(".") {
		name = append(name, p.Ident())
	}
	return name
}

// Text reads a string literal.
func (p *Parser) Text() string { return p.take(stringToken) }

// boundText reads a string literal, or a bind that stands for one.
func (p *Parser) boundText() string {
	if next := p.peek(0); next.kind == bindToken && p.binds[next.text].Value != nil {
		return *p.binds[p.next().text].Value
	}
	return p.Text()
}

// Fail records err, unless it is nil or something has failed already.
func (p *Parser) Fail(err error) {
	if err != nil && p.err == nil {
		p.err, p.at = err, len(p.tokens)
	}
}

// End returns the first failure. Tokens that are left over are one.
func (p *Parser) End() error {
	if p.at < len(p.tokens) {
		p.unexpected()
	}
	return p.err
}

func (p *Parser) peek(ahead int) token {
	if p.at+ahead < len(p.tokens) {
		return p.tokens[p.at+ahead]
	}
	return token{start: len(p.source), end: len(p.source)}
}

func (p *Parser) next() token {
	t := p.peek(0)
	p.at = min(p.at+1, len(p.tokens))
	return t
}

func (p *Parser) take(kind tokenKind) string {
	if p.peek(0).kind != kind {
		p.unexpected()
	}
	return p.next().text
}

// Integer reads a whole number without a sign.
func (p *Parser) Integer() int {
	n, err := strconv.Atoi(p.peek(0).text)
	if err != nil {
		p.unexpected()
	}
	p.take(numberToken)
	return n
}

func (p *Parser) atIdent() bool {
	t := p.peek(0)
	return t.kind == quotedToken || t.kind == wordToken && !isReserved(t.text)
}

func (p *Parser) unexpected() {
	t := p.peek(0)
	found := p.source[t.start:t.end]
	if t.kind == endToken {
		found = "<EOF>"
	}
	p.Fail(syntaxError(p.source, t.start, found))
}

// List reads one or more items separated by commas.
func List[T any](p *Parser, item func() T) []T {
	items := []T{item()}
	for p.Accept(",") {
		items = append(items, item())
	}
	return items
}

func parenthesized[T any](p *Parser, item func() T) []T {
	p.Expect("(")
	items := List(p, item)
	p.Expect(")")
	return items
}

func commas(items []string) string { return strings.Join(items, ", ") }
