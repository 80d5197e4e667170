package backfill

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/snowgauge/snowgauge/internal/cost"
)

const flushAtBytes = 128 << 10

// writer writes samples as OpenMetrics.
type writer struct {
	out    io.Writer
	buffer []byte
	target map[string]string
	// series has the names and labels of the last day's series, as they are written.
	series         map[seriesKey]string
	samples, bytes int64
}

type seriesKey struct {
	desc   *prometheus.Desc
	labels string
}

func newWriter(out io.Writer, target map[string]string) *writer {
	return &writer{out: out, target: target, buffer: make([]byte, 0, 2*flushAtBytes)}
}

// slot is the time of a sample. Queries see that for a Step, so it has the value that the Step ends with.
type slot struct {
	elapsed time.Duration
	lineEnd string
}

func slotsOf(date time.Time, times []time.Time) []slot {
	slots := make([]slot, len(times))
	for i, at := range times {
		slots[i] = slot{at.Add(Step).Sub(date), " " + strconv.FormatInt(at.Unix(), 10) + "\n"}
	}
	return slots
}

func (w *writer) writeDay(day gaugedDay, times, warehouseTimes []time.Time) (err error) {
	slots, warehouseSlots := slotsOf(day.date, times), slotsOf(day.date, warehouseTimes)
	before := w.series
	w.series = make(map[seriesKey]string, len(before))
	for _, g := range day.gauges {
		key := seriesKey{g.Desc, strings.Join(g.Labels, "\xff")}
		if w.series[key] = before[key]; before[key] == "" {
			if w.series[key], err = w.spell(g); err != nil {
				return err
			}
		}
		if g.Warehouse == "" {
			w.writeSeries(w.series[key], g, day.curves, slots)
		} else {
			w.writeSeries(w.series[key], g, day.curves, warehouseSlots)
		}
		if len(w.buffer) >= flushAtBytes {
			if err := w.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) writeSeries(series string, g cost.PastGauge, curves *curves, slots []slot) {
	spent, value := curves.of(g), appendValue(make([]byte, 0, 32), g.Value)
	for _, s := range slots {
		if g.Growth != 0 {
			value = appendValue(value[:0], g.Value-g.Growth*curves.shareAfter(spent, s.elapsed))
		}
		w.buffer = append(append(append(w.buffer, series...), value...), s.lineEnd...)
	}
	w.samples += int64(len(slots))
}

func appendValue(text []byte, credits float64) []byte {
	return strconv.AppendFloat(text, cost.Round(credits), 'f', -1, 64)
}

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// spell returns the start of a series' lines. Its own labels win over the target's, as with honor_labels.
func (w *writer) spell(g cost.PastGauge) (string, error) {
	metric, err := prometheus.NewConstMetric(g.Desc, prometheus.GaugeValue, g.Value, g.Labels...)
	if err != nil {
		return "", err
	}
	registry := prometheus.NewRegistry() // a Desc tells its names to nothing else
	if err := registry.Register(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { out <- metric })); err != nil {
		return "", err
	}
	families, err := registry.Gather()
	if err != nil {
		return "", err
	}
	labels := map[string]string{}
	maps.Copy(labels, w.target)
	for _, pair := range families[0].GetMetric()[0].GetLabel() {
		labels[pair.GetName()] = pair.GetValue()
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, name+`="`+labelEscaper.Replace(labels[name])+`"`)
	}
	return fmt.Sprintf("%s{%s} ", families[0].GetName(), strings.Join(pairs, ",")), nil
}

func (w *writer) flush() error {
	n, err := w.out.Write(w.buffer)
	w.bytes, w.buffer = w.bytes+int64(n), w.buffer[:0]
	return err
}

func (w *writer) end() error {
	w.buffer = append(w.buffer, "# EOF\n"...)
	return w.flush()
}
