package sheet_test

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"strings"
	"testing"

	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/sheet"
)

// inCSV holds each text, and how a CSV file has it.
var inCSV = [][2]string{
	{"=1+1", "'=1+1"}, {" @SUM(A1)", "' @SUM(A1)"}, {"\t-2+3", "'\t-2+3"}, {"＝1", "'＝1"},
	{`a,"b"`, `a,"b"`}, {"Zoë’s 東京", "Zoë’s 東京"}, {"007", "007"}, {"<f>1</f>", "<f>1</f>"},
}

func table() sheet.Table {
	t := sheet.Table{Name: "Lines", Header: []string{"name", "credits", "money", "none"}}
	for _, text := range inCSV {
		t.Rows = append(t.Rows, []any{text[0], -0.000000001, sheet.Money(1234.5), nil})
	}
	return t
}

func TestTextStaysTextInCSV(t *testing.T) {
	var file strings.Builder
	testkit.NoError(t, sheet.WriteCSV(&file, table()))
	text, hasMark := strings.CutPrefix(file.String(), "\xef\xbb\xbf")
	records := testkit.Must(csv.NewReader(strings.NewReader(text)).ReadAll())
	for i, want := range inCSV {
		if got := strings.Join(records[i+1], "|"); got != want[1]+"|-0.000000001|1234.50|" || !hasMark {
			t.Errorf("%q is written %q; byte-order mark: %v", want[0], got, hasMark)
		}
	}
}

func TestTextStaysTextInAWorkbook(t *testing.T) {
	var file bytes.Buffer
	testkit.NoError(t, sheet.WriteXLSX(&file, table()))
	var tab struct {
		Rows []struct {
			Cells []struct {
				Type    string  `xml:"t,attr"`
				Text    string  `xml:"is>t"`
				Number  float64 `xml:"v"`
				Formula string  `xml:"f"`
			} `xml:"c"`
		} `xml:"sheetData>row"`
	}
	book := testkit.Must(zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len())))
	testkit.NoError(t, xml.NewDecoder(testkit.Must(book.Open("xl/worksheets/sheet1.xml"))).Decode(&tab))
	for i, want := range inCSV {
		cells := tab.Rows[i+1].Cells
		if name := cells[0]; name.Type != "inlineStr" || name.Text != want[0] || name.Formula != "" || cells[1].Number != -1e-9 || cells[2].Number != 1234.5 {
			t.Errorf("%q is written %+v", want[0], cells)
		}
	}
}
