package cost

import (
	"cmp"
	"math"
	"slices"
)

// Hundredths keeps two decimals. A half is rounded up, whatever adding up has left over.
func Hundredths(amount float64) float64 { return math.Round(math.Round(amount*1e8)/1e6)/100 + 0 }

// Apportion rounds amounts to some decimals so that they add up to total, which is their sum rounded up or down.
// Those with the largest remainders are rounded up, and the others down.
func Apportion(amounts []float64, total float64, decimals int) []float64 {
	unit := math.Pow10(decimals)
	rounded, order, short := make([]float64, len(amounts)), make([]int, len(amounts)), math.Round(total*unit)
	for i, amount := range amounts {
		rounded[i], order[i] = math.Floor(amount*unit), i
		short -= rounded[i]
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(amounts[j]*unit-rounded[j], amounts[i]*unit-rounded[i]) })
	for place, i := range order {
		// Each takes its part of what is short: 0 or 1, unless adding up has lost a unit.
		more := math.Ceil(short / float64(len(order)-place))
		rounded[i], short = (rounded[i]+more)/unit+0, short-more
	}
	return rounded
}
