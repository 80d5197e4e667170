package status

import "github.com/snowgauge/snowgauge/internal/cost"

// ContractOutlook is empty without a contract.
func (a Account) ContractOutlook() string {
	if a.Contract == nil {
		return ""
	}
	return a.Contract.Outlook(a.Now)
}

func (a Account) contractNotices() []Notice {
	if a.Contract == nil || !a.Contract.IsRunningOut() {
		return nil
	}
	title := "The contract's balance will run out early."
	if a.Contract.Remaining == 0 {
		title = "The contract's balance is used up."
	}
	return []Notice{{
		urgency: warning, alert: "SnowflakeContractRunningOut", Title: title,
		Detail: a.ContractOutlook() + " It was " + a.Source(cost.ContractCollector).Age + ".",
	}}
}
