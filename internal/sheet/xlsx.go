package sheet

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// Excel's own formats #,##0.00 and @. A cell of the second stays text even when it is edited.
const (
	twoDecimals = 4
	plainText   = 49
)

const (
	minWidth = 12
	maxWidth = 60
)

// WriteXLSX writes a workbook with a tab for each table. Numbers show two decimals, and keep all.
func WriteXLSX(out io.Writer, tables ...Table) error {
	book := excelize.NewFile()
	defer book.Close()
	var errs []error
	style := func(format int, isBold bool) int {
		id, err := book.NewStyle(&excelize.Style{NumFmt: format, Font: &excelize.Font{Bold: isBold, Family: "Calibri", Size: 11}})
		errs = append(errs, err)
		return id
	}
	plain, bold := styles{style(plainText, false), style(twoDecimals, false)}, styles{style(plainText, true), style(twoDecimals, true)}
	errs = append(errs, book.SetSheetName(book.GetSheetName(0), tables[0].Name))
	for _, t := range tables {
		errs = append(errs, writeTab(book, t, plain, bold))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	return book.Write(out)
}

type styles struct{ text, number int }

func (s styles) cells(row []any) []any {
	cells := make([]any, len(row))
	for i, cell := range row {
		switch value := cell.(type) {
		case nil:
		case float64:
			cells[i] = excelize.Cell{StyleID: s.number, Value: value}
		case Money:
			cells[i] = excelize.Cell{StyleID: s.number, Value: float64(value)}
		default:
			cells[i] = excelize.Cell{StyleID: s.text, Value: fmt.Sprint(value)}
		}
	}
	return cells
}

func writeTab(book *excelize.File, t Table, plain, bold styles) error {
	if _, err := book.NewSheet(t.Name); err != nil {
		return err
	}
	tab, err := book.NewStreamWriter(t.Name)
	if err != nil {
		return err
	}
	errs := []error{tab.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})}
	header := make([]any, len(t.Header))
	for i, heading := range t.Header {
		header[i] = heading
	}
	for i, width := range widths(slices.Concat([][]any{header}, t.Rows)) {
		errs = append(errs, tab.SetColWidth(i+1, i+1, float64(width)))
	}
	row := 0
	add := func(s styles, cells ...any) {
		row++
		errs = append(errs, tab.SetRow(fmt.Sprint("A", row), s.cells(cells)))
	}
	add(bold, header...)
	for _, cells := range t.Rows {
		add(plain, cells...)
	}
	add(bold, t.Total...)
	row++
	for _, note := range t.Notes {
		add(plain, note)
	}
	return errors.Join(append(errs, tab.Flush())...)
}

// widths fit each column's text. The first row is the header.
func widths(rows [][]any) []int {
	all := slices.Repeat([]int{minWidth}, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			if text, isText := cell.(string); isText {
				all[i] = min(max(all[i], utf8.RuneCountInString(text)+2), maxWidth)
			}
		}
	}
	return all
}
