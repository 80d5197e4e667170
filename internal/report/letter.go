package report

import (
	_ "embed"
	"fmt"
	"html"
	"html/template"
	"sort"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const (
	// A table that is wider than phoneWidth characters becomes a card for each row on a phone.
	phoneWidth = 40
	// textWidth is the same for the plain-text part.
	textWidth    = 72
	minuteLayout = "2006-01-02 15:04 MST"
)

//go:embed letter.html
var letterSource string

var letterTemplate = template.Must(template.New("letter").Funcs(template.FuncMap{"lines": htmlLines}).Parse(letterSource))

// letter is what a mail says. Its exported fields are for the template.
type letter struct {
	Subject, Body, Summary, Footer string
	Link                           *link
	Headings                       []heading
	Rows                           template.HTML
	AsCards                        bool

	result *result
	// shown is how many of the result's rows are in the mail itself.
	shown int
}

type link struct{ URL, Name, Expires string }

type heading struct {
	Text      string
	Position  int
	IsNumeric bool
}

// writeLetter returns a mail with as many rows as keep its HTML within maxBytes.
func (a *Account) writeLetter(d *definition, r *result, at time.Time, maxBytes int) (text, page string, err error) {
	l := &letter{Subject: d.subject, Body: d.body, result: r, Footer: fmt.Sprintf("Report %s of account %s, run by snowgauge at %s.", d.name, a.Account, at.In(a.zone()).Format(minuteLayout))}
	if r.file != nil {
		l.Link = &link{URL: r.file.url, Name: r.file.name, Expires: r.file.expires.Format(minuteLayout)}
	}
	var rows []string
	if d.format == FormatTable {
		for _, row := range r.rows {
			rows = append(rows, htmlRow(r.columns, row))
		}
	}
	render := func(shown int) bool {
		l.show(d.format, rows[:shown])
		var out strings.Builder
		err = letterTemplate.Execute(&out, l)
		page = out.String()
		return len(page) <= maxBytes
	}
	if !render(len(rows)) {
		tooMany := sort.Search(len(rows), func(shown int) bool { return !render(shown) })
		if tooMany == 0 {
			return "", "", fmt.Errorf("the introduction alone is over the limit of %d characters", maxBytes)
		}
		render(tooMany - 1)
	}
	return l.plain(), page, err
}

func (l *letter) show(format Format, rows []string) {
	r := l.result
	l.shown, l.Rows, l.Headings = len(rows), template.HTML(strings.Join(rows, "")), nil
	if l.shown > 0 {
		for i, c := range r.columns {
			l.Headings = append(l.Headings, heading{c.heading, i + 1, c.isNumeric})
		}
		_, width := l.widths()
		l.AsCards = width > phoneWidth && len(r.columns) > 1
	}
	switch {
	case r.total == 0:
		l.Summary = "The query returned no rows."
	case format == FormatStage:
		l.Summary = "The file has " + countRows(r.total) + "."
	case format == FormatCSV:
		l.Summary = "The attached file has " + shareOf(r.csvRows, r.total)
	default:
		l.Summary = shareOf(l.shown, r.total)
	}
}

func shareOf(sent, total int) string {
	if sent == total {
		return countRows(total) + "."
	}
	return message.NewPrinter(language.English).Sprintf("%d of %s. %s did not fit and had to be left out.", sent, countRows(total), countRows(total-sent))
}

func countRows(n int) string {
	if n == 1 {
		return "1 row"
	}
	return message.NewPrinter(language.English).Sprintf("%d rows", n)
}

// htmlRow is not part of the template, so that finding out how many rows fit escapes each only once.
func htmlRow(columns []column, row []cell) string {
	var out strings.Builder
	out.WriteString("<tr>")
	for i, c := range row {
		if columns[i].isNumeric {
			out.WriteString("<td align=right>")
		} else {
			out.WriteString("<td>")
		}
		if c.isNull {
			out.WriteString("<i>NULL</i>")
		}
		out.WriteString(string(htmlLines(c.text)) + "</td>")
	}
	return out.String() + "</tr>\n"
}

var lineBreak = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// htmlLines keeps line breaks even in mail readers that ignore style sheets.
func htmlLines(text string) template.HTML {
	return template.HTML(strings.ReplaceAll(html.EscapeString(lineBreak.Replace(text)), "\n", "<br>"))
}

// widths returns how many characters each column needs, and all together. A line break counts as too wide for a line.
func (l *letter) widths() (widths []int, total int) {
	for i, c := range l.result.columns {
		width := utf8.RuneCountInString(c.heading)
		for _, row := range l.result.rows[:l.shown] {
			width = max(width, utf8.RuneCountInString(row[i].String()))
			if strings.ContainsAny(row[i].text, "\r\n") {
				width = max(width, textWidth+1)
			}
		}
		widths, total = append(widths, width), total+width+2
	}
	return widths, total - 2
}

func (l *letter) plain() string {
	var out strings.Builder
	for _, paragraph := range []string{l.Subject, lineBreak.Replace(l.Body), l.Summary} {
		if paragraph != "" {
			out.WriteString(paragraph + "\n\n")
		}
	}
	if l.Link != nil {
		fmt.Fprintf(&out, "%s\n\nThe link works until %s, for anybody who has it.\n\n", l.Link.URL, l.Link.Expires)
	}
	if widths, total := l.widths(); l.shown > 0 && total <= textWidth {
		l.writeAligned(&out, widths)
	} else {
		l.writeRecords(&out)
	}
	return out.String() + l.Footer + "\n"
}

func (l *letter) writeAligned(out *strings.Builder, widths []int) {
	for _, row := range append([][]string{l.result.headings()}, l.result.texts(l.shown)...) {
		line := ""
		for i, text := range row {
			if l.result.columns[i].isNumeric {
				line += fmt.Sprintf("%*s  ", widths[i], text)
			} else {
				line += fmt.Sprintf("%-*s  ", widths[i], text)
			}
		}
		out.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	out.WriteString("\n")
}

func (l *letter) writeRecords(out *strings.Builder) {
	for _, row := range l.result.rows[:l.shown] {
		for i, c := range row {
			fmt.Fprintf(out, "%s: %s\n", l.result.columns[i].heading, strings.ReplaceAll(lineBreak.Replace(c.String()), "\n", "\n  "))
		}
		out.WriteString("\n")
	}
}
