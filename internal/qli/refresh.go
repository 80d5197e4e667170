package qli

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/notify"
)

// weighFiles fills in held. It reads only the files that the state does not know as they are now.
func (r *run) weighFiles(ctx context.Context, rs ranges) error {
	known, err := r.store.countedFiles(ctx, r.listed)
	if err != nil {
		return err
	}
	var unknown []hour
	for _, h := range slices.DeleteFunc(r.listed.hours(), func(h hour) bool { return !rs.has(h) }) {
		rows, isKnown := known[h]
		if r.held[h] = (content{rows: rows}); !isKnown && !r.Force {
			unknown = append(unknown, h)
		}
	}
	if unknown == nil {
		return nil
	}
	counted, err := r.target.count(ctx, unknown)
	if err != nil {
		return err
	}
	for _, h := range unknown {
		if r.held[h] = counted[h]; !counted[h].isDamaged {
			r.unstamped[h] = counted[h].rows
		}
	}
	return r.stamp(ctx)
}

// stamp stores the rows of the unstamped files, as they are listed. After a crash before that, they are counted again.
func (r *run) stamp(ctx context.Context) error {
	defer clear(r.unstamped)
	return r.store.saveFiles(ctx, r.listed, r.unstamped)
}

func (r *run) replaceStale(ctx context.Context, from *source, found *census) (err error) {
	var emptied []hour
	stale := maps.Clone(found.rows)
	for _, h := range slices.Sorted(maps.Keys(r.held)) {
		switch held, rows := r.held[h], found.rows[h]; {
		case r.Force && rows == 0:
			emptied = append(emptied, h)
		case !r.allows(h, rows), rows == held.rows && !held.isDamaged && !r.Force:
			delete(stale, h)
		}
	}
	for _, rows := range stale {
		r.total += rows
	}
	r.advanced(0)
	for _, batch := range batches(stale, r.batchRows) {
		if err := r.target.replace(ctx, from, batch, r); err != nil {
			return err
		}
		if r.listed, err = r.target.list(ctx); err != nil {
			return err
		}
		if err := r.stamp(ctx); err != nil {
			return err
		}
	}
	if err := r.remove(ctx, emptied); err != nil {
		return err
	}
	return r.checkComplete(stale)
}

// checkComplete fails a job that read fewer rows than it had counted, so that none is lost in silence.
func (r *run) checkComplete(counted map[hour]int64) error {
	var missing int64
	var short []hour
	for h, rows := range counted {
		if rows > r.held[h].rows {
			missing, short = missing+rows-r.held[h].rows, append(short, h)
		}
	}
	if short == nil {
		return nil
	}
	failure := newFailure(categorySource, fmt.Sprintf("the source gave %s fewer than it had just counted (%s)", notify.Count(missing, "row"), spanOf(short...)),
		"if they expired meanwhile, the next job succeeds; otherwise make the view or query select by start time alone, without LIMIT or sampling")
	failure.Class = fault.Transient
	return failure
}

// allows implements sink. Snowflake's history expires, so a file may be the only record of its rows.
func (r *run) allows(h hour, rows int64) bool {
	isKept := rows < r.held[h].rows && !r.Force
	if isKept {
		r.kept = append(r.kept, h)
	}
	return !isKept
}

// replaced implements sink.
func (r *run) replaced(ctx context.Context, h hour, rows int64) error {
	r.job.Files++
	r.job.Written += rows
	r.job.Added += max(0, rows-r.held[h].rows)
	r.held[h], r.unstamped[h] = content{rows: rows}, rows
	return r.save(ctx, nil)
}

// advanced implements sink. Rows may have arrived since they were counted.
func (r *run) advanced(rows int64) {
	if r.done += rows; r.Progress != nil && r.total > 0 {
		r.Progress(r.done, max(r.done, r.total))
	}
}
