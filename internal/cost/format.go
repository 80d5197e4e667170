package cost

import (
	"math"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// leastCredits is Snowflake's precision. Anything smaller is what adding up has left over.
const leastCredits = 1e-9

// Round keeps Snowflake's nine decimals, and so drops what adding up has left over.
func Round(credits float64) float64 { return math.Round(credits*1e9)/1e9 + 0 } // adding 0 turns -0 into 0

func sprintf(format string, args ...any) string {
	return message.NewPrinter(language.English).Sprintf(format, args...)
}

// Credits writes an amount with two decimals, or more for one that would read as zero.
func Credits(amount float64) string {
	switch size := math.Abs(amount); {
	case size < leastCredits:
		return "0.00"
	case size < 0.005:
		return sprintf("%.*f", min(9, 1-int(math.Floor(math.Log10(size)))), amount)
	default:
		return sprintf("%.2f", amount)
	}
}

// Money writes an amount as 1,234.50 USD, or "" without a currency.
func Money(amount float64, currency string) string {
	if currency == "" {
		return ""
	}
	return sprintf("%.2f %s", Hundredths(amount), currency)
}

// Percent is used against limit, to the nearest whole number but never across the limit:
// it is 100 only there, and more for any breach. For the breach of a limit of 0 it is infinite.
func Percent(used, limit float64) float64 {
	if used <= 0 {
		return 0
	}
	percent := math.Round(100 * used / limit)
	switch {
	case used < limit:
		return min(percent, 99)
	case used > limit:
		return max(percent, 101)
	default:
		return percent
	}
}

// Share writes Percent, or "" for a limit of 0, of which there are no shares.
func Share(used, limit float64) string {
	if limit <= 0 {
		return ""
	}
	return sprintf("%.0f%%", Percent(used, limit))
}
