package cost

import "slices"

// UsualWeeks is how many of a day's weekdays before it make its usual credits.
const UsualWeeks = 4

// Median sorts credits, which are not empty.
func Median(credits []float64) float64 {
	slices.Sort(credits)
	return (credits[(len(credits)-1)/2] + credits[len(credits)/2]) / 2
}
