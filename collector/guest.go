package collector

import (
	"context"
	"time"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// Guest is another feature's read, which joins each burst. It is retried, bounded and
// watched as a source is, and keeps its own results.
type Guest struct {
	// Name is its `collector` label.
	Name string
	// Variant holds the settings whose change calls for a read at once.
	Variant string
	Read    func(ctx context.Context, session *snowflake.Session, now time.Time) error
}

func (g Guest) source() source {
	return source{
		name:    g.Name,
		variant: g.Variant,
		decode:  decodeAs[struct{}],
		read: func(ctx context.Context, session *snowflake.Session, now time.Time, _ snapshot) (any, error) {
			return struct{}{}, g.Read(ctx, session, now)
		},
		collect: func(scrape) {},
	}
}
