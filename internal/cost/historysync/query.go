package historysync

import (
	"context"

	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// Query sends a statement as an Extra would, for `check`.
func (s *Syncer) Query(ctx context.Context, query snowflake.Query, each func(snowflake.Row) error) error {
	return Turn{syncer: s}.Query(ctx, query, each)
}
