package dialect

import "strings"

// Name is the dot-separated parts of an object's name, each in its stored letter case.
type Name []string

// ParseName reads a name as it is written in SQL or in a connection's settings.
func ParseName(text string) (Name, error) {
	p, err := NewParser(text)
	if err != nil {
		return nil, err
	}
	name := p.Name()
	return name, p.End()
}

// String spells the name for SQL, with quotes only where they are needed. Different names never spell alike.
func (n Name) String() string {
	parts := make([]string, len(n))
	for i, part := range n {
		parts[i] = part
		if part == "" || !isLetter(part[0]) || span(part, isWordByte) < len(part) || part != strings.ToUpper(part) || isReserved(part) {
			parts[i] = doubleQuote(part)
		}
	}
	return strings.Join(parts, ".")
}

// Last returns the name without its database and schema.
func (n Name) Last() string { return n[len(n)-1] }

// Storage returns the DuckDB table that holds the rows of a fully qualified name.
func (n Name) Storage() string { return identifier(n.String()) }

// identifier spells a name for DuckDB, which ignores letter case even within quotes. A caret marks
// each lower-case letter to keep them apart, and the prefix keeps DuckDB's own names out of reach.
func identifier(name string) string {
	var b strings.Builder
	b.WriteByte('$')
	for _, r := range name {
		if r == '^' || 'a' <= r && r <= 'z' {
			b.WriteByte('^')
		}
		b.WriteRune(r)
	}
	return doubleQuote(b.String())
}

// OriginalName returns the Snowflake name behind a name that DuckDB reports.
func OriginalName(stored string) string {
	return strings.NewReplacer("^^", "^", "^", "").Replace(strings.TrimPrefix(stored, "$"))
}

func doubleQuote(s string) string { return `"` + strings.ReplaceAll(s, `"`, `""`) + `"` }

// isReserved reports whether a word is a name only within quotes.
func isReserved(word string) bool {
	switch word {
	case "ALL", "ALTER", "AND", "ANY", "AS", "BETWEEN", "BY", "CHECK", "COLUMN", "CONNECT", "CREATE", "CURRENT",
		"DELETE", "DISTINCT", "DROP", "ELSE", "EXISTS", "FOLLOWING", "FOR", "FROM", "GRANT", "GROUP", "HAVING",
		"ILIKE", "IN", "INCREMENT", "INSERT", "INTERSECT", "INTO", "IS", "LIKE", "MINUS", "NOT", "NULL", "OF", "ON",
		"OR", "ORDER", "QUALIFY", "REGEXP", "REVOKE", "RLIKE", "ROW", "ROWS", "SAMPLE", "SELECT", "SET", "SOME",
		"START", "TABLE", "TABLESAMPLE", "THEN", "TO", "TRIGGER", "UNION", "UNIQUE", "UPDATE", "VALUES", "WHENEVER",
		"WHERE", "WITH":
		return true
	}
	return false
}

// startsClause reports whether a word that may be a name is, after a table or an expression, not an alias.
func startsClause(word string) bool {
	switch word {
	case "CROSS", "EXCEPT", "FETCH", "FULL", "INNER", "JOIN", "LEFT", "LIMIT", "NATURAL", "OFFSET", "RIGHT", "USING":
		return true
	}
	return false
}
