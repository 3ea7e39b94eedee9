package invoice

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"

	"pcluster-accounting/internal/invoice/bill"
	"pcluster-accounting/settings"
)

// wholeNode is the share of a run that has a node to itself. Shares are whole numbers, so that sums are exact.
// The CPU and GPU count of every EC2 instance type divides wholeNode. Any other share is rounded down.
const wholeNode = 4096 * 81 * 125 * 7 * 11 * 13

// rateOfOne is the hourly rate of one unit of the currency. A [settings.Amount] has no more decimals than this.
const rateOfOne = 1_000_000_000_000

// exact is an amount that has not been rounded: a rate times a share times seconds. Rates are held in it too, and node
// time, as its cost at a rate of one. It is never negative, and stops at tooLarge rather than overflowing.
// It is not a big.Int because there are several for every run.
type exact struct{ high, low uint64 }

var (
	tooLarge = exact{math.MaxUint64, math.MaxUint64}
	// oneUnit is one dollar, or one node hour.
	oneUnit = whole(rateOfOne).times(wholeNode * 3600)
)

func whole(n int64) exact { return exact{low: uint64(n)} }

// rateOf returns an hourly rate from the settings.
func rateOf(hourly settings.Amount) exact {
	return fromBig(new(big.Rat).Mul(hourly.Rat(), big.NewRat(rateOfOne, 1)).Num())
}

// costOf returns a cost from the bill. A negative one is a correction, which is left to the shared costs.
func costOf(amount bill.Amount) exact {
	return whole(max(0, int64(amount))).times(wholeNode * 3600 * (rateOfOne / int64(bill.Unit)))
}

func (a exact) isZero() bool { return a == exact{} }

func (a exact) compare(b exact) int {
	if a.high != b.high {
		return cmp.Compare(a.high, b.high)
	}
	return cmp.Compare(a.low, b.low)
}

func (a exact) atMost(b exact) exact {
	if a.compare(b) > 0 {
		return b
	}
	return a
}

func (a exact) plus(b exact) exact {
	low, carry := bits.Add64(a.low, b.low, 0)
	high, carry := bits.Add64(a.high, b.high, carry)
	if carry != 0 {
		return tooLarge
	}
	return exact{high, low}
}

func (a *exact) add(b exact) { *a = a.plus(b) }

// minus stops at zero.
func (a exact) minus(b exact) exact {
	low, borrow := bits.Sub64(a.low, b.low, 0)
	high, borrow := bits.Sub64(a.high, b.high, borrow)
	if borrow != 0 {
		return exact{}
	}
	return exact{high, low}
}

// product returns a times n in three words.
func (a exact) product(n int64) (top, high, low uint64) {
	carried, low := bits.Mul64(a.low, uint64(n))
	top, high = bits.Mul64(a.high, uint64(n))
	high, carry := bits.Add64(high, carried, 0)
	return top + carry, high, low
}

func (a exact) times(n int64) exact {
	top, high, low := a.product(n)
	if top != 0 {
		return tooLarge
	}
	return exact{high, low}
}

// fraction returns a times numerator over denominator, rounded down.
func (a exact) fraction(numerator, denominator int64) exact {
	top, high, low := a.product(numerator)
	if top >= uint64(denominator) {
		return tooLarge
	}
	high, rest := bits.Div64(top, high, uint64(denominator))
	low, _ = bits.Div64(rest, low, uint64(denominator))
	return exact{high, low}
}

// portion returns a times part over total, to 18 digits and never more than that. The total must not be zero.
func (a exact) portion(part, total exact) exact {
	if part == total {
		return a
	}
	if total.high == 0 && total.low <= math.MaxInt64 {
		return a.fraction(int64(part.low), int64(total.low))
	}
	dropped := bits.Len64(total.high) + 2
	return a.fraction(part.shifted(dropped), total.shifted(dropped)+1)
}

// divideProduct divides n times part by total, with nothing rounded. The part must not exceed the total.
func divideProduct(n int64, part, total exact) (quotient int64, remainder exact) {
	quotient = int64(whole(n).portion(part, total).low) // which may be a little too small
	top, high, low := part.product(n)
	topTaken, highTaken, lowTaken := total.product(quotient)
	for {
		var borrow uint64
		low, borrow = bits.Sub64(low, lowTaken, 0)
		high, borrow = bits.Sub64(high, highTaken, borrow)
		top -= topTaken + borrow
		remainder = exact{high, low}
		if top == 0 && remainder.compare(total) < 0 {
			return quotient, remainder
		}
		quotient++
		topTaken, highTaken, lowTaken = 0, total.high, total.low
	}
}

func (a exact) shifted(by int) int64 {
	if by >= 64 {
		return int64(a.high >> (by - 64))
	}
	return int64(a.high<<(64-by) | a.low>>by)
}

// over returns what whole nodes cost for some seconds, at the rate a.
func (a exact) over(seconds int64) exact { return a.times(wholeNode).times(max(0, seconds)) }

// ratePer returns the rate at which whole nodes cost a in some seconds.
func (a exact) ratePer(seconds int64) exact { return a.fraction(1, wholeNode).fraction(1, seconds) }

// units returns dollars or hours. They are only shown; no charge is worked out from them.
func (a exact) units() float64 {
	return (float64(a.high)*(1<<64) + float64(a.low)) / (wholeNode * 3600) / rateOfOne
}

// toBig sets n to a, and returns it.
func (a exact) toBig(n *big.Int) *big.Int {
	var bytes [16]byte
	binary.BigEndian.PutUint64(bytes[:8], a.high)
	binary.BigEndian.PutUint64(bytes[8:], a.low)
	return n.SetBytes(bytes[:])
}

// fromBig takes a number that is not negative, and fits.
func fromBig(n *big.Int) exact {
	var bytes [16]byte
	n.FillBytes(bytes[:])
	return exact{binary.BigEndian.Uint64(bytes[:8]), binary.BigEndian.Uint64(bytes[8:])}
}

// nodeShare returns the fraction held/capacity as a share, which is at most wholeNode.
func nodeShare(held, capacity int64) int64 {
	if capacity <= 0 || held <= 0 {
		return 0
	}
	return scale(wholeNode, min(held, capacity), capacity)
}

// scale returns n * numerator / denominator, rounded down and without overflow. The fraction must be at most 1.
func scale(n, numerator, denominator int64) int64 {
	return int64(whole(n).fraction(numerator, denominator).low)
}
