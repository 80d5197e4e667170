package status

import (
	"fmt"
	"slices"
)

// processNotices has what belongs to no account.
func (p Page) processNotices() (notices []notice) {
	if p.ReloadFailed {
		notices = append(notices, notice{
			urgency: failing, alert: "SnowgaugeReloadFailed", Title: "The config could not be reloaded.",
			Detail: fmt.Sprintf("The one that was loaded %s stays in force. snowgauge's log says why.", relative(p.Now, p.LoadedAt)),
		})
	}
	return slices.Concat(notices, p.deliveryNotices(), p.nifiNotices())
}

func (p Page) deliveryNotices() (notices []notice) {
	switch h := p.Heartbeat; {
	case h == nil:
	case h.IsMissing:
		notices = append(notices, notice{
			urgency: blind, alert: "SnowgaugeHeartbeatMissing", Title: "Alerts may not be reaching anybody.",
			Detail: fmt.Sprintf("Alertmanager's last heartbeat came %s.", relative(p.Now, h.LastReceived)),
		})
	case h.LastReceived.IsZero():
		notices = append(notices, notice{
			urgency: warning, alert: "SnowgaugeHeartbeatMissing", Title: "It is not known whether alerts are delivered.",
			Detail: "No heartbeat has come from Alertmanager yet.",
		})
	}
	return notices
}

func (p Page) nifiNotices() []notice {
	var erring []notice
	for _, t := range p.Teams {
		if p.Now.Sub(t.LastError) <= nifiErrorsQuiet {
			erring = append(erring, notice{
				urgency: failing, alert: "NifiComponentErrors", subject: t.Team,
				Title: fmt.Sprintf("NiFi reports errors for %s.", t.Team), Detail: fmt.Sprintf("The latest came %s.", relative(p.Now, t.LastError)),
			})
		}
	}
	return fewOf(erring, "teams have NiFi errors")
}
