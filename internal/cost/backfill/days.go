package backfill

import (
	"context"
	"slices"
	"time"

	"github.com/snowgauge/snowgauge/internal/cost"
	"github.com/snowgauge/snowgauge/internal/cost/history"
)

// readDay is what the history has of a day.
type readDay struct {
	cost.PastDay
	// isWhole says that it was read after its end.
	isWhole bool
	// curves is nil for a day that is not written, and only gives later ones their month and their usual credits.
	curves *curves
}

// gaugedDay is all that a day's samples are made from.
type gaugedDay struct {
	date   time.Time
	gauges []cost.PastGauge
	curves *curves
}

func send[T any](ctx context.Context, out chan<- T, value T) error {
	select {
	case out <- value:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (s Source) readAll(ctx context.Context, p plan, out chan<- readDay) error {
	for _, stored := range p.toRead {
		day, err := s.read(ctx, stored, !stored.Date.Before(p.From))
		if err == nil {
			err = send(ctx, out, day)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// read takes a transaction for one day only, so that a slow reader of the output holds up nothing of `serve`.
func (s Source) read(ctx context.Context, stored history.Coverage, isWritten bool) (day readDay, err error) {
	date, readFor := stored.Date, stored.ReadAt.Sub(stored.Date)
	day.PastDay = cost.PastDay{Date: date, Billed: map[string]float64{}, Compute: map[string]float64{}, CloudServices: map[string]float64{}}
	day.isWhole = readFor >= oneDay
	var hours []history.WarehouseHour
	err = s.History.Read(ctx, func(v *history.View) {
		for _, service := range v.Services(date) {
			day.Billed[service.Name] = service.Billed
		}
		if isWritten {
			hours = v.Hours(date)
			day.curves = newCurves(day.Billed, hours, readFor)
		} else {
			hours = v.Warehouses(date, "")
		}
	})
	for _, h := range hours {
		day.Compute[h.Warehouse] += h.Compute
		day.CloudServices[h.Warehouse] += h.CloudServices
	}
	return day, err
}

func (s Source) replay(ctx context.Context, p plan, in <-chan readDay, out chan<- gaugedDay) error {
	isWhole := map[time.Time]bool{}
	isKnown := func(date time.Time) bool { return isWhole[date] || date.Before(p.beginning) }
	for read := range in {
		day := gaugedDay{date: read.Date, curves: read.curves}
		isWhole[day.date] = read.isWhole
		for _, r := range s.Replays {
			if err := r.Add(ctx, read.PastDay); err != nil {
				return err
			} else if day.curves != nil {
				day.gauges = append(day.gauges, r.Gauges(isKnown)...)
			}
		}
		if day.curves == nil {
			continue
		}
		slices.SortStableFunc(day.gauges, func(a, b cost.PastGauge) int { return slices.Compare(a.Labels, b.Labels) })
		if err := send(ctx, out, day); err != nil {
			return err
		}
	}
	return nil
}
