package web

import (
	"fmt"
	"html/template"
	"math"
	"reflect"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"

	"github.com/snowgauge/snowgauge/internal/cost"
)

// Formats are the functions that the templates of all pages have.
func Formats() template.FuncMap {
	return template.FuncMap{"credits": cost.Credits, "number": Number, "percent": Percent, "relative": Relative}
}

// Number groups thousands. It takes a pointer too.
func Number(n any) string {
	return message.NewPrinter(language.English).Sprint(number.Decimal(reflect.Indirect(reflect.ValueOf(n)).Interface()))
}

// Percent is a length in a drawing, from 0 to 100.
func Percent(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return math.Round(1000*min(max(part/whole, 0), 1)) / 10
}

// Relative says how far t is from now, in its largest unit.
func Relative(now, t time.Time) string {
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
