package bill

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/present"
)

// A Capacity Block is paid for when it is bought, which can be months before it is used, and its hours then cost
// nothing. Newer bills give those hours their part of the fee as an effective cost. For the others it is done here.

// reservation is what all rows that were read say of a capacity reservation, whether or not they lie in the period.
type reservation struct {
	isBlock bool
	fee     Amount
	// bought is the instance time that the fee's row names, which may be no more than a count of 1.
	bought       int64
	used, unused reservedTime
	// life covers the used and the unused time.
	life sightings
	// days has the time in the period, by the start of each day.
	usedDays, unusedDays map[int64]int64
}

type reservedTime struct {
	seconds int64
	cost    Cost
}

// amortized returns the part of a fee that the bill itself gives this time.
func (t reservedTime) amortized() Amount { return t.cost.Effective - t.cost.Billed }

func (t *reservedTime) add(seconds int64, cost Cost) {
	t.seconds += seconds
	t.cost.Add(cost)
}

type reservations map[string]*reservation

func (all reservations) of(id string) *reservation {
	if all[id] == nil {
		all[id] = &reservation{usedDays: map[int64]int64{}, unusedDays: map[int64]int64{}}
	}
	return all[id]
}

func (r *reservation) note(c *class, whole, inPeriod *entry) {
	r.isBlock = r.isBlock || c.block || c.blockFee
	if c.blockFee {
		r.fee += whole.cost.Billed
		r.bought += whole.seconds
		r.unused.cost.Effective += whole.cost.Effective // a recurring fee carries what was unused, as that of Reserved Instances does
		return
	}
	r.life.cover(whole.Span)
	sum, days := &r.used, r.usedDays
	if c.Kind == Unused {
		sum, days = &r.unused, r.unusedDays
	}
	sum.add(whole.seconds, whole.cost)
	if inPeriod.seconds > 0 {
		days[inPeriod.From-inPeriod.From%day] += inPeriod.seconds
	}
}

func (all reservations) addAll(others reservations) {
	for id, other := range others {
		r := all.of(id)
		r.isBlock = r.isBlock || other.isBlock
		r.fee += other.fee
		r.bought += other.bought
		r.used.add(other.used.seconds, other.used.cost)
		r.unused.add(other.unused.seconds, other.unused.cost)
		r.life.cover(other.life.usage)
		for start, seconds := range other.usedDays {
			r.usedDays[start] += seconds
		}
		for start, seconds := range other.unusedDays {
			r.unusedDays[start] += seconds
		}
	}
}

func (r *reservation) isInPeriod() bool { return len(r.usedDays)+len(r.unusedDays) > 0 }

// needsFee reports whether the period has time in a Capacity Block that only its fee can price.
func (r *reservation) needsFee() bool {
	free := r.used.cost == Cost{} && r.unused.cost == Cost{}
	return r.isInPeriod() && (r.isBlock || free) && r.used.amortized() <= 0 && r.unused.amortized() <= 0
}

// lacksUnusedTime reports whether the period has time in a Capacity Block of which the bill shows only the used hours.
func (r *reservation) lacksUnusedTime() bool {
	return r.isInPeriod() && r.isBlock && r.unused == reservedTime{}
}

// isOver reports whether the bills reach beyond both ends of the reservation's hours.
func (r *reservation) isOver(months map[int64]*sightings) bool {
	reaches := func(at int64) bool {
		month := months[usage.Month(time.Unix(at, 0), time.UTC).Start.Unix()]
		// Until a month is invoiced, its last day is not whole.
		return month != nil && (month.usage.To > at+day || (month.invoiced && !month.notInvoiced))
	}
	return reaches(r.life.usage.From-1) && reaches(r.life.usage.To)
}

// rate is an amount for some seconds.
type rate struct {
	amount  Amount
	seconds int64
}

func (r rate) of(seconds int64) Amount {
	if r.seconds <= 0 || seconds <= 0 {
		return 0
	}
	return r.amount*Amount(seconds/r.seconds) + r.amount.Share(seconds%r.seconds, r.seconds)
}

// spreading is what is still to be added to the effective cost of a block.
type spreading struct {
	used, unused rate
	// rest is the part of the fee that none of the block's rows carries. It counts as unused.
	rest  Amount
	doubt string
}

// A fee and the sum of its hours may differ by this much through rounding.
const feeTolerance = Unit / 10

