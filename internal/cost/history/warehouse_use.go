package history

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"time"

	"github.com/snowgauge/snowgauge/internal/state"
)

// ReplayedSuspends are the values of AUTO_SUSPEND under which each day is replayed. They are part of the file's format.
var ReplayedSuspends = [...]int{30, 45, 60, 75, 90, 120, 180, 240, 300, 600, 900, 1200, 1800, 3600, 7200, 14400, 86400}

// Replay has a number for each of ReplayedSuspends.
type Replay [len(ReplayedSuspends)]uint32

func (r *Replay) bytes() (stored []byte) {
	for _, number := range r {
		stored = binary.LittleEndian.AppendUint32(stored, number)
	}
	return stored
}

// Scan implements sql.Scanner.
func (r *Replay) Scan(stored any) error {
	bytes, _ := stored.([]byte) // the tables are strict
	_, err := binary.Decode(bytes, binary.LittleEndian, r[:])
	return err
}

// WarehouseUse is how queries used a warehouse in a UTC day.
type WarehouseUse struct {
	Warehouse string
	Date      time.Time
	// BilledMS and Resumes are what one cluster would have had under each of ReplayedSuspends.
	BilledMS, Resumes Replay

	// The rest is of the queries that began on the day. Sizes count from 1, an X-Small, and are 0 without any.
	Queries, SmallestSize, LargestSize int
	// BusyMS counts once the time in which several ran.
	ExecutionMS, BusyMS, QueuedMS float64
	// A query is heavy if it used more than half of a cluster or an unknown part. BriefMS is the time of those that took a second
	// at most, or five if heavy. Of the others, HeavyMS is the time of the heavy, and LoadMS each one's time by the part that it used.
	BriefMS, HeavyMS, LoadMS float64
	// SpillingMS is the time of those that spilled to any storage.
	SpillingMS float64
}

// UseCoverage says that the warehouses' use of a day has been read.
type UseCoverage struct {
	Date      time.Time
	IsSettled bool
}

// UseKeptDays is for how many days the use of warehouses is read and kept.
const UseKeptDays = 36

// PutWarehouseUse replaces the use of consecutive days, oldest first, and forgets what is too old beside today.
func (a *Account) PutWarehouseUse(ctx context.Context, today time.Time, days []UseCoverage, uses []WarehouseUse) error {
	return a.file.Update(ctx, func(tx *state.Tx) {
		for _, table := range []string{"warehouse_use", "warehouse_use_days"} {
			tx.Exec("DELETE FROM "+table+" WHERE account = ? AND (source <> ? OR date BETWEEN ? AND ? OR date < ?)",
				a.name, a.source, days[0].Date.Unix(), days[len(days)-1].Date.Unix(), today.AddDate(0, 0, -UseKeptDays).Unix())
		}
		state.Insert(tx, "warehouse_use_days", days, func(d UseCoverage) []any { return []any{a.name, a.source, d.Date.Unix(), d.IsSettled} })
		state.Insert(tx, "warehouse_use", uses, func(u WarehouseUse) []any {
			return []any{
				a.name, a.source, u.Date.Unix(), u.Warehouse, u.BilledMS.bytes(), u.Resumes.bytes(), u.Queries, u.SmallestSize, u.LargestSize,
				u.ExecutionMS, u.BusyMS, u.QueuedMS, u.BriefMS, u.HeavyMS, u.LoadMS, u.SpillingMS,
			}
		})
	})
}

// WarehouseUseDays lists the days whose use has been read, oldest first.
func (v *View) WarehouseUseDays() []UseCoverage {
	return rowsOf(v, func(c *UseCoverage) []any { return []any{(*unixTime)(&c.Date), &c.IsSettled} },
		"SELECT date, is_settled FROM warehouse_use_days WHERE account = ? AND source = ? ORDER BY date", v.account.name, v.account.source)
}

// WarehouseUse returns that of some warehouses from one day to another. One that no query came near has no row.
func (v *View) WarehouseUse(from, to time.Time, warehouses []string) []WarehouseUse {
	names, _ := json.Marshal(warehouses) // any text can be
	return rowsOf(v, func(u *WarehouseUse) []any {
		return []any{
			(*unixTime)(&u.Date), &u.Warehouse, &u.BilledMS, &u.Resumes, &u.Queries, &u.SmallestSize, &u.LargestSize,
			&u.ExecutionMS, &u.BusyMS, &u.QueuedMS, &u.BriefMS, &u.HeavyMS, &u.LoadMS, &u.SpillingMS,
		}
	}, `SELECT date, warehouse, billed_ms, resumes, queries, smallest_size, largest_size,
		execution_ms, busy_ms, queued_ms, brief_ms, heavy_ms, load_ms, spilling_ms
		FROM warehouse_use WHERE account = ? AND source = ? AND date BETWEEN ? AND ? AND +warehouse IN (SELECT value FROM json_each(?))`,
		v.account.name, v.account.source, from.Unix(), to.Unix(), string(names))
}
