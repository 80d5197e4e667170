package status

import (
	"fmt"

	"github.com/snowgauge/snowgauge/internal/qli"
	"github.com/snowgauge/snowgauge/internal/report"
)

func (a Account) jobNotices() (notices []notice) {
	var failed, overdue []string
	for _, r := range a.Reports {
		if r.Result == report.Failed || r.Result == report.Refused {
			failed = append(failed, r.Name)
		} else if !r.NextRun.IsZero() && a.Now.Sub(r.NextRun) > reportOverdueAfter {
			overdue = append(overdue, r.Name)
		}
	}
	if failed != nil {
		notices = append(notices, notice{
			urgency: failing, alert: "SnowgaugeReportFailed",
			Title: counted(len(failed), "report is", "reports are") + " failing.", Detail: listed(failed) + ".",
		})
	}
	if overdue != nil {
		notices = append(notices, notice{
			urgency: warning, alert: "SnowgaugeReportOverdue",
			Title: counted(len(overdue), "report is", "reports are") + " overdue.", Detail: listed(overdue) + ".",
		})
	}
	return append(notices, a.ingestionNotices()...)
}

func (a Account) ingestionNotices() []notice {
	in := a.Ingestion
	if in == nil {
		return nil
	}
	n := notice{urgency: warning, Detail: "Nothing has been ingested yet."}
	if !in.Reached.IsZero() {
		n.Detail = fmt.Sprintf("The log has been ingested up to %s.", relative(a.Now, in.Reached))
	}
	switch {
	case in.Last.Status == qli.Failed:
		n.urgency, n.alert, n.Title = failing, "SnowgaugeIngestionFailed", "The last query-log ingestion failed."
	case !in.Due.IsZero() && a.Now.Sub(in.Due) > ingestionBehindFrom:
		n.alert, n.Title = "SnowgaugeIngestionBehind", "Query-log ingestion is behind."
	case in.Last.Status == qli.Partial:
		n.alert, n.Title = "SnowgaugeIngestionPartial", "The last query-log ingestion left something out."
	default:
		return nil
	}
	return []notice{n}
}

// processNotices has what belongs to no account.
func (p Page) processNotices() (notices []notice) {
	if p.ReloadFailed {
		notices = append(notices, notice{
			urgency: failing, alert: "SnowgaugeReloadFailed", Title: "The config could not be reloaded.",
			Detail: fmt.Sprintf("The one that was loaded %s stays in force. snowgauge's log says why.", relative(p.Now, p.LoadedAt)),
		})
	}
	var erring []notice
	for _, t := range p.Teams {
		if p.Now.Sub(t.LastError) <= nifiErrorsQuiet {
			erring = append(erring, notice{
				urgency: failing, alert: "NifiComponentErrors", subject: t.Team,
				Title: fmt.Sprintf("NiFi reports errors for %s.", t.Team), Detail: fmt.Sprintf("The latest came %s.", relative(p.Now, t.LastError)),
			})
		}
	}
	return append(notices, fewOf(erring, "teams have NiFi errors")...)
}
