package slack_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/snowgauge/snowgauge/internal/dev/standin"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/notify"
)

func TestGoldenTables(t *testing.T) {
	link := &notify.Download{URL: "https://files.example.com/r.csv?sig=a%2Fb&se=1", Expires: time.Date(2026, 3, 17, 16, 30, 0, 0, time.UTC)}
	report := notify.Message{
		Title: "Slow queries", Intro: "Over a minute, in the last day.", Download: link,
		Table: notify.Table{
			Header: []string{"USER", "SECONDS", "TAG"}, TotalRows: 1200,
			Rows: [][]notify.Cell{notify.Row("ETL", "312.5", "<nightly>"), notify.Row("BI_READER", "61", "")},
		},
	}
	in, client := start(t)
	for name, table := range map[string]notify.Message{
		"table":       report,
		"table-plain": report,
		"table-empty": {Title: "Slow queries", Table: notify.Table{Header: report.Table.Header}},
		"table-link":  {Title: "Slow queries", Download: link},
	} {
		if name == "table-plain" {
			in.Fail("hook", standin.Fault{Error: "invalid_blocks", Times: 1})
		}
		if err := client.To("hook")(t.Context(), &table); err != nil {
			t.Fatal(err)
		}
		testkit.Golden(t, name, testkit.LastMessage(t, in))
	}
}

func TestALinkThatCannotBeShownFailsTheTable(t *testing.T) {
	in, client := start(t)
	for _, url := range []string{"s3://bucket/r.csv", "https://example.com/" + strings.Repeat("x", 3000)} {
		if err := client.To("hook")(t.Context(), &notify.Message{Download: &notify.Download{URL: url}}); err == nil || fault.IsTransient(err) || len(in.Messages()) > 0 {
			t.Errorf("%.30s: error = %v", url, err)
		}
	}
}

func TestAnyTableIsValidAndSaysWhatIsLeftOut(t *testing.T) {
	in, client := start(t)
	missing := func(text, noun string) int {
		match := regexp.MustCompile(`Left out.* ([\d,]+) of [\d,]+ ` + noun).FindStringSubmatch(text)
		if match == nil {
			return 0
		}
		n, _ := strconv.Atoi(strings.ReplaceAll(match[1], ",", ""))
		return n
	}
	rapid.Check(t, func(rt *rapid.T) {
		text := testkit.AnyText()
		message := notify.Message{Title: text.Draw(rt, "title"), Intro: text.Draw(rt, "intro")}
		table := &message.Table
		var wantLinks []string
		if size := rapid.SampledFrom([]int{0, 10, 2600}).Draw(rt, "link"); size > 0 {
			wantLinks = []string{"https://example.com/" + strings.Repeat("x", size)}
			message.Download = &notify.Download{URL: wantLinks[0], Name: "Get " + text.Draw(rt, "label"), Expires: time.Unix(2e9, 0)}
		}
		columns, cell := rapid.IntRange(1, 30).Draw(rt, "columns"), text.Draw(rt, "cell")
		table.Header = slices.Repeat([]string{text.Draw(rt, "heading")}, columns)
		for i := range rapid.IntRange(0, 120).Draw(rt, "rows") {
			table.Rows = append(table.Rows, append(notify.Row(fmt.Sprintf("row#%d", i)), slices.Repeat(notify.Row(cell), columns-1)...))
		}
		table.TotalRows = len(table.Rows) * rapid.IntRange(1, 1000).Draw(rt, "total")
		isPlain := rapid.Bool().Draw(rt, "plain")
		if isPlain {
			in.Fail("bot", standin.Fault{Error: "invalid_blocks", Times: 1})
		}
		if err := client.To("bot")(t.Context(), &message); err != nil {
			rt.Fatal(err)
		}

		m := testkit.LastMessage(t, in)
		shown := strings.Count(m.Text, "\nrow#")
		switch {
		case isPlain == strings.Contains(m.Payload, `"blocks"`):
			rt.Fatalf("Slack rejected the blocks: %s", m.Payload)
		case shown+missing(m.Text, "row") != table.TotalRows, table.TotalRows > 0 && missing(m.Text, "column") != max(0, columns-20):
			rt.Fatalf("%d rows are shown of %d, in %d columns:\n%s", shown, table.TotalRows, columns, m.Text)
		case shown == 0 && table.TotalRows > 0 && !isPlain:
			rt.Fatalf("no row is shown:\n%s", m.Text)
		case m.Mentions() != nil || !slices.Equal(m.Links(), wantLinks):
			rt.Fatalf("live are %v and %v", m.Mentions(), m.Links())
		}
	})
}
