package invoice

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"pcluster-accounting/internal/invoice/bill"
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

func (c Currency) centsInUnit() int64 { return int64(math.Pow10(c.decimals())) }

// roundingSlack is a billionth of a unit. Divisions round down, so without it half a cent could come out as just below.
var roundingSlack = oneUnit.fraction(1, 1e9)

// round rounds half a cent up.
func (c Currency) round(amount exact) Money {
	halfCents := amount.plus(roundingSlack).fraction(2*c.centsInUnit(), wholeNode*3600).fraction(1, rateOfOne)
	return Money((halfCents.low + 1) / 2)
}

// Round rounds an amount from AWS's bill. Half a cent rounds away from zero.
func (c Currency) Round(amount bill.Amount) Money {
	if amount < 0 {
		return -c.Round(-amount)
	}
	cent := int64(bill.Unit) / c.centsInUnit()
	return Money((int64(amount) + cent/2) / cent)
}

// Format writes an amount with all the currency's decimals, such as 12.50.
func (c Currency) Format(m Money) string {
	if m == 0 { // as most parts of most rows are
		return [...]string{"0", "0.0", "0.00", "0.000"}[c.decimals()]
	}
	if m < 0 {
		return "-" + c.Format(-m)
	}
	if c.decimals() == 0 {
		return strconv.FormatInt(int64(m), 10)
	}
	digits := strconv.FormatInt(int64(m), 10)
	digits = strings.Repeat("0", max(0, c.decimals()+1-len(digits))) + digits
	point := len(digits) - c.decimals()
	return digits[:point] + "." + digits[point:]
}

// Parse reads an amount. It never rounds, and never guesses what a comma means.
func (c Currency) Parse(text string) (Money, error) {
	units := settings.Amount(text).Rat()
	if units == nil {
		const notAnAmount = "%q is not an amount; write digits with a point for decimals, such as %s, with no sign, symbol or comma"
		return 0, fmt.Errorf(notAnAmount, text, c.Format(123450))
	}
	cents := new(big.Rat).Mul(units, big.NewRat(c.centsInUnit(), 1))
	if !cents.IsInt() {
		return 0, fmt.Errorf("%s has too many decimals for %s; round it to %d", text, c, c.decimals())
	}
	return Money(cents.Num().Int64()), nil // an Amount has too few digits to overflow
}

// apportion divides an amount in proportion to weights, or evenly if all are zero, and loses no cent. It uses the
// largest remainder method: each part is rounded down, and the cents left over go to the parts that lost most by that.
// Between equals, the earlier comes first.
func apportion(amount Money, weights []exact) []Money {
	if len(weights) == 0 {
		return nil
	}
	if amount < 0 {
		parts := apportion(-amount, weights)
		for i := range parts {
			parts[i] = -parts[i]
		}
		return parts
	}
	var total exact
	for _, weight := range weights {
		total.add(weight)
	}
	if total.isZero() {
		return apportion(amount, slices.Repeat([]exact{whole(1)}, len(weights)))
	}

	type loss struct {
		lost exact
		part int
	}
	parts, losses := make([]Money, len(weights)), make([]loss, len(weights))
	leftOver := amount
	for i, weight := range weights {
		part, lost := divideProduct(int64(amount), weight, total)
		parts[i], losses[i] = Money(part), loss{lost, i}
		leftOver -= parts[i]
	}
	slices.SortFunc(losses, func(a, b loss) int {
		if a.lost != b.lost {
			return b.lost.compare(a.lost)
		}
		return cmp.Compare(a.part, b.part)
	})
	for _, l := range losses[:leftOver] {
		parts[l.part]++
	}
	return parts
}
