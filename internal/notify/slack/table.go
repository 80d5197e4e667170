package slack

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"

	kit "github.com/slack-go/slack"

	"github.com/snowgauge/snowgauge/internal/notify"
)

const (
	// maxRows is the most that a table can show below its header.
	maxRows      = 99
	maxColumns   = 20
	maxCellBytes = 300
	// maxRowBytes is shared by the cells of a row, so that the header and one row always fit.
	maxRowBytes = 1500
	// emptyCell is a no-break space: Slack rejects a cell without text.
	emptyCell = "\u00a0"
)

// number is what is aligned to the right, money included.
var number = regexp.MustCompile(`^[-+]?[\d,]*\.?\d+(?:[eE][-+]?\d+)?(?:%| [A-Z]{3})?$`)

// fitTable returns the header and as many rows as there is room for, cut to size and all of one width.
func fitTable(t notify.Table, room *room) (body []part, shown int) {
	width := min(len(t.Header), maxColumns)
	if width == 0 {
		return nil, 0
	}
	var rows [][]string
	for _, row := range slices.Concat([][]notify.Cell{notify.Row(t.Header...)}, t.Rows[:min(len(t.Rows), maxRows)]) {
		texts := make([]string, width)
		for i, cell := range row[:min(len(row), width)] {
			texts[i] = notify.ClipLine(cell.Text, min(maxCellBytes, maxRowBytes/width))
		}
		rows = append(rows, texts)
	}
	shown = sort.Search(len(rows)-1, func(last int) bool {
		trial := *room
		return !trial.take(tablePart(rows[:last+2]))
	})
	if shown == 0 {
		return nil, 0
	}
	return []part{tablePart(rows[:shown+1])}, shown
}

func rowsLeftOut(t notify.Table, shown int) notify.Block {
	if len(t.Header) > 0 && t.TotalRows == 0 {
		return notify.Note{{{Text: "No rows."}}}
	}
	var missing []string
	if shown < t.TotalRows {
		missing = append(missing, notify.CountOf(t.TotalRows-shown, t.TotalRows, "row"))
	}
	if len(t.Header) > maxColumns {
		missing = append(missing, notify.CountOf(len(t.Header)-maxColumns, len(t.Header), "column"))
	}
	if missing == nil {
		return nil
	}
	return notify.Note{{{Text: "Left out for lack of room: " + strings.Join(missing, " and ") + "."}}}
}

func tablePart(rows [][]string) part {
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
		hasText := func(row []string) bool { return row[column] != "" && !number.MatchString(row[column]) }
		if slices.ContainsFunc(rows[1:], hasText) {
			setting = kit.ColumnSetting{Align: kit.ColumnAlignmentLeft, IsWrapped: true}
		}
		block.ColumnSettings = append(block.ColumnSettings, setting)
	}
	return part{block, escape(strings.Join(lines, "\n"))}
}
