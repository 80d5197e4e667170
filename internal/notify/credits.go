package notify

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/snowgauge/snowgauge/internal/cost"
)

const (
	barCells      = 10
	topWarehouses = 3
	maxNameBytes  = 80
)

// Bar draws used against limit, with its share. It is full only at the limit.
func Bar(used, limit float64) string {
	filled := int(min(cost.Percent(used, limit), 100)) * barCells / 100
	share := cmp.Or(cost.Share(used, limit), "0%")
	if limit <= 0 && used > limit {
		share = "over"
	}
	return strings.Repeat("█", filled) + strings.Repeat("░", barCells-filled) + " " + share
}

// TopWarehouses names the first few of a day's warehouses, which used the most.
func TopWarehouses(title string, warehouses []cost.Use) Block {
	var names []string
	for _, w := range warehouses[:min(len(warehouses), topWarehouses)] {
		names = append(names, ClipLine(w.Name, maxNameBytes)+" "+cost.Credits(w.Credits))
	}
	if names == nil {
		return nil
	}
	return Text{Body: title + " by credits: " + strings.Join(names, Dot)}
}

// ReadAt says how old an account's credits are.
func ReadAt(account cost.Account) Block {
	if account.ReadAt.IsZero() {
		return Note{{{Text: "⚠️ Snowflake's credits have not been read yet. snowgauge's log names the cause."}}}
	}
	age := "less than a minute"
	if d := account.Now.Sub(account.ReadAt).Truncate(time.Minute); d > 0 {
		age = model.Duration(d).String()
	}
	read := Phrase{{Text: "Read from Snowflake "}, Date(account.ReadAt), {Text: ", " + age + " before this message."}}
	if account.IsStale {
		warning := Phrase{{Text: "⚠️ "}, {Text: "The data is stale.", IsBold: true}, {Text: " "}}
		return Line{slices.Concat(warning, read, Phrase{{Text: " snowgauge's log names the cause."}})}
	}
	return Note{append(read, Span{Text: " Its usage views lag by up to 3 hours."})}
}
