package invoice

import (
	"cmp"
	"maps"
	"math/big"
	"slices"
)

// eachTab visits what a line and its parts owe for.
func (l *Line) eachTab(visit func(*tab)) {
	for _, t := range l.tabs {
		if !t.waived {
			visit(t)
		}
	}
	for _, part := range l.Parts {
		part.eachTab(visit)
	}
}

// rates divides the line's charge by instance type and rate.
func (l *Line) rates(currency Currency) []RateRow {
	used := map[*price]nodeTime{}
	l.eachTab(func(t *tab) {
		if sum := used[t.price]; t.price.missing == "" {
			sum.merge(t.used)
			used[t.price] = sum
		}
	})
	rows := []RateRow{}
	var costs []*big.Int
	for _, p := range slices.SortedFunc(maps.Keys(used), comparePrices) {
		rows = append(rows, RateRow{InstanceType: p.nodes, Purchase: p.purchase, Hourly: string(p.hourly), NodeHours: shown(used[p])})
		costs = append(costs, new(big.Int).Mul(used[p].big(), p.scaled()))
	}
	for i, charge := range apportion(l.Charge, costs) {
		rows[i].Charge = currency.Format(charge)
	}
	return rows
}

func comparePrices(a, b *price) int {
	return cmp.Or(cmp.Compare(a.nodes, b.nodes), cmp.Compare(a.purchase, b.purchase), cmp.Compare(a.hourly, b.hourly))
}

// unpriced lists an account's usage that has no price, by cause.
func (l *Line) unpriced() (rows []Unpriced) {
	seconds := map[string]int64{}
	l.eachTab(func(t *tab) {
		if t.price.missing != "" {
			seconds[t.price.missing] += t.cpuSeconds
		}
	})
	for _, cause := range slices.Sorted(maps.Keys(seconds)) {
		rows = append(rows, Unpriced{l.Name, cause, seconds[cause]})
	}
	return rows
}

// lineUsage is how much of what a line owes for has a price.
type lineUsage struct {
	time               nodeTime
	unpricedCPUSeconds int64
	priced, unpriced   bool
}

func (l *Line) usage() (u lineUsage) {
	l.eachTab(func(t *tab) {
		if t.price.missing == "" {
			u.priced = true
			u.time.merge(t.used)
		} else {
			u.unpriced = true
			u.unpricedCPUSeconds += t.cpuSeconds
		}
	})
	return u
}
