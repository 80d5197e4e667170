package budget

// Together adds up one team's statuses in several accounts, which is what its budget is compared with.
// A figure is nil if any account lacks it. There is no Account, and no Currency unless all have the same.
func Together(statuses []Status) (sum Status) {
	add := func(a, b *Amount) *Amount {
		if a == nil || b == nil {
			return nil
		}
		return new(a.Plus(*b))
	}
	for i, s := range statuses {
		if i == 0 {
			sum = s
			continue
		}
		sum.Account, sum.ToDate, sum.Forecast = "", add(sum.ToDate, s.ToDate), add(sum.Forecast, s.Forecast)
		if s.Currency != sum.Currency {
			sum.Currency = ""
		}
	}
	return sum
}

// IsSpent reports whether the month is known to have cost more than the budget.
func (s Status) IsSpent() bool { return s.exceeds(s.ToDate) }

// IsHeadingOver reports whether the forecast is known, and above the budget.
func (s Status) IsHeadingOver() bool { return s.exceeds(s.Forecast) }

func (s Status) exceeds(a *Amount) bool { return s.Budget != nil && a != nil && a.Credits > *s.Budget }
