package sandbox_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/snowgauge/snowgauge/internal/dev/sandbox"
	"github.com/snowgauge/snowgauge/internal/dev/testkit"
)

const historyQuery = "SELECT COUNT(*) FROM SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY"

func inBackground(run func() error) <-chan error {
	result := make(chan error, 1)
	go func() { result <- run() }()
	return result
}

// startSlowStatement returns once a statement that would take an hour has the warehouse.
func startSlowStatement(ctx context.Context, a *testkit.Sandbox, s *session) <-chan error {
	a.SetFaults(sandbox.Faults{Delay: time.Hour})
	before := a.Stats().WarehouseStatements
	result := inBackground(func() error {
		_, err := s.ExecContext(ctx, usageQuery)
		return err
	})
	waitFor(a, func(stats sandbox.Stats) bool { return stats.WarehouseStatements > before })
	return result
}

func TestDownAndRefusedLogins(t *testing.T) {
	a := start(t)
	a.SetFaults(sandbox.Faults{Down: true})
	if status := post(t, a.URL+"/session/v1/login-request", "{}", nil); status != http.StatusServiceUnavailable {
		t.Errorf("a login got status %d", status)
	}
	if status := post(t, a.URL+"/sandbox/sql", "SELECT 1", nil); status != http.StatusOK {
		t.Errorf("the console got status %d", status)
	}
	a.SetFaults(sandbox.Faults{LoginError: 390422})
	wantLogin(t, "blocked", config(a), 390422)
	a.SetFaults(sandbox.Faults{})
	wantLogin(t, "healthy", config(a), 0)
}

func TestHangHoldsRequestsUntilTheFaultsChange(t *testing.T) {
	a := start(t)
	a.SetFaults(sandbox.Faults{Hang: true})
	result := inBackground(func() error {
		_, err := tryLogin(t, config(a))
		return err
	})
	waitFor(a, func(stats sandbox.Stats) bool { return stats.LoginAttempts == 1 })
	a.SetFaults(sandbox.Faults{LoginError: 390422})
	wantCode(t, "the held login", <-result, 390422)
}

func TestStatementErrors(t *testing.T) {
	a := start(t)
	s := login(t, config(a))
	for _, code := range []int{2003, 3001, 1003, 904, 606, 90073} {
		a.SetFaults(sandbox.Faults{Error: code})
		s.wantCode(t, code, usageQuery)
		s.wantCode(t, 0, "SELECT 1")
	}
	wantBill(t, a, "after errors that precede a resume", 0, 0)

	a.SetFaults(sandbox.Faults{Object: "QUERY_HISTORY", Error: 630})
	s.wantCode(t, 630, historyQuery)
	wantBill(t, a, "after a timeout", 1, 60)
	s.wantCode(t, 0, usageQuery)
}

func TestDelayedStatement(t *testing.T) {
	t.Run("times out", func(t *testing.T) {
		a := start(t)
		cfg := config(a)
		cfg.Params = map[string]*string{"statement_timeout_in_seconds": new("1")}
		wantCode(t, "statement", <-startSlowStatement(t.Context(), a, login(t, cfg)), 630)
	})
	t.Run("is aborted", func(t *testing.T) {
		a := start(t)
		ctx, cancel := context.WithCancel(t.Context())
		result := startSlowStatement(ctx, a, login(t, config(a)))
		cancel()
		if err := <-result; !errors.Is(err, context.Canceled) || a.Statements()[0].ErrorCode != 604 {
			t.Errorf("got %v and %+v, want both cancelled", err, a.Statements())
		}
	})
	t.Run("ends at logout", func(t *testing.T) {
		a := start(t)
		token := rawLogin(t, a)
		a.SetFaults(sandbox.Faults{Delay: time.Hour})
		var reply struct{ Code string }
		result := inBackground(func() error {
			_, err := send(t.Context(), a.URL+"/queries/v1/query-request", token, `{"sqlText":"`+usageQuery+`"}`, &reply)
			return err
		})
		waitFor(a, func(stats sandbox.Stats) bool { return stats.WarehouseStatements == 1 })
		must(send(t.Context(), a.URL+"/session?delete=true", token, "", nil))
		if err := <-result; err != nil || reply.Code != "000604" || a.Stats().OpenSessions != 0 {
			t.Errorf("got %v, code %q and %+v", err, reply.Code, a.Stats())
		}
	})
	t.Run("ends with the sandbox", func(t *testing.T) {
		a := start(t)
		result := startSlowStatement(t.Context(), a, login(t, config(a)))
		wantCode(t, "close", a.Close(), 0)
		wantCode(t, "statement", <-result, 604)
	})
	t.Run("keeps its warehouse running", func(t *testing.T) {
		clock := testkit.NewClock(earlyMorning())
		a := testkit.StartSandbox(t, sandbox.Options{Now: clock.Now})
		result := startSlowStatement(t.Context(), a, login(t, config(a)))
		a.Run("ALTER WAREHOUSE WH SUSPEND")
		clock.Set(earlyMorning().Add(20 * time.Minute))
		a.SetFaults(sandbox.Faults{})
		wantCode(t, "statement", <-result, 0)
		clock.Set(earlyMorning().Add(time.Hour))
		wantBill(t, a, "suspended when it ended", 1, 1200)
	})
}
