package collector

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/snowgauge/snowgauge/internal/config"
	"github.com/snowgauge/snowgauge/internal/fault"
	"github.com/snowgauge/snowgauge/internal/snowflake"
)

// checkWarehouses warns of what would let a warehouse burn unnoticed. SHOW gives no error for what it may not list.
func checkWarehouses(account *Account, values snapshot, now time.Time, report fault.Report) {
	if !values.has("warehouses") {
		return
	}
	listed, role := values.warehouses(), cmp.Or(account.Role.String(), "<role>")
	var unseen []string
	for name, use := range values.warehouseCredits() {
		if use.isRecent(name, now) && listed.hasMissed(name, use.LastHour) {
			unseen = append(unseen, name)
		}
	}
	if slices.Sort(unseen); len(unseen) > 0 {
		report(fault.Warning, "warehouses", fmt.Sprintf("SHOW does not list %d that used credits in the last day, such as %q; unless they were dropped, run: GRANT MONITOR USAGE ON ACCOUNT TO ROLE %s;", len(unseen), unseen[0], role))
	}

	names := slices.Sorted(maps.Keys(listed.Listed))
	monitors := values.monitors().Listed
	hidden := map[string]bool{}
	for _, name := range names {
		w := listed.Listed[name]
		if _, isKnown := account.BurnRates.perCluster(name, w); !isKnown {
			report(fault.Warning, "warehouses", fmt.Sprintf("%q has size %q and kind %s, for which there is no rate; give one in burn_rates", name, w.Size, w.kind()))
		}
		if _, isListed := monitors[w.Monitor]; w.Monitor != "" && values.has("monitors") && !isListed && !hidden[w.Monitor] {
			hidden[w.Monitor] = true
			report(fault.Warning, "monitors", fmt.Sprintf("SHOW does not list the monitor of %q; run: GRANT MONITOR ON RESOURCE MONITOR %s TO ROLE %s;", name, snowflake.Name{w.Monitor}, role))
		}
	}
	checkWarehouseSettings(account, listed.Listed, report)
}

// checkWarehouseSettings warns of keys that apply to nothing, which are probably misspelled.
func checkWarehouseSettings(account *Account, listed map[string]warehouse, report fault.Report) {
	rates := account.BurnRates
	names := slices.Sorted(maps.Keys(listed))
	sizes, kinds := slices.Sorted(maps.Keys(sizeRates())), slices.Sorted(maps.Keys(kindFactors()))
	for _, w := range listed {
		sizes, kinds = append(sizes, sizeKey(w.Size)), append(kinds, w.kind())
	}
	for _, setting := range []struct {
		key   string
		given limits
		known []string
	}{
		{"thresholds.warehouses", account.Thresholds.warehouseLimits, names},
		{"thresholds.burn_credits_per_hour", account.Thresholds.burnLimits, names},
		{"burn_rates.warehouses", rates.warehouses, names},
		{"burn_rates.sizes", rates.sizes, sizes},
		{"burn_rates.kinds", rates.kinds, kinds},
	} {
		for _, key := range matchingNone(slices.Sorted(maps.Keys(setting.given)), setting.known) {
			text := fmt.Sprintf("%q applies to no warehouse that SHOW lists", key)
			if nearest, _ := config.Nearest(strings.Trim(key, "*"), setting.known); nearest != "" {
				text += fmt.Sprintf("; the nearest is %q", nearest)
			}
			report(fault.Warning, setting.key, text)
		}
	}
}
