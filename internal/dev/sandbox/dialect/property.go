package dialect

import "strings"

// Property is a NAME = value setting. A bare word is upper-cased.
type Property struct {
	Name string
	// Value joins a list's items by commas.
	Value string
	List  []string
	// Nested holds the settings within parentheses, as after FILE_FORMAT =.
	Nested []Property
}

// Properties reads settings for as long as there are any.
func (p *Parser) Properties() []Property { return p.properties(true) }

func (p *Parser) properties(outermost bool) []Property {
	var properties []Property
	for p.atProperty(0) {
		property := Property{Name: p.next().text}
		p.Expect("=")
		switch {
		case p.Accept("( )"):
		case outermost && p.Is("(") && p.atProperty(1):
			p.Expect("(")
			property.Nested = p.properties(false)
			p.Expect(")")
		case p.Is("("):
			property.List = parenthesized(p, p.propertyValue)
		default:
			property.List = []string{p.propertyValue()}
		}
		property.Value = strings.Join(property.List, ",")
		properties = append(properties, property)
		p.Accept(",")
	}
	return properties
}

func (p *Parser) atProperty(ahead int) bool {
	return p.peek(ahead).kind == wordToken && p.peek(ahead+1).kind == symbolToken && p.peek(ahead+1).text == "="
}

func (p *Parser) propertyValue() string {
	if kind := p.peek(0).kind; kind == stringToken || kind == numberToken || p.Is("NULL") {
		return p.next().text
	}
	return strings.Join(p.Name(), ".")
}