// spread holds a block's hours to its fee, so that none of that is lost between the billed and the effective cost.
func (r *reservation) spread(months map[int64]*sightings) (s spreading) {
	const wholeLife = "add the bills of all its months, and of the one in which it was bought"
	switch {
	case r.needsFee() && r.fee == 0:
		s.doubt = "its fee is in none of the bills, so its hours cost nothing; add the bill of the month in which it was bought"
		return s
	case r.needsFee():
		s.used = rate{r.fee, r.used.seconds + r.unused.seconds}
		if !r.isOver(months) || r.lacksUnusedTime() {
			s.used.seconds = max(s.used.seconds, r.bought)
		}
		s.unused = s.used
	case !r.isBlock || !r.isInPeriod():
		return s
	case r.unused.cost.Effective == 0:
		s.unused = rate{r.used.amortized(), r.used.seconds}
	}
	rest := r.fee - r.used.amortized() - r.unused.amortized() - s.used.of(r.used.seconds) - s.unused.of(r.unused.seconds)
	isKnown := r.fee != 0 && r.isOver(months)
	if isKnown && rest > feeTolerance {
		s.rest = rest
	}
	switch {
	case r.needsFee() && !isKnown:
		s.doubt = "it may last beyond the bills, so its fee may be spread over too few hours; add the bills of all its months"
	case r.lacksUnusedTime() && !isKnown:
		s.doubt = "the bill has no rows for its unused hours, so nobody pays for them; " + wholeLife
	case s.rest > 0:
		s.doubt = "its rows carry only a part of its fee, and the rest is taken to be unused time between its first and last use"
	case r.lacksUnusedTime() && r.needsFee() && r.bought < r.used.seconds:
		s.doubt = "the bill has rows only for the hours in which it had instances, so those hours carry its whole fee"
	case isKnown && rest < -feeTolerance:
		s.doubt = "its rows carry more than its fee; " + wholeLife
	}
	return s
}

// addUnlisted adds the period's part of a block's cost that no row carries.
func (s *sums) addUnlisted(id string, cost Amount, life, period usage.Span) {
	whole := entry{Span: life, cost: Cost{Effective: cost}}
	for from := max(life.From, period.From); from < min(life.To, period.To); from += day - from%day {
		part := whole.within(usage.Span{From: from, To: min(from+day-from%day, period.To)})
		month := usage.Month(time.Unix(from, 0), time.UTC).Start.Unix()
		s.days[from-from%day] += part.cost.Effective
		s.charges = append(s.charges, &chargeSum{Charge: Charge{
			Month: month, Kind: Unused, Service: "AmazonEC2", Purchase: CapacityBlock, Reservation: id, During: part.Span, Cost: part.cost,
		}})
	}
}

// spreadBlockFees gives the hours of Capacity Blocks their effective cost.
func (s *sums) spreadBlockFees(months map[int64]*sightings, period usage.Span) (doubts []string) {
	usedRates, unusedRates := map[string]rate{}, map[string]rate{}
	for _, id := range slices.Sorted(maps.Keys(s.reservations)) {
		r := s.reservations[id]
		added := r.spread(months)
		if added.doubt != "" {
			doubts = append(doubts, "Capacity Block "+id+": "+added.doubt)
		}
		if !r.isBlock {
			continue
		}
		usedRates[id], unusedRates[id] = added.used, added.unused
		for start, seconds := range r.usedDays {
			s.days[start] += added.used.of(seconds)
		}
		for start, seconds := range r.unusedDays {
			s.days[start] += added.unused.of(seconds)
		}
		if added.rest > 0 {
			s.addUnlisted(id, added.rest, r.life.usage, period)
		}
	}
	for _, in := range s.instances {
		in.spreadBlockFee(usedRates)
	}
	for _, sum := range s.charges {
		rates := usedRates
		if sum.Kind == Unused {
			rates = unusedRates
		}
		if r, inBlock := rates[sum.Reservation]; inBlock && sum.seconds > 0 {
			sum.Purchase = CapacityBlock
			sum.Cost.Effective += r.of(sum.seconds)
		}
	}
	return append(doubts, s.freeAccelerators()...)
}

func (in *Instance) spreadBlockFee(rates map[string]rate) {
	var added rate
	for i := range in.Parts {
		part := &in.Parts[i]
		if r, inBlock := rates[part.Reservation]; inBlock && part.Seconds > 0 {
			part.Purchase = CapacityBlock
			part.Cost.Effective += r.of(part.Seconds)
			added.amount += r.of(part.Seconds)
		}
	}
	if added.amount == 0 {
		return
	}
	in.Cost.Effective += added.amount
	for _, h := range in.Hours {
		added.seconds += h.Seconds
	}
	var before int64 // an instance is in its block for life, so all of its hours share alike
	for i := range in.Hours {
		h := &in.Hours[i]
		h.Effective += added.of(before+h.Seconds) - added.of(before)
		before += h.Seconds
	}
}

// soldInBlocks matches the instance types that Capacity Blocks are sold for.
var soldInBlocks = regexp.MustCompile(`^(p|trn)[0-9]`)

// freeAccelerators finds instances that must have run in a block, though their rows name none.
func (s *sums) freeAccelerators() []string {
	var count int
	var example *Instance
	for _, in := range s.instances {
		isFree := func(p Part) bool { return p.Purchase == OnDemand && p.Seconds > 0 && p.Cost.Effective == 0 }
		if slices.ContainsFunc(in.Parts, isFree) && soldInBlocks.MatchString(in.Type) {
			count, example = count+1, cmp.Or(example, in)
		}
	}
	if count == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s, such as %s (%s), ran at no cost, as in a Capacity Block that the bill does not name; "+
		"export the bill with its capacity reservation data", present.Plural(count, "instance"), example.ID, example.Type)}
}
