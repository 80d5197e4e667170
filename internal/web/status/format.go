package status

import (
	"fmt"
	"html/template"
	"strings"
	"time"

	"github.com/prometheus/common/model"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/web"
)

func formats() template.FuncMap {
	all := web.Formats()
	all["about"], all["bar"] = about, newBar
	all["interval"] = func(d time.Duration) string { return model.Duration(d).String() }
	return all
}

// about follows an amount of credits with what they cost, if there is a price.
func about(money float64, price *cost.Price) string {
	if price == nil {
		return ""
	}
	return ", about " + price.Format(money)
}

// counted writes a count with the words that suit it.
func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return web.Number(n) + " " + many
}

// listed writes the first few of names.
func listed(names []string) string {
	const most = 5
	if len(names) > most+1 {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:most], ", "), web.Number(len(names)-most))
	}
	return strings.Join(names, ", ")
}
