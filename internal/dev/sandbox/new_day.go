package sandbox

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox/account"
	"github.com/snowgauge/snowgauge/internal/dev/sandbox/dialect"
)

const (
	dailyCredits = "SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY"
	// repeatDay bills a day that has no rows as an earlier one was billed.
	repeatDay = `INSERT INTO ` + dailyCredits + ` (SERVICE_TYPE, USAGE_DATE, CREDITS_USED_COMPUTE, CREDITS_USED_CLOUD_SERVICES,
    CREDITS_USED, CREDITS_ADJUSTMENT_CLOUD_SERVICES, CREDITS_BILLED)
SELECT SERVICE_TYPE, '%[1]s'::DATE, CREDITS_USED_COMPUTE, CREDITS_USED_CLOUD_SERVICES,
    CREDITS_USED, CREDITS_ADJUSTMENT_CLOUD_SERVICES, CREDITS_BILLED
FROM ` + dailyCredits + `
WHERE USAGE_DATE = '%[2]s'::DATE AND NOT EXISTS (SELECT 1 FROM ` + dailyCredits + ` WHERE USAGE_DATE = '%[1]s'::DATE)`
)

// calendar keeps the daily credits of the demo and the large account coming. Their warehouses run for ever, so they would otherwise look stalled.
type calendar struct {
	mu sync.Mutex
	// start and billed are UTC midnights, and zero for other data.
	start, billed time.Time
}

func isDailyCredits(table dialect.Name) bool { return table.String() == dailyCredits }

// billNewDays gives each day since the start the credits of its weekday in the week before the start.
func (s *Server) billNewDays() {
	const day = 24 * time.Hour
	c := &s.calendar
	c.mu.Lock()
	defer c.mu.Unlock()
	for !c.start.IsZero() && s.now().Sub(c.billed) >= day {
		c.billed = c.billed.Add(day)
		model := c.start.Add(c.billed.Sub(c.start)%(7*day) - 7*day)
		s.runQuietly(account.Statement{Text: fmt.Sprintf(repeatDay, c.billed.Format(time.DateOnly), model.Format(time.DateOnly))})
	}
}

// runQuietly writes to a usage view. That fails if the view was dropped or altered by hand, which must fail no statement.
func (s *Server) runQuietly(statement account.Statement) {
	if plan, session, err := s.plan(account.NewConsole(), statement); err == nil {
		_, _ = s.run(context.Background(), session, plan, nil)
	}
}
