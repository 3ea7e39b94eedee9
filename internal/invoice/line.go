package invoice

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"pcluster-accounting/internal/slurm/jobid"
)

// Line is the grand total, an account, one of its users, or one of that user's runs. A line is the sum of those below it.
type Line struct {
	Name string
	// Parts are the accounts of the total, or the users of an account, in order of name.
	Parts []*Line
	Runs  int64
	Amounts

	rounded  roundedParts
	knownSum *exactParts
	knownUse *lineUse
	// entries are a user's usage: one for each run if the account is itemized, and otherwise one for all.
	entries  []*entry
	itemized bool
	labels   []*runLabels // of its entries
	arena    arena[entry]
	// ofNoUser marks the line of what an account pays as an owner, or for the shared costs.
	ofNoUser bool
	// chosenRuns, if set, are the lines of those of a user's runs that a filter kept.
	chosenRuns []*Line
}

// entry is the usage of one run, or of all of a user's. It is small, because a month can have millions of runs.
type entry struct {
	items *item // a list
	first item  // the first to be added, which for most runs is the only one
	runs  int32

	// Only of one run:
	number int32
	id     jobid.ID
	start  int64
	nodes  string

	*runLabels
}

// runLabels are the words that many runs have in common.
type runLabels struct {
	cluster, account, user, state string

	line *Line // the user's
}

// labelsOf keeps one copy of each. A user has only a few, so a search is quicker than a map.
func (l *Line) labelsOf(labels runLabels) *runLabels {
	for _, known := range l.labels {
		if known.state == labels.state && known.cluster == labels.cluster {
			return known
		}
	}
	l.labels = append(l.labels, new(labels))
	return l.labels[len(l.labels)-1]
}

// item is what an entry used under the same terms.
type item struct {
	terms
	reasons estimateReasons
	next    *item

	time, charge, unallocated exact
	// withoutJob has the parts for time in which no job ran, or is nil if they are zero.
	withoutJob *[partUnused + 1 - partBoot]exact
	// unpricedCPUSeconds measures usage that has no price, for which even the size of the node may be unknown.
	unpricedCPUSeconds int64
}

// terms are all that decides how an item is charged, and to which fund.
type terms struct {
	tariff    *tariff
	factor    qosFactor
	subperiod uint16 // its index
	waived    bool
}

// item returns the entry's item for some terms, and adds it if there is none yet.
func (e *entry) item(t terms) *item {
	for it := e.items; it != nil; it = it.next {
		if it.terms == t {
			return it
		}
	}
	added := &e.first
	if e.items != nil {
		added = &item{}
	}
	added.terms, added.next = t, e.items
	e.items = added
	return added
}

// addWithoutJob adds to partBoot, partIdle or partUnused.
func (it *item) addWithoutJob(p part, cost exact) {
	if cost.isZero() {
		return
	}
	if it.withoutJob == nil {
		it.withoutJob = new([partUnused + 1 - partBoot]exact)
	}
	it.withoutJob[p-partBoot].add(cost)
}

// isCharged reports whether anyone is asked to pay for the item.
func (it *item) isCharged() bool { return !it.waived && it.tariff.known() }

// parts returns what the item cost, before any waiver or factor.
func (it *item) parts() (own exactParts) {
	if it.withoutJob != nil {
		copy(own[partBoot:], it.withoutJob[:])
	}
	own[partCharge], own[partUnallocated] = it.charge, it.unallocated
	return own
}

func (e *exactParts) addItem(it *item) {
	own := it.parts()
	if it.waived {
		e[partWaived].add(own.caused())
		return
	}
	own[partSurcharge], own[partRebate] = it.factor.apply(it.charge)
	for p := range partWaived {
		e[p].add(own[p])
	}
}

func (e *entry) exact() (sum exactParts) {
	for it := e.items; it != nil; it = it.next {
		sum.addItem(it)
	}
	return sum
}

// items yields the items of a line and of those below it.
func (l *Line) items(yield func(*item) bool) { l.walkItems(yield) }

func (l *Line) walkItems(yield func(*item) bool) bool {
	for _, e := range l.entries {
		for it := e.items; it != nil; it = it.next {
			if !yield(it) {
				return false
			}
		}
	}
	for _, below := range l.Parts {
		if !below.walkItems(yield) {
			return false
		}
	}
	return true
}

// exact adds up a line. It must not be called before all is charged, since the sum is remembered.
func (l *Line) exact() exactParts {
	if l.knownSum != nil {
		return *l.knownSum
	}
	l.knownSum = &exactParts{}
	for _, e := range l.entries {
		for it := e.items; it != nil; it = it.next {
			l.knownSum.addItem(it)
		}
	}
	for _, below := range l.Parts {
		for p, amount := range below.exact() {
			l.knownSum[p].add(amount)
		}
	}
	return *l.knownSum
}

func (l *Line) set(amounts roundedParts) { l.rounded, l.Amounts = amounts, amounts.amounts() }

// largestTotal leaves room to add the parts together, and is half a trillion units of the currency.
var largestTotal = exact{high: 1 << 62}

// roundAccounts rounds each account by itself, so that what one pays never depends on another's cents.
func (inv *Invoice) roundAccounts() error {
	var total roundedParts
	var size exact
	for _, account := range inv.Parts {
		amounts := account.exact()
		for _, amount := range amounts {
			size.add(amount)
		}
		account.set(amounts.round(inv.Currency))
		total.add(account.rounded)
	}
	if size.compare(largestTotal) > 0 {
		return errors.New("the charges are too large to add up; check billing.rates")
	}
	inv.set(total)
	return nil
}

// divideAmongUsers gives an account's users their amounts. If sharedToNoUser is set, none of them pays shared costs.
func (l *Line) divideAmongUsers(sharedToNoUser bool) {
	d := divide(l.rounded, len(l.Parts), func(i int) exactParts { return l.Parts[i].exact().asWeights() })
	for i, user := range l.Parts {
		amounts := d.of(i)
		if sharedToNoUser {
			amounts[partShared] = 0
			if user.ofNoUser {
				amounts[partShared] = l.Shared
			}
		}
		user.set(amounts)
	}
}

// divideAmongRuns first puts a user's entries in order, which decides between runs with an equal claim to a cent.
func (l *Line) divideAmongRuns() division {
	slices.SortFunc(l.entries, compareRuns)
	return divide(l.rounded, len(l.entries), func(i int) exactParts { return l.entries[i].exact() })
}

func compareRuns(a, b *entry) int {
	if a.start != b.start {
		return cmp.Compare(a.start, b.start)
	}
	return cmp.Or(cmp.Compare(a.id.Job, b.id.Job), cmp.Compare(a.id.Part, b.id.Part), cmp.Compare(a.cluster, b.cluster),
		cmp.Compare(a.number, b.number))
}

// runLines yields a line for each of an itemized user's runs, in order of start. Each has that run as its one entry.
func (l *Line) runLines() iter.Seq[*Line] {
	if l.chosenRuns != nil {
		return slices.Values(l.chosenRuns)
	}
	return func(yield func(*Line) bool) {
		if !l.itemized {
			return
		}
		d := l.divideAmongRuns()
		for i, e := range l.entries {
			line := &Line{Runs: int64(e.runs), entries: l.entries[i : i+1]}
			line.set(d.of(i))
			if !yield(line) {
				return
			}
		}
	}
}
