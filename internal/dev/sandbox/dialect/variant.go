package dialect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
)

func variantOf(sql string) expression { return expression{sql: sql, kind: Variant} }

// variantMacros keep a timestamp as the text that Snowflake prints for it, and a number without trailing zeros.
const variantMacros = `
CREATE MACRO as_variant(x) AS CASE left(typeof(x), 6)
	WHEN 'TIMEST' THEN to_json(as_text(x))
	WHEN 'DECIMA' THEN CAST(CASE WHEN ends_with(typeof(x), ',0)') THEN CAST(x AS VARCHAR) ELSE rtrim(rtrim(CAST(x AS VARCHAR), '0'), '.') END AS JSON)
	WHEN 'DOUBLE' THEN CAST(regexp_replace(CAST(x AS VARCHAR), '\.0$', '') AS JSON)
	ELSE to_json(x) END;`

func toVariant(e expression) expression {
	sql := "as_variant(" + e.sql + ")"
	switch {
	case e.kind == Variant:
		return e
	case e.kind == Text, e.kind == Boolean, e.sql == "NULL":
		sql = "to_json(" + e.sql + ")"
	}
	return expression{sql: sql, kind: Variant, json: "CAST(" + sql + " AS VARCHAR)"}
}

// path reads the steps after a value, as in v:a.b[0]['c']. Keys keep their letter case.
func (t *Translator) path(e expression) expression {
	for step := t.Expect(":", "["); step != ""; step = t.AcceptAny(":", ".", "[") {
		if step == "[" {
			e = element(e, t.expression())
			t.Expect("]")
			continue
		}
		key := t.peek(0)
		name := t.source[key.start:key.end]
		if key.kind == quotedToken {
			name, _ = scanQuoted(name)
		} else if key.kind != wordToken {
			t.unexpected()
		}
		t.next()
		e = element(e, stringLiteral(name))
	}
	return e
}

// element looks up a key or an index, by way of a JSON pointer.
func element(container, key expression) expression {
	if key.literal {
		return variantOf("json_extract(" + container.sql + ", " + stringSQL("/"+strings.NewReplacer("~", "~0", "/", "~1").Replace(key.value)) + ")")
	}
	return variantOf(fill("json_extract($1, '/' || replace(replace($t2, '~', '~0'), '/', '~1'))", []expression{container, key}))
}

// atPath follows a path that is given as text.
func atPath(e expression, path string) expression {
	for _, key := range strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(`.:[]"'`, r) }) {
		e = element(e, stringLiteral(key))
	}
	return e
}

func (t *Translator) arrayConstant() expression {
	var items []expression
	if !t.Is("]") {
		items = List(t.Parser, t.expression)
	}
	t.Expect("]")
	return array(items)
}

func (t *Translator) objectConstant() expression {
	var pairs [][]expression
	if !t.Is("}") {
		pairs = List(t.Parser, func() []expression {
			key := stringLiteral(t.Text())
			t.Expect(":")
			return []expression{key, t.expression()}
		})
	}
	t.Expect("}")
	return withoutNulls(object(slices.Concat(pairs...)))
}

func array(items []expression) expression {
	values := make([]expression, len(items))
	for i, item := range items {
		values[i] = toVariant(item)
	}
	return variantOf(call("json_array", values...).sql)
}

// object sorts the keys, as Snowflake does.
func object(keysAndValues []expression) expression {
	pairs := slices.Collect(slices.Chunk(keysAndValues, 2))
	slices.SortStableFunc(pairs, func(a, b []expression) int { return cmp.Compare(a[0].value, b[0].value) })
	// Joining text is several times faster than json_object, which parses each value again.
	parts, separator := []string{"'{'"}, "''"
	for _, pair := range pairs {
		label := "concat(" + separator + ", " + jsonText(toVariant(toText(pair[0]))) + ", ':')" // DuckDB folds this into one constant
		parts, separator = append(parts, label, "coalesce("+jsonText(toVariant(pair[len(pair)-1]))+", 'null')"), "','"
	}
	text := "concat(" + commas(parts) + ", '}')"
	return expression{sql: "CAST(" + text + " AS JSON)", kind: Variant, json: text}
}

// jsonText prints a variant without white space.
func jsonText(e expression) string { return cmp.Or(e.json, "CAST(json("+e.sql+") AS VARCHAR)") }

func withoutNulls(object expression) expression {
	return variantOf("json_merge_patch(CAST('{}' AS JSON), " + object.sql + ")")
}

