package dialect

import (
	"strconv"
	"strings"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

// Location is a named stage and a path in it, which has no leading slash.
type Location struct {
	Stage Name
	Path  string
}

// Location reads @stage/path, bare or as a string.
func (p *Parser) Location() Location {
	next := p.peek(0)
	written, marked := strings.CutPrefix(next.text, "@")
	quoted := false
	end := span(written, func(c byte) bool {
		quoted = quoted != (c == '"')
		return quoted || c != '/'
	})
	stage, err := ParseName(written[:end])
	if !marked || err != nil || next.kind != stageToken && next.kind != stringToken {
		p.unexpected()
		return Location{Stage: Name{""}}
	}
	p.next()
	return Location{stage, strings.TrimPrefix(written[end:], "/")}
}

func (t *Translator) stagedRows() string {
	location, options := t.Location(), map[string]string{}
	if t.Is("(") {
		parenthesized(t.Parser, func() bool {
			name := t.Expect("FILE_FORMAT", "PATTERN")
			t.Expect("=>")
			options[name] = t.propertyValue()
			return true
		})
	}
	sql, err := t.env.Catalog.StagedRows(location, options)
	t.Fail(err)
	return sql
}

// Signer makes the links to a stage's files: Prefix, the escaped path, and the parameters expires,
// in Unix seconds, and signature, which is the SHA-256 in hex of Key, the expiry, a slash and the path.
type Signer struct {
	Prefix, Key string
	MaxSeconds  int
}

// presignedURL reads the rest of a call of GET_PRESIGNED_URL.
func (t *Translator) presignedURL() expression {
	stage := t.Location().Stage
	t.Expect(",")
	path, seconds := t.expression(), numberLiteral("3600")
	if t.Accept(",") {
		seconds = t.expression()
	}
	t.Expect(")")
	signer, err := t.env.Catalog.Signer(stage)
	t.Fail(err)
	n, err := strconv.Atoi(seconds.value)
	if err != nil || n < 1 || n > signer.MaxSeconds {
		t.Fail(sferr.Compilation(sferr.InvalidValue, "Presigned URL expiry time is invalid. Must be between 1 and %d seconds.", signer.MaxSeconds))
	}
	expires := stringLiteral(strconv.FormatInt(t.env.Now.Unix()+int64(n), 10))
	return expression{kind: Text, sql: fill(
		`($1 || replace(url_encode($t2), '%2F', '/') || '?expires=' || $3 || '&signature=' || sha256($4 || $3 || '/' || $t2))`,
		[]expression{stringLiteral(signer.Prefix), path, expires, stringLiteral(signer.Key)})}
}

// Unload is what COPY INTO a location writes, in DuckDB's SQL.
type Unload struct {
	// Source is a table or a query in parentheses.
	Source    string
	partition string
}

// Partitioned reports whether the statement has a PARTITION BY.
func (u Unload) Partitioned() bool { return u.partition != "" }

// Unload reads what follows FROM in COPY INTO a location, up to the options.
func (t *Translator) Unload() Unload {
	var u Unload
	if t.Is("(") {
		u.Source = t.subquery()
	} else {
		u.Source = t.table(t.Name())
	}
	if t.Accept("PARTITION BY") {
		u.partition = toText(t.sum()).sql
	}
	return u
}

// UnloadQuery returns a query for each row's partition, followed by its values as the text that
// a file holds. Dates and times take the format of their kind, and a variant is JSON.
func (t *Translator) UnloadQuery(u Unload, columns []Column, formats map[Kind]string) string {
	items := []string{"''"}
	if u.Partitioned() {
		items[0] = "coalesce(" + u.partition + ", '_NULL_')"
	}
	for i, column := range columns {
		e := expression{sql: columnAt(strconv.Itoa(i + 1)), kind: column.Kind}
		switch format := formats[column.Kind]; {
		case format != "":
			e = t.formatTime(e, format)
		case column.Kind == Variant:
			e = expression{sql: jsonText(e)}
		default:
			e = toText(e)
		}
		items = append(items, e.sql)
	}
	return "SELECT " + commas(items) + " FROM " + u.Source
}

// TextArguments reads the arguments of a procedure, and returns a query for their values as text.
func (t *Translator) TextArguments() string {
	return "SELECT " + commas(parenthesized(t.Parser, func() string { return toText(t.expression()).sql }))
}
