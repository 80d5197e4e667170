package slack

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	kit "github.com/slack-go/slack"
)

// MaxTableRows is the most that a table can show below its header.
const MaxTableRows = 99

const (
	maxColumns    = 20
	maxIntroBytes = 1200
	maxCellBytes  = 300
	// maxRowBytes is shared by the cells of a row, so that the header and one row always fit.
	maxRowBytes = 1500
	// emptyCell is a no-break space: Slack rejects a cell without text.
	emptyCell = "\u00a0"
)

// number is what is aligned to the right, money included.
var number = regexp.MustCompile(`^[-+]?[\d,]*\.?\d+(?:[eE][-+]?\d+)?(?:%| [A-Z]{3})?$`)

// Table is rows to show. All its text may come from outside.
type Table struct {
	Title, Intro string
	// Summary is the text of the notification. Without it, that is the title and the number of rows.
	Summary string
	// Above and Below stand around the table.
	Above, Below []Part
	// Header is empty for a message without rows, such as one with only a link.
	Header []string
	Rows   [][]string
	// TotalRows counts the rows that are not in Rows too.
	TotalRows int
	Link      *Download
}

// Download is a link to the whole result. Label and Expires are optional.
type Download struct {
	URL, Label string
	Expires    time.Time
}

// PostTable makes one attempt to post as much of a table as fits, with a note of what does not.
func (c *Client) PostTable(ctx context.Context, destination string, t Table) error {
	if t.Link != nil && t.Link.markup() == "" {
		return &Error{Destination: destination, Reason: Refused, cause: "the link is not an http or https URL, or is too long for Slack"}
	}
	_, err := c.Post(ctx, destination, t.message())
	return err
}

func (d *Download) markup() Markup {
	link := Link(d.URL, cmp.Or(d.Label, "Download"))
	if link == "" || d.Expires.IsZero() {
		return link
	}
	return link + " (expires " + Date(d.Expires) + ")"
}

func (t Table) message() Message {
	t.TotalRows = max(t.TotalRows, len(t.Rows))
	t.Title = cmp.Or(strings.TrimSpace(t.Title), "Table")
	if t.Summary == "" {
		t.Summary = t.Title
		if len(t.Header) > 0 {
			t.Summary += ": " + Count(t.TotalRows, "row")
		}
	}
	rows := t.cells()
	return Message{
		summary: summaryOf(t.Summary),
		blocks:  blocksOf(t.fit(blockRoom(), rows)),
		plain:   plainOf(t.fit(plainRoom(), rows)),
	}
}

// cells returns the header and the rows that might be shown, cut to size and all of one width.
func (t Table) cells() [][]string {
	if len(t.Header) == 0 || len(t.Rows) == 0 {
		return nil
	}
	width := min(len(t.Header), maxColumns)
	var rows [][]string
	for _, row := range slices.Concat([][]string{t.Header}, t.Rows[:min(len(t.Rows), MaxTableRows)]) {
		cells := make([]string, width)
		for i, text := range row[:min(len(row), width)] {
			cells[i] = ClipLine(text, min(maxCellBytes, maxRowBytes/width))
		}
		rows = append(rows, cells)
	}
	return rows
}

func (t Table) fit(room *room, rows [][]string) []Part {
	head := []Part{Header(t.Title)}
	if t.Link != nil {
		head = append(head, Line(t.Link.markup()))
	}
	room.take(t.leftOut(0))
	head = room.takeEach(head)
	head = slices.Insert(head, 1, room.takeEach([]Part{Text("", t.Intro, maxIntroBytes)})...)
	above, below := room.takeEach(t.Above), room.takeEach(t.Below)

	// The size grows with the rows, so the most that fit can be found by halving.
	shown, most := 0, len(rows)-1
	for shown < most {
		if trial, middle := *room, (shown+most+1)/2; trial.take(tablePart(rows[:middle+1])) {
			shown = middle
		} else {
			most = middle - 1
		}
	}
	var table Part
	if shown > 0 {
		table = tablePart(rows[:shown+1])
	}
	return slices.Concat(head, above, []Part{table, t.leftOut(shown)}, below)
}

func (t Table) leftOut(shown int) Part {
	if len(t.Header) == 0 {
		return Part{}
	}
	if t.TotalRows == 0 {
		return Note("No rows.")
	}
	var missing []string
	if shown < t.TotalRows {
		missing = append(missing, english().Sprintf("%d of %s", t.TotalRows-shown, Count(t.TotalRows, "row")))
	}
	if len(t.Header) > maxColumns {
		missing = append(missing, english().Sprintf("%d of %s", len(t.Header)-maxColumns, Count(len(t.Header), "column")))
	}
	if missing == nil {
		return Part{}
	}
	return Note(Markup("Left out for lack of room: " + strings.Join(missing, " and ") + "."))
}

func tablePart(rows [][]string) Part {
	block, lines := kit.NewTableBlock(""), make([]string, len(rows))
	for i, row := range rows {
		cells := make([]kit.TableCell, len(row))
		for j, text := range row {
			cells[j] = kit.NewTableRawTextCell(cmp.Or(text, emptyCell))
		}
		block.AddRow(cells...)
		lines[i] = strings.Join(row, " | ")
	}
	for column := range rows[0] {
		setting := kit.ColumnSetting{Align: kit.ColumnAlignmentRight}
		if slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" && !number.MatchString(row[column]) }) {
			setting = kit.ColumnSetting{Align: kit.ColumnAlignmentLeft, IsWrapped: true}
		}
		block.ColumnSettings = append(block.ColumnSettings, setting)
	}
	return Part{block: block, plain: Escape(strings.Join(lines, "\n"))}
}
