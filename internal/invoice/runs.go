package invoice

import (
	"iter"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"pcluster-accounting/internal/ui/crash"
)

// RunCharge is what one run costs: its row in the invoice by job.
type RunCharge struct {
	// Number is the one that [Options.Observe] was given with the run.
	Number        int
	Account, User string
	Amounts
	// Priced is false if none of the run's usage has a price.
	Priced bool
	Basis  Basis

	invoice *Invoice
	run     *entry
}

// RunCharges yields the charge of each itemized run that has time in the period, by account, user and start.
func (inv *Invoice) RunCharges() iter.Seq[RunCharge] {
	return func(yield func(RunCharge) bool) {
		for user := range inv.itemizedUsers {
			for charge := range inv.chargesOf(user) {
				if !yield(charge) {
					return
				}
			}
		}
	}
}

// VisitRunCharges is quicker than [Invoice.RunCharges], as it visits several users' charges at once.
func (inv *Invoice) VisitRunCharges(visit func(RunCharge)) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for user := range inv.itemizedUsers {
		group.Go(func() error {
			defer crash.Report()
			for charge := range inv.chargesOf(user) {
				visit(charge)
			}
			return nil
		})
	}
	_ = group.Wait() // none can fail
}

// Explained returns only the charges that have an [Explanation], and spares the work of all other users' runs.
func (inv *Invoice) Explained() (charges []RunCharge) {
	isExplained := func(run *entry) bool { return inv.explanations[run] != nil }
	for user := range inv.itemizedUsers {
		if !slices.ContainsFunc(user.entries, isExplained) {
			continue
		}
		for charge := range inv.chargesOf(user) {
			if isExplained(charge.run) {
				charges = append(charges, charge)
			}
		}
	}
	return charges
}

func (inv *Invoice) itemizedUsers(yield func(*Line) bool) {
	for _, account := range inv.Parts {
		for _, user := range account.Parts {
			if user.itemized && !yield(user) {
				return
			}
		}
	}
}

func (inv *Invoice) chargesOf(user *Line) iter.Seq[RunCharge] {
	return func(yield func(RunCharge) bool) {
		d := user.divideAmongRuns()
		for i, run := range user.entries {
			if !yield(inv.runCharge(run, d.of(i))) {
				return
			}
		}
	}
}

func (inv *Invoice) runCharge(run *entry, r roundedParts) RunCharge {
	use := inv.useOf(&Line{entries: []*entry{run}})
	return RunCharge{
		Number: int(run.number), Account: run.account, User: run.user, Amounts: r.amounts(),
		Priced: use.isPriced(), Basis: use.basis(), invoice: inv, run: run,
	}
}

func (r RunCharge) line() *Line { return &Line{Amounts: r.Amounts, entries: []*entry{r.run}} }

// Rates divides the run's Charge by instance type and rate.
func (r RunCharge) Rates() []RateRow { return r.line().rateRows(r.invoice.Currency) }

// Estimates says why the amounts are estimates, if they are.
func (r RunCharge) Estimates() []string { return r.invoice.useOf(r.line()).reasons.explain() }

// Unpriced says why some of the run's usage has no price, if any has none.
func (r RunCharge) Unpriced() []UnpricedRow { return r.line().unpricedRows() }

// Explanation is nil unless [Options.Explain] asked for one.
func (r RunCharge) Explanation() *Explanation { return r.invoice.explanations[r.run] }

// QueueWaste is what one queue cost, by cause. Each amount is rounded by itself. Shared is zero, and Unused includes what
// is [Invoice.Unclaimed].
type QueueWaste struct {
	// Cluster and Queue are empty for an owner's reservation that no queue uses.
	Cluster, Queue string
	Amounts
}

// Waste returns the amounts of each queue, in order.
func (inv *Invoice) Waste() []QueueWaste {
	sums := map[resource]*exactParts{}
	for queue, cost := range inv.unclaimed {
		sums[queue] = &exactParts{partUnused: cost}
	}
	for it := range inv.items {
		if !it.tariff.known() {
			continue
		}
		queue := it.tariff.wholeQueue()
		if sums[queue] == nil {
			sums[queue] = &exactParts{}
		}
		sums[queue].addItem(it)
	}
	var queues []QueueWaste
	for _, queue := range slices.SortedFunc(maps.Keys(sums), compareResources) {
		queues = append(queues, QueueWaste{queue.cluster, queue.queue, sums[queue].round(inv.Currency).amounts()})
	}
	return queues
}
