package slack

import (
	"math"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/snowgauge/snowgauge/internal/usage"
)

const (
	barCells      = 10
	topWarehouses = 3
	maxNameBytes  = 80
)

func english() *message.Printer { return message.NewPrinter(language.English) }

// Credits writes an amount with two decimals, or more for one that would read as zero.
func Credits(amount float64) string {
	if size := math.Abs(amount); size > 0 && size < 0.005 {
		return english().Sprintf("%.*f", min(9, 1-int(math.Floor(math.Log10(size)))), amount)
	}
	return english().Sprintf("%.2f", amount)
}

// Money writes what credits cost, or "" without a price.
func Money(credits float64, price *usage.Price) string {
	if price == nil {
		return ""
	}
	return ClipLine(english().Sprintf("%.2f %s", credits*price.PerCredit, price.Currency), maxNameBytes)
}

// Share draws used against limit as a bar and a percentage. The bar is full, and the figure
// 100%, only at the limit, and any breach reads as more than that.
func Share(used, limit float64) string {
	if limit <= 0 {
		if used > limit {
			return bar(barCells) + " over"
		}
		return bar(0) + " 0%"
	}
	percent := max(0, math.Round(100*used/limit))
	if used < limit {
		percent = min(percent, 99)
	} else if used > limit {
		percent = max(percent, 101)
	}
	return english().Sprintf("%s %.0f%%", bar(int(min(percent, 100))*barCells/100), percent)
}

func bar(filled int) string {
	return strings.Repeat("█", filled) + strings.Repeat("░", barCells-filled)
}

// TopWarehouses names the warehouses that used the most on a day.
func TopWarehouses(day usage.Day) Part {
	var names []string
	for _, w := range day.Warehouses[:min(len(day.Warehouses), topWarehouses)] {
		names = append(names, ClipLine(w.Name, maxNameBytes)+" "+Credits(w.Credits))
	}
	if names == nil {
		return Part{}
	}
	return Text("", "Top warehouses by credits: "+strings.Join(names, "  ·  "), maxPlainTextBytes)
}

// ReadAt says how old an account's credits are.
func ReadAt(account usage.Account) Part {
	if account.ReadAt.IsZero() {
		return Note("⚠️ Snowflake's credits have not been read yet. snowgauge's log names the cause.")
	}
	age := "less than a minute"
	if d := account.Now.Sub(account.ReadAt).Truncate(time.Minute); d > 0 {
		age = model.Duration(d).String()
	}
	read := "Read from Snowflake " + Date(account.ReadAt) + Markup(", "+age+" before this message.")
	if account.IsStale {
		return Line("⚠️ *The data is stale.* " + read + " snowgauge's log names the cause.")
	}
	return Note(read + " Its usage views lag by up to 3 hours.")
}
