package account

import (
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/sferr"
	"github.com/snowgauge/snowgauge/internal/job/clock"
)

const (
	minimumBill = time.Minute
	// statementTime is what a statement occupies a warehouse for, even while the clock stands still.
	statementTime = 2 * time.Second
)

// meter adds up what drivers have caused, over all warehouses.
type meter struct {
	resumes int
	billed  time.Duration // of the runs that have ended
}

// warehouse has no timer: whoever looks at it first calls settle, which applies an auto-suspend that was due.
type warehouse struct {
	warehouseSettings
	meter *meter

	createdOn, resumedOn time.Time
	started              bool
	suspending           bool // it stops when the running statements have ended
	running              int
	busyUntil            time.Time
	billing              bool // false while only the console has used this run
	billedFrom           time.Time
}

func (a *Account) newWarehouse(settings warehouseSettings, now time.Time) *warehouse {
	return &warehouse{warehouseSettings: settings, meter: &a.meter, createdOn: now, resumedOn: time.Unix(0, 0)}
}

// Usage returns how often drivers have resumed a warehouse, and the time billed for it up to now.
func (a *Account) Usage(now time.Time) (resumes int, billed time.Duration) {
	for _, w := range a.warehouses {
		w.settle(now)
		billed += w.bill(now)
	}
	return a.meter.resumes, billed + a.meter.billed
}

// Lease is one statement's use of a warehouse.
type Lease struct {
	// Size is the warehouse's, as SHOW WAREHOUSES spells it.
	Size      string
	warehouse *warehouse
}

// Occupy starts a statement on the session's warehouse, and resumes that if need be.
func (a *Account) Occupy(s *Session, now time.Time) (Lease, error) {
	o := named(kindWarehouse, s.Warehouse)
	if !a.accessOf(s).canUse(o) {
		return Lease{}, sferr.Numbered(sferr.NoWarehouse)
	}
	w := a.warehouses[o]
	w.settle(now)
	if !w.started {
		if !w.autoResume {
			return Lease{}, sferr.New(sferr.NoWarehouse, "Warehouse '%s' is suspended and does not resume automatically.", o.name)
		}
		if err := a.withinQuota(s.Warehouse, w, now); err != nil {
			return Lease{}, err
		}
		w.resume(now, true)
	}
	if !w.billing {
		w.billing, w.billedFrom = true, now
	}
	w.running++
	w.suspending = false
	w.busyUntil = clock.Later(w.busyUntil, now).Add(statementTime)
	return Lease{w.size, w}, nil
}

// Release ends the statement.
func (l Lease) Release(now time.Time) {
	w := l.warehouse
	w.running--
	w.busyUntil = clock.Later(w.busyUntil, now)
	if w.suspending {
		w.suspend(now)
	}
}

func (w *warehouse) resume(now time.Time, billing bool) {
	w.started, w.resumedOn, w.busyUntil = true, now, now
	w.billing, w.billedFrom = billing, now
	if billing {
		w.meter.resumes++
	}
}

func (w *warehouse) suspend(now time.Time) {
	if w.suspending = w.running > 0; !w.suspending {
		w.stop(now)
	}
}

func (w *warehouse) stop(now time.Time) {
	w.settle(now)
	w.end(now)
}

func (w *warehouse) settle(now time.Time) {
	if due := w.busyUntil.Add(w.autoSuspend); w.started && w.running == 0 && w.load.running == 0 && w.autoSuspend > 0 && !now.Before(due) {
		w.end(due)
	}
}

func (w *warehouse) end(at time.Time) {
	w.meter.billed += w.bill(at)
	w.started, w.billing = false, false
}

// bill returns what the current run costs if it ends at the given time.
func (w *warehouse) bill(end time.Time) time.Duration {
	if !w.billing {
		return 0
	}
	return max(minimumBill, clock.Later(end, w.busyUntil).Sub(w.billedFrom))
}
