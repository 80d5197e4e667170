package dialect

import (
	"strconv"
	"strings"

	"github.com/snowgauge/snowgauge/internal/sandbox/sferr"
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
	name := Name{p.Ident()}
	for !p.Is(". *") && p.Accept(".") {
		name = append(name, p.Ident())
	}
	return name
}

// Text reads a string literal.
func (p *Parser) Text() string { return p.take(stringToken) }

// Property is a NAME = value setting. A bare word is upper-cased, and a list is joined by commas.
type Property struct{ Name, Value string }

// Properties reads settings for as long as there are any.
func (p *Parser) Properties() []Property {
	var properties []Property
	for p.peek(0).kind == wordToken && p.peek(1).kind == symbolToken && p.peek(1).text == "=" {
		name := p.next().text
		p.Expect("=")
		properties = append(properties, Property{name, p.propertyValue()})
		p.Accept(",")
	}
	return properties
}

func (p *Parser) propertyValue() string {
	switch {
	case p.Accept("( )"):
		return ""
	case p.Is("("):
		return strings.Join(parenthesized(p, p.Text), ",")
	case p.peek(0).kind == stringToken, p.peek(0).kind == numberToken, p.Is("NULL"):
		return p.next().text
	}
	return strings.Join(p.Name(), ".")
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

func (p *Parser) integer() int {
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
