package invoice

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"
)

// Row is an account, a user within one, or a run.
type Row struct {
	Account string  `json:"account"`
	User    *string `json:"user,omitempty"`
	*JobRow
	Figures
}

// JobRow names a run.
type JobRow struct {
	Cluster string    `json:"cluster"`
	Job     string    `json:"job"`
	Start   time.Time `json:"start"`
	State   string    `json:"state"`
	Nodes   string    `json:"nodes"`
}

// Figures are the numbers of a row.
type Figures struct {
	Runs      int64   `json:"runs"`
	NodeHours float64 `json:"node_hours"`
	// Charge is null if all the usage is unpriced, Remainder if nobody pays for more than that, and Total if both are null.
	Charge    *string `json:"charge"`
	Remainder *string `json:"remainder"`
	*Causes
	// QOS is nil unless the settings apply the factors.
	QOS   *string `json:"qos_adjustment,omitempty"`
	Total *string `json:"total"`
	// Waived is what runs lost to node failures would have cost.
	Waived             string `json:"waived"`
	UnpricedCPUSeconds int64  `json:"unpriced_cpu_seconds"`
	Basis              Basis  `json:"basis"`
}

// Causes are the parts of the remainder, when the rule is by-cause. See [Amounts].
type Causes struct {
	Unallocated string `json:"unallocated"`
	Boot        string `json:"boot"`
	Idle        string `json:"idle"`
	Unused      string `json:"unused"`
	Shared      string `json:"shared"`
}

// Basis says how well founded a row's amounts are.
type Basis string

// The bases.
const (
	BasisExact      Basis = "exact"
	BasisEstimate   Basis = "estimate"   // something had to be assumed
	BasisIncomplete Basis = "incomplete" // some usage has no price
)

// RateRow is the use of one instance type at one rate. With prices from the bill, that is their average.
type RateRow struct {
	InstanceType string  `json:"instance_type"`
	Purchase     string  `json:"purchase"`
	Hourly       string  `json:"hourly"`
	NodeHours    float64 `json:"node_hours"`
	Charge       string  `json:"charge"`
}

// UnpricedRow is an account's usage that has no price, for one cause. No charge includes it, but it was not free.
type UnpricedRow struct {
	Account    string `json:"account"`
	Cause      string `json:"cause"`
	CPUSeconds int64  `json:"cpu_seconds"`
}

func (inv *Invoice) rows(by Detail, accounts []*Line) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for _, account := range accounts {
			if !inv.accountRows(by, account, yield) {
				return
			}
		}
	}
}

func (inv *Invoice) accountRows(by Detail, account *Line, yield func(Row) bool) bool {
	if by == ByAccount {
		return yield(Row{Account: account.Name, Figures: inv.figures(account)})
	}
	for _, user := range account.Parts {
		if by == ByUser || !user.itemized {
			if !yield(Row{Account: account.Name, User: &user.Name, Figures: inv.figures(user)}) {
				return false
			}
			continue
		}
		for run := range user.runLines() {
			if !yield(Row{Account: account.Name, User: &user.Name, JobRow: inv.jobRow(run.entries[0]), Figures: inv.figures(run)}) {
				return false
			}
		}
	}
	return true
}

func (inv *Invoice) jobRow(run *entry) *JobRow {
	start := time.Unix(run.start, 0).In(inv.Period.Location())
	return &JobRow{Cluster: run.cluster, Job: run.id.String(), Start: start, State: run.state, Nodes: run.nodes}
}

// lineUse sums up what a line is charged for.
type lineUse struct {
	time                   exact
	anyPriced, anyUnpriced bool
	unpricedCPUSeconds     int64
	reasons                estimateReasons
}

func (inv *Invoice) useOf(l *Line) lineUse {
	use := l.use()
	use.reasons |= inv.reasons
	return use
}

// use is asked for often, so it is remembered where many runs are behind it.
func (l *Line) use() lineUse {
	if l.knownUse != nil {
		return *l.knownUse
	}
	var use lineUse
	for _, e := range l.entries {
		for it := e.items; it != nil; it = it.next {
			if it.isCharged() {
				use.add(lineUse{anyPriced: true, time: it.time, reasons: it.reasons})
			} else if !it.waived {
				use.add(lineUse{anyUnpriced: true, unpricedCPUSeconds: it.unpricedCPUSeconds})
			}
		}
	}
	for _, below := range l.Parts {
		use.add(below.use())
	}
	if len(l.entries) > 1 {
		l.knownUse = new(use)
	}
	return use
}