func variantFunction(name string, args []expression) (expression, bool) {
	switch name {
	case "ARRAY_CONSTRUCT":
		return array(args), true
	case "OBJECT_CONSTRUCT":
		return withoutNulls(object(args)), len(args)%2 == 0
	case "OBJECT_CONSTRUCT_KEEP_NULL":
		return object(args), len(args)%2 == 0
	}
	template, kind := "", Variant
	switch signature(name, args) {
	case "TO_VARIANT/1", "TO_OBJECT/1":
		return toVariant(args[0]), true
	case "GET/2":
		return element(args[0], args[1]), true
	case "GET_PATH/2":
		return atPath(args[0], args[1].value), args[1].isString()
	case "PARSE_JSON/1":
		template = "CAST($1 AS JSON)"
	case "TRY_PARSE_JSON/1":
		template = "TRY_CAST($1 AS JSON)"
	case "OBJECT_KEYS/1":
		template = "to_json(list_sort(json_keys($1)))"
	case "SPLIT/2":
		template = "to_json(string_split($t1, $t2))"
	case "ARRAY_CAT/2":
		template = "(CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN to_json(list_concat(json_extract($1, '$[*]'), json_extract($2, '$[*]'))) END)"
	case "TO_JSON/1":
		return expression{sql: jsonText(args[0]), kind: Text}, true
	case "ARRAY_TO_STRING/2":
		template, kind = "array_to_string(json_extract_string($1, '$[*]'), $2)", Text
	case "TYPEOF/1":
		template, kind = "(CASE json_type($1) WHEN 'UBIGINT' THEN 'INTEGER' WHEN 'BIGINT' THEN 'INTEGER' WHEN 'DOUBLE' THEN 'DECIMAL' "+
			"WHEN 'NULL' THEN 'NULL_VALUE' ELSE json_type($1) END)", Text
	case "ARRAY_SIZE/1":
		template, kind = "(CASE json_type($1) WHEN 'ARRAY' THEN CAST(json_array_length($1) AS BIGINT) END)", Fixed
	case "ARRAY_CONTAINS/2":
		template, kind = "list_contains(json_extract($2, '$[*]'), to_json($1))", Boolean
	case "IS_ARRAY/1", "IS_OBJECT/1", "IS_VARCHAR/1", "IS_BOOLEAN/1", "IS_NULL_VALUE/1":
		template, kind = "(json_type($1) = '"+strings.Split(name, "_")[1]+"')", Boolean
	default:
		return expression{}, false
	}
	return expression{sql: fill(template, args), kind: kind}, true
}

// flatten reads FLATTEN's arguments, and returns a lateral subquery with its six columns.
func (t *Translator) flatten() string {
	var input expression
	path, mode, outer := "", "BOTH", false
	position := 0
	parenthesized(t.Parser, func() bool {
		name := strconv.Itoa(position)
		position++
		if t.peek(1).text == "=>" {
			name = t.next().text
			t.Expect("=>")
		}
		switch value := t.expression(); {
		case name == "INPUT", name == "0":
			input = value
		case name == "PATH", name == "1":
			path = value.value
		case name == "OUTER", name == "2":
			outer = value.sql == "TRUE"
		case name == "MODE":
			mode = strings.ToUpper(value.value)
		case name != "RECURSIVE" || value.sql != "FALSE":
			t.Fail(sferr.Compilation(sferr.Unsupported, "Unsupported feature 'FLATTEN with %s'.", name))
		}
		return true
	})
	if input.kind != Variant && input.kind != "" {
		t.Fail(sferr.Compilation(sferr.ArgumentTypes, "invalid type [%s] for parameter 'INPUT'", input.kind))
	}
	t.Generates = true

	// Several unnests in one list advance together, and the shorter ones are padded with NULL.
	padding := "[]"
	if outer {
		padding = "[1]"
	}
	return fill(`LATERAL (SELECT CAST(hash(whole) >> 1 AS BIGINT) AS "$SEQ", label AS "$KEY", coalesce(label, '[' || place || ']') AS "$PATH",
		place AS "$INDEX", coalesce(item, member) AS "$VALUE", whole AS "$THIS" FROM (
		SELECT whole, unnest(items) AS item, unnest(range(len(items))) AS place, unnest(members) AS member,
			unnest(CASE WHEN len(members) > 0 THEN json_keys(whole) END) AS label, unnest(CAST(`+padding+` AS INTEGER[])) FROM (
		SELECT whole, CASE WHEN $2 <> 'OBJECT' THEN json_extract(whole, '$[*]') END AS items,
			CASE WHEN $2 <> 'ARRAY' THEN json_extract(whole, '$.*') END AS members FROM (SELECT CAST($1 AS JSON) AS whole))))`,
		[]expression{atPath(input, path), stringLiteral(mode)})
}
