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

func TestAWebhookThatRejectsATableGetsItAsAnAlignedCodeBlock(t *testing.T) {
	table := notify.Table{Header: []string{"CITY", "CREDITS", "NOTE"}, TotalRows: 3, Rows: [][]notify.Cell{
		notify.Row("東京", "1,204.50", "<a>"), notify.Row("Zoë & co", "7.00", "```"), notify.Row("Oslo", "", "x"),
	}}
	const want = "Spend\n```\n" +
		"CITY       CREDITS  NOTE\n" +
		"東京      1,204.50  &lt;a&gt;\n" +
		"Zoë &amp; co      7.00  `\u200b`\u200b`\n" +
		"Oslo                x\n```"
	for _, rejection := range []standin.Fault{{Status: 500, Times: 1}, {Error: "invalid_blocks"}} {
		r := startAttached(t)
		r.in.Fail("hook", rejection)
		testkit.NoError(t, r.client.To("hook")(t.Context(), &notify.Message{Title: "Spend", Table: table}))
		r.Expect("the text", testkit.LastMessage(t, r.in).Text, want)
		r.Expect("calls", len(r.in.Calls("hook")), 2)
		r.ExpectLogged("sending plain text", 1)
	}

	t.Log("A 500 that was not about the table is still worth a retry.")
	r := startAttached(t)
	r.in.Fail("hook", standin.Fault{Status: 500})
	if err := r.client.To("hook")(t.Context(), &notify.Message{Table: table}); !fault.IsTransient(err) || len(r.in.Calls("hook")) != 2 {
		t.Errorf("error = %v after %v", err, r.in.Calls("hook"))
	}
}

func TestATableHasAllTheRowsThatSlackTakes(t *testing.T) {
	for _, c := range []struct {
		cell           string
		refusals, rows int
	}{
		{"twelve chars", 0, 99}, // 100 × 8 × 12 is 9,600
		{"十二の文字がここにあるよ", 0, 99},
		{"twenty characters :)", 0, 61}, // 62 × 8 × 20 is 9,920
		{"twelve chars", 1, 49}, {"twelve chars", 2, 24}, {"twelve chars", 3, 12},
	} {
		r := startAttached(t)
		row := slices.Repeat([]string{c.cell}, 8)
		table := notify.Table{Header: row, Rows: slices.Repeat([][]notify.Cell{notify.Row(row...)}, 99), TotalRows: 99}
		if c.refusals > 0 {
			r.in.Fail("bot", standin.Fault{Error: "msg_blocks_too_long", Times: c.refusals})
		}
		testkit.NoError(t, r.client.To("bot")(t.Context(), &notify.Message{Title: "Wide", Intro: "A report.", Table: table}))
		m := testkit.LastMessage(t, r.in)
		r.Expect(fmt.Sprint("the rows of ", c), strings.Count(m.Payload, "raw_text")/8-1, c.rows)
		if c.rows < 99 {
			testkit.WantText(t, m, fmt.Sprintf("Left out for lack of room: %d of 99 rows", 99-c.rows))
		}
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