func (u *lineUse) add(other lineUse) {
	u.time.add(other.time)
	u.anyPriced, u.anyUnpriced = u.anyPriced || other.anyPriced, u.anyUnpriced || other.anyUnpriced
	u.unpricedCPUSeconds += other.unpricedCPUSeconds
	u.reasons |= other.reasons
}

func (u lineUse) isPriced() bool { return u.anyPriced || !u.anyUnpriced }

func (u lineUse) basis() Basis {
	switch {
	case u.anyUnpriced:
		return BasisIncomplete
	case u.reasons != 0:
		return BasisEstimate
	default:
		return BasisExact
	}
}

// hoursOf gives node time to four decimals.
func hoursOf(time exact) float64 { return math.Round(time.plus(roundingSlack).units()*1e4) / 1e4 }

func (inv *Invoice) figures(l *Line) Figures {
	use, format := inv.useOf(l), inv.Currency.Format
	f := Figures{
		Runs: l.Runs, NodeHours: hoursOf(use.time), Waived: format(l.Waived),
		UnpricedCPUSeconds: use.unpricedCPUSeconds, Basis: use.basis(),
	}
	if use.isPriced() {
		f.Charge = new(format(l.Charge))
	}
	if inv.sharedRule != "" || (inv.isByCause() && use.isPriced()) {
		f.Remainder = new(format(l.Remainder()))
	}
	if f.Charge != nil || f.Remainder != nil {
		f.Total = new(format(l.Total()))
	}
	if inv.isByCause() {
		f.Causes = &Causes{format(l.Unallocated), format(l.Boot), format(l.Idle), format(l.Unused), format(l.Shared)}
	}
	if inv.settings.Billing.ApplyQOSFactors {
		f.QOS = new(format(l.QOS))
	}
	return f
}

// rateRows divides the line's charge by instance type and rate.
func (l *Line) rateRows(currency Currency) []RateRow {
	type sum struct{ time, charge exact }
	byTariff := map[*tariff]*sum{}
	for it := range l.items {
		if !it.isCharged() || it.tariff.purchase+it.tariff.instanceType == "" { // an owner's item has no node time
			continue
		}
		if byTariff[it.tariff] == nil {
			byTariff[it.tariff] = &sum{}
		}
		byTariff[it.tariff].time.add(it.time)
		byTariff[it.tariff].charge.add(it.charge)
	}
	sums := map[RateRow]sum{}
	for t, s := range byTariff {
		row := RateRow{InstanceType: t.instanceType, Purchase: t.purchase, Hourly: string(t.hourly)}
		sums[row] = sum{sums[row].time.plus(s.time), sums[row].charge.plus(s.charge)}
	}
	rows := append([]RateRow{}, slices.SortedFunc(maps.Keys(sums), compareRates)...)
	weights := make([]exact, len(rows))
	for i, row := range rows {
		weights[i] = sums[row].charge
	}
	for i, charge := range apportion(l.Charge, weights) {
		s := sums[rows[i]]
		rows[i].NodeHours, rows[i].Charge = hoursOf(s.time), currency.Format(charge)
		if rows[i].Hourly == "" {
			rows[i].Hourly = strconv.FormatFloat(s.charge.units()/cmp.Or(s.time.units(), 1), 'f', 4, 64)
		}
	}
	return rows
}

func compareRates(a, b RateRow) int {
	return cmp.Or(cmp.Compare(a.InstanceType, b.InstanceType), cmp.Compare(a.Purchase, b.Purchase), cmp.Compare(a.Hourly, b.Hourly))
}

// HasUnpricedUsage reports whether some of the line's usage has no price, and so is missing from its amounts.
func (l *Line) HasUnpricedUsage() bool { return l.use().anyUnpriced }

// unpricedRows lists the line's usage that has no price, by cause.
func (l *Line) unpricedRows() []UnpricedRow {
	if !l.use().anyUnpriced {
		return nil
	}
	seconds := map[string]int64{}
	for it := range l.items {
		if !it.waived && !it.tariff.known() {
			seconds[it.tariff.missing] += it.unpricedCPUSeconds
		}
	}
	var rows []UnpricedRow
	for _, cause := range slices.Sorted(maps.Keys(seconds)) {
		rows = append(rows, UnpricedRow{Account: l.Name, Cause: cause, CPUSeconds: seconds[cause]})
	}
	return rows
}
