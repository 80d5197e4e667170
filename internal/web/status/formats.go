package status

import (
	"fmt"
	"html/template"
	"reflect"
	"time"

	"github.com/prometheus/common/model"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"

	"github.com/snowgauge/snowgauge/internal/cost"
)

func formats() template.FuncMap {
	english := message.NewPrinter(language.English)
	return template.FuncMap{
		"credits": cost.Credits,
		"money":   cost.Money,
		"share":   cost.Share,
		"number": func(n any) string {
			return english.Sprint(number.Decimal(reflect.Indirect(reflect.ValueOf(n)).Interface()))
		},
		"percent":  percent,
		"chart":    newChart,
		"bar":      newBar,
		"relative": relative,
		"interval": func(d time.Duration) string { return model.Duration(d).String() },
	}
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
