package report

import (
	"regexp"
	"strings"
)

// selectList returns what stands between the outermost SELECT and its FROM, if there are both.
func (w words) selectList() words {
	start := w.clause(0, "SELECT") + 1
	end := w.clause(start, "FROM")
	for end < len(w) && (w.is(end-1, "DISTINCT") || (w.is(end+1, "FIRST", "LAST") && w.is(end+2, "OVER", "IGNORE", "RESPECT"))) {
		end = w.clause(end+1, "FROM")
	}
	if end == len(w) {
		return nil
	}
	if w.is(end-1, ",") {
		end--
	}
	return w[start:end]
}

// outputs are the names that a select list gives its columns.
type outputs struct {
	names map[string]bool
	// aliases may be the names of a table's columns too. One that is seen to be, as in SUM(x) AS x, has its expression.
	aliases map[string]words
}

func outputsOf(list words) outputs {
	for list.is(0, "DISTINCT", "ALL") {
		list = list[1:]
	}
	if list.is(0, "TOP") && len(list) > 2 {
		list = list[2:]
	}
	o := outputs{names: map[string]bool{}, aliases: map[string]words{}}
	for _, item := range list.split() {
		last := len(item) - 1
		switch {
		case item.is(0, "*"), item.is(1, ".") && item.is(2, "*"): // with REPLACE or RENAME
			for i := range item {
				if item.is(i-1, "AS") {
					o.aliases[item[i].name()] = nil
				}
			}
		case last < 0 || item[last].name() == "" || item.is(last, "END"):
		case last == 0, last == 2 && item.is(1, "."):
			o.names[item[last].name()] = true
		case item.is(last-1, "AND", "OR", "NOT", "LIKE", "ILIKE", "RLIKE", "REGEXP", "FROM"):
		case item.is(last-1, ")", "]"), item[last-1].name() != "", strings.HasSuffix(item[last-1].Text, "'"):
			name, expression := item[last].name(), item[:last]
			if item.is(last-1, "AS") {
				expression = item[:last-1]
			}
			o.names[name], o.aliases[name] = true, nil
			for i := range expression {
				if expression.mentions(i, name) {
					o.aliases[name] = expression
				}
			}
		}
	}
	return o
}

var aggregate = regexp.MustCompile(`^(SUM|AVG|MEDIAN|MODE|LISTAGG|ANY_VALUE|COUNT(_IF)?|(MIN|MAX)(_BY)?|(STDDEV|VAR|APPROX|PERCENTILE)\w*|\w+_AGG)$`)

// selectable rewrites a term of ORDER BY for the select list, where a table's column hides an alias of the same name.
func (o outputs) selectable(term words, statement string) (text string, hasAlias bool) {
	var out strings.Builder
	copied, aggregateEnd := term[0].start, 0
	for i, w := range term {
		if i >= aggregateEnd && term.is(i+1, "(") && aggregate.MatchString(w.name()) {
			aggregateEnd = term.after(i + 1)
		}
		expression, isAlias := o.aliases[w.name()]
		if !isAlias || !term.mentions(i, w.name()) {
			continue
		}
		if hasAlias = true; expression != nil && i >= aggregateEnd {
			out.WriteString(statement[copied:w.start] + "(" + expression.in(statement) + ")")
			copied = w.end
		}
	}
	return out.String() + statement[copied:term[len(term)-1].end], hasAlias
}
