package collector

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/snowgauge/snowgauge/internal/snowflake"
	"github.com/snowgauge/snowgauge/internal/spelling"
)

// Outcome is how one step of a check went.
type Outcome string

// A warning is about something that works, but probably not as intended.
const (
	Passed  Outcome = "ok"
	Warning Outcome = "warning"
	Failed  Outcome = "FAILED"
)

// Report receives each finding of a check. The text is one line, safe for a terminal.
type Report func(outcome Outcome, subject, text string)

// CheckOffline reports what can be told of an account from its config alone.
func CheckOffline(account *Account, report Report) {
	report(Passed, "config", "valid; the account is at "+account.Host())
	checkThresholdsCanFire(account, &snapshot{}, account.Thresholds.Table == nil, report)
	warnOfUnknownServices(account.Thresholds.keys(&snapshot{}), documentedServices(), "documented", report)
}

// Check reads every enabled source once, as a first burst would, and stores nothing.
func Check(ctx context.Context, account *Account, now time.Time, report Report) {
	sources := readable(enabledSources(account))
	session, err := snowflake.NewClient(&account.Config).Login(ctx, max(account.QueryTimeout, longestTimeout(sources)))
	if err != nil {
		report(Failed, "login", err.Error())
		return
	}
	report(Passed, "login", "reached "+account.Host())
	checkWarehouse(ctx, session, account, report)

	var values snapshot
	for _, s := range sources {
		var failure *snowflake.Error
		if values, failure = s.refresh(ctx, session, now, values); failure != nil {
			report(Failed, s.name, failure.Error())
			continue
		}
		report(Passed, s.name, s.summary(&values, now))
		for _, row := range s.rejectedRows(&values) {
			report(Failed, s.name, row)
		}
	}
	checkThresholdsCanFire(account, &values, account.Thresholds.Table == nil || values.thresholds.Limits != nil, report)
	checkServiceNames(ctx, session, account, &values, report)

	if err := session.Close(ctx); err != nil {
		report(Failed, "suspend", err.Error())
	} else if account.SuspendWarehouse && len(sources) > 0 {
		report(Passed, "suspend", account.Warehouse.String()+" is suspended")
	}
}

// checkWarehouse warns of settings that multiply what each burst costs.
func checkWarehouse(ctx context.Context, session *snowflake.Session, account *Account, report Report) {
	ctx, cancel := snowflake.WithTimeout(ctx, account.QueryTimeout)
	defer cancel()
	err := session.Query(ctx, snowflake.Query{SQL: "SHOW WAREHOUSES", NoWarehouse: true}, func(row snowflake.Row) error {
		if row.Text("IS_CURRENT") != "Y" {
			return nil
		}
		if size := row.Text("SIZE"); size != "X-Small" {
			report(Warning, "warehouse", fmt.Sprintf("%q has size %q, and each burst that resumes it is billed for a minute at that size; X-Small is enough", row.Text("NAME"), size))
		}
		if idle, _ := strconv.Atoi(row.Text("AUTO_SUSPEND")); !account.SuspendWarehouse && (idle == 0 || idle > 60) {
			report(Warning, "warehouse", fmt.Sprintf("%q stays running for more than a minute after each burst; set its AUTO_SUSPEND to 60, or suspend_warehouse: true if nothing else uses it", row.Text("NAME")))
		}
		return nil
	})
	if err != nil {
		report(Warning, "warehouse", err.Error())
	}
}

// checkThresholdsCanFire warns if no credit alert could ever fire. complete is whether values hold every threshold.
func checkThresholdsCanFire(account *Account, values *snapshot, complete bool, report Report) {
	for _, name := range []string{"credits", "thresholds"} {
		if !valueOr(account.Collectors[name].Enabled, true) {
			report(Warning, name, "this collector is off, so no credit alert can fire")
			return
		}
	}
	if complete && len(account.Thresholds.keys(values)) == 0 {
		report(Warning, "thresholds", "there are none, so no credit alert can fire; set thresholds.services, or add rows to thresholds.table")
	}
}

const servicesSQL = "SELECT DISTINCT SERVICE_TYPE FROM SNOWFLAKE.ACCOUNT_USAGE.METERING_DAILY_HISTORY"

// checkServiceNames asks for the account's services of the last year only if a name is not documented.
func checkServiceNames(ctx context.Context, session *snowflake.Session, account *Account, values *snapshot, report Report) {
	ctx, cancel := snowflake.WithTimeout(ctx, account.QueryTimeout)
	defer cancel()
	known := documentedServices()
	doubtful := matchingNone(account.Thresholds.keys(values), known)
	if len(doubtful) == 0 {
		return
	}
	err := session.Query(ctx, snowflake.Query{SQL: servicesSQL, Needs: []string{usageViewer}}, func(row snowflake.Row) error {
		known = append(known, serviceLabel(row.Text("SERVICE_TYPE")))
		return nil
	})
	if err != nil {
		warnOfUnknownServices(doubtful, known, "documented", report)
		return
	}
	warnOfUnknownServices(doubtful, known, "documented or used in this account", report)
}

func matchingNone(keys, services []string) []string {
	return slices.DeleteFunc(keys, func(key string) bool {
		return slices.ContainsFunc(services, func(service string) bool { return matches(key, service) })
	})
}

func warnOfUnknownServices(keys, known []string, knownAs string, report Report) {
	for _, key := range matchingNone(keys, known) {
		nearest, _ := spelling.Nearest(key, known)
		report(Warning, "thresholds", fmt.Sprintf("%s is no service that is %s, so its threshold may never fire; the nearest is %q", key, knownAs, nearest))
	}
}
