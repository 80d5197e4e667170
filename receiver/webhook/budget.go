package webhook

import (
	"regexp"

	"github.com/prometheus/alertmanager/template"
	"github.com/prometheus/common/model"

	"github.com/snowgauge/snowgauge/internal/notify"
)

const teamBudget = "SnowflakeTeamBudgetForecastExceeded"

// These find the figures in that alert's description. It has them for all of the team's accounts, which another snowgauge may watch.
var (
	quotedSpent  = regexp.MustCompile(`has spent (\d[\d,]{0,20}\.\d{1,12}) credits`)
	quotedBudget = regexp.MustCompile(`its budget of (\d{1,20}(?:\.\d{1,12})?)[. ]`)
)

func isAboutATeamsBudget(labels template.KV) bool { return labels[model.AlertNameLabel] == teamBudget }

// worseStage words a stage of a team's budget that is past the forecast, and is "" for any other alert.
func worseStage(labels template.KV) string {
	if !isAboutATeamsBudget(labels) {
		return ""
	}
	return map[string]string{"spent": "the budget is spent", "doubled": "twice the budget is spent"}[labels["stage"]]
}

// budgetBar draws a team's month so far against its budget. It is nil for any other alert.
func budgetBar(a template.Alert) notify.Block {
	description := a.Annotations["description"]
	spent, limit := quotedSpent.FindStringSubmatch(description), quotedBudget.FindStringSubmatch(description)
	if !isAboutATeamsBudget(a.Labels) || !isFiring(a) || spent == nil || limit == nil {
		return nil
	}
	return notify.Line{
		{{Text: notify.Bar(*number(spent[1]), *number(limit[1])), IsCode: true}},
		{{Text: spent[1], IsBold: true}, {Text: " of " + limit[1] + " credits this month"}},
	}
}
