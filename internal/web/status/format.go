package status

import (
	"fmt"
	"html/template"
	"reflect"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	textnumber "golang.org/x/text/number"

	"github.com/snowgauge/snowgauge/internal/cost"
)

func formats() template.FuncMap {
	return template.FuncMap{
		"credits":  cost.Credits,
		"about":    about,
		"number":   number,
		"percent":  percent,
		"chart":    newChart,
		"bar":      newBar,
		"relative": relative,
		"interval": func(d time.Duration) string { return model.Duration(d).String() },
	}
}

// number takes a pointer too.
func number(n any) string {
	return message.NewPrinter(language.English).Sprint(textnumber.Decimal(reflect.Indirect(reflect.ValueOf(n)).Interface()))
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
	return number(n) + " " + many
}

// listed writes the first few of names.
func listed(names []string) string {
	const most = 5
	if len(names) > most+1 {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:most], ", "), number(len(names)-most))
	}
	return strings.Join(names, ", ")
}

// relative says how far t is from now, in its largest unit.
func relative(now, t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	distance := now.Sub(t).Abs()
	text := fmt.Sprintf("%d s", distance/time.Second)
	switch {
	case distance >= 48*time.Hour:
		text = fmt.Sprintf("%d days", distance/(24*time.Hour))
	case distance >= 2*time.Hour:
		text = fmt.Sprintf("%d h", distance/time.Hour)
	case distance >= 2*time.Minute:
		text = fmt.Sprintf("%d min", distance/time.Minute)
	}
	if t.After(now) {
		return "in " + text
	}
	return text + " ago"
}
