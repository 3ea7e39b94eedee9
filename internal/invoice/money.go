package invoice

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"pcluster-accounting/settings"
)

// Money is a whole number of a currency's smallest unit, called cents here.
type Money int64

// Currency is an ISO 4217 code.
type Currency string

// decimals follows ISO 4217.
func (c Currency) decimals() int {
	switch c {
	case "BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF", "UGX", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND":
		return 3
	default:
		return 2
	}
}

func (c Currency) centsInUnit() *big.Int { return powerOfTen(c.decimals()) }

func powerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

// Format writes a sum with all the currency's decimals, such as 12.50.
func (c Currency) Format(m Money) string {
	if m < 0 {
		return "-" + c.Format(-m)
	}
	digits := fmt.Sprintf("%0*d", c.decimals()+1, m)
	point := len(digits) - c.decimals()
	return strings.TrimSuffix(digits[:point]+"."+digits[point:], ".")
}

// Parse reads a sum. It never rounds, and never guesses what a comma means.
func (c Currency) Parse(text string) (Money, error) {
	value := settings.Amount(text).Rat()
	if value == nil {
		return 0, fmt.Errorf("%q is not a sum; write digits with a point for decimals, such as %s, with no sign, symbol or comma", text, c.Format(123450))
	}
	if value.Mul(value, new(big.Rat).SetInt(c.centsInUnit())); !value.IsInt() {
		return 0, fmt.Errorf("%s has more decimals than %s, which has %d; round it", text, c, c.decimals())
	}
	return Money(value.Num().Int64()), nil // an Amount has few enough digits
}

// divideRounding divides two numbers that are not negative, and rounds a half up.
func divideRounding(n, by *big.Int) *big.Int {
	result := new(big.Int).Rsh(by, 1)
	return result.Quo(result.Add(result, n), by)
}

// apportion divides a sum in proportion to weights, or evenly if all are zero, and loses no cent:
// each part is rounded down, and the cents left go to the parts that lost most, the earlier first.
func apportion(sum Money, weights []*big.Int) []Money {
	sign := Money(cmp.Compare(sum, 0))
	total := new(big.Int)
	for _, weight := range weights {
		total.Add(total, weight)
	}
	if total.Sign() == 0 {
		weights, total = slices.Repeat([]*big.Int{big.NewInt(1)}, len(weights)), big.NewInt(int64(len(weights)))
	}
	parts, lost, order := make([]Money, len(weights)), make([]big.Int, len(weights)), make([]int, len(weights))
	left, size, part := sum*sign, big.NewInt(int64(sum*sign)), new(big.Int)
	for i, weight := range weights {
		part.QuoRem(part.Mul(size, weight), total, &lost[i])
		parts[i], order[i] = Money(part.Int64())*sign, i
		left -= Money(part.Int64())
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(lost[b].Cmp(&lost[a]), a-b) })
	for _, i := range order[:min(int(left), len(order))] {
		parts[i] += sign
	}
	return parts
}
