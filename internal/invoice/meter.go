package invoice

import (
	"cmp"
	"slices"

	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/settings"
)

// prices tells what nodes cost: from the rates in the settings, or from AWS's bill.
type prices interface {
	// ofInstance returns a new meter for a recorded instance.
	ofInstance(spec *nodeSpec, instance *nodemap.Instance) *meter
	// ofPool returns the one meter for all the instances of a compute resource that are not recorded.
	ofPool(spec *nodeSpec) *meter
	// pools returns all such meters, whether or not any was asked for.
	pools() []*meter
}

// tariff is what an invoice says of some node time, or why that time has no price.
type tariff struct {
	resource
	// instanceType is one type, or several joined by "or" if it is not known which of them ran.
	instanceType, purchase string
	// hourly is empty for prices from the bill, which differ from hour to hour.
	hourly  settings.Amount
	reasons estimateReasons
	// missing says why there is no price, and what to do about it.
	missing string
}

func (t *tariff) known() bool { return t.missing == "" }

// tariffs holds one copy of each, so that they can be compared by address.
type tariffs map[tariff]*tariff

func (all tariffs) intern(t tariff) *tariff {
	found := all[t]
	if found == nil {
		found = new(t)
		all[t] = found
	}
	return found
}

// meter is what one instance cost over time, or a pool of instances that cannot be told apart.
type meter struct {
	unusedKey
	// slots are in order, from 1970 on and with no gap.
	slots []slot
	// billed means that the slots have costs, from which rates follow. Otherwise it is the other way round.
	billed bool
	// instance is nil for a pool. static means that it is a static node's.
	instance *nodemap.Instance
	static   bool
	// takenAsFree means that the bill lacks the instance, as it does a Spot instance that AWS soon took back.
	takenAsFree bool
	// boot is from the instance's launch to its first run.
	boot usage.Span
	// reasons make estimates of the runs' charges, and unusedReasons of the unused time.
	reasons, unusedReasons estimateReasons
}

// slot is a time in which a meter has one rate.
type slot struct {
	usage.Span
	tariff *tariff
	// Of all the meter's nodes together: the seconds that they were up, and that any run held them.
	up, busy int64
	// The same, of a pool's static nodes alone.
	staticUp, staticBusy int64
	cost                 exact
	// rate is what a node costs. bootRate and idleRate are added to it while runs hold the node, to pay for the rest.
	rate, bootRate, idleRate exact
}

// slotAt returns the index of the slot that holds a moment.
func (m *meter) slotAt(t int64) int {
	i, _ := slices.BinarySearchFunc(m.slots, t+1, func(s slot, t int64) int { return cmp.Compare(s.To, t) })
	return i
}

// eachSlot visits the slots that a span touches, with the seconds that they have in common.
func (m *meter) eachSlot(span usage.Span, visit func(s *slot, seconds int64)) {
	if span.From >= span.To {
		return
	}
	for i := m.slotAt(span.From); i < len(m.slots) && m.slots[i].From < span.To; i++ {
		visit(&m.slots[i], secondsOf(span.Within(m.slots[i].Span)))
	}
}

// hasExactPrices reports whether all of a span has a price, and none of those is an estimate.
func (m *meter) hasExactPrices(span usage.Span) bool {
	isExact := m.reasons == 0
	m.eachSlot(span, func(s *slot, _ int64) { isExact = isExact && s.tariff.known() && s.tariff.reasons == 0 })
	return isExact
}

func secondsOf(span usage.Span) int64 { return max(0, span.To-span.From) }

// tariffFrom returns the tariff at the start of a span, and the part of the span for which it holds.
func (m *meter) tariffFrom(span usage.Span) (*tariff, usage.Span) {
	i := m.slotAt(span.From)
	for m.slots[i].To < span.To && m.slots[i+1].tariff == m.slots[i].tariff {
		i++
	}
	return m.slots[i].tariff, usage.Span{From: span.From, To: min(span.To, m.slots[i].To)}
}

// countBusy notes when some nodes that are alike were held, within a span. The holds are in order of start.
func (m *meter) countBusy(holds []*hold, nodes int64, within usage.Span) {
	for _, h := range holds {
		m.eachSlot(within.Within(h.span()), func(s *slot, seconds int64) {
			s.busy += nodes * seconds
			if h.spec.static {
				s.staticBusy += nodes * seconds
			}
		})
		within.From = max(within.From, h.until) // so that no second counts twice
	}
}

// settle sets the rates, once all busy time is counted. The runs that held the nodes then pay for all that the
// meter cost, and no more, except for what it passes to unused: the cost that no run caused.
func (m *meter) settle(unused func(during usage.Span, cost exact)) {
	if m.billed {
		m.setRatesFromCosts()
	} else {
		m.setCostsFromRates()
	}
	if m.instance != nil {
		m.settleInstance(unused)
		return
	}
	for i := range m.slots {
		s := &m.slots[i]
		static := s.rate.over(s.staticUp - s.staticBusy).atMost(s.leftOver())
		idle := s.leftOver().minus(static)
		unused(s.Span, static)
		if cause := m.causeOfIdle(i); cause != nil {
			cause.idleRate.add(idle.ratePer(cause.busy))
		} else {
			unused(s.Span, idle)
		}
	}
}

// leftOver is the cost of the time in which no run held the nodes.
func (s *slot) leftOver() exact { return s.cost.minus(s.rate.over(s.busy)) }

func (s *slot) hasPayers() bool { return s.busy > 0 && s.tariff.known() }

// causeOfIdle returns the slot whose runs pay for a pool's idle time in another: the same hour's, or else those that
// had just ended or were about to start. It is nil if there were none.
func (m *meter) causeOfIdle(i int) *slot {
	for _, j := range [...]int{i, i - 1, i + 1} {
		if j >= 0 && j < len(m.slots) && m.slots[j].hasPayers() {
			return &m.slots[j]
		}
	}
	return nil
}

func (m *meter) settleInstance(unused func(usage.Span, exact)) {
	var boot, leftOver exact
	var busy int64
	for i := range m.slots {
		s := &m.slots[i]
		leftOver.add(s.leftOver())
		boot.add(m.bootIn(s))
		if s.hasPayers() {
			busy += s.busy
		}
	}
	if m.static || busy == 0 {
		for i := range m.slots {
			unused(m.slots[i].Span, m.slots[i].leftOver())
		}
		return
	}
	bootRate, idleRate := boot.ratePer(busy), leftOver.minus(boot).ratePer(busy)
	for i := range m.slots {
		if s := &m.slots[i]; s.hasPayers() {
			s.bootRate, s.idleRate = bootRate, idleRate
		}
	}
}

// bootIn returns the part of a slot's cost in which the instance booted.
func (m *meter) bootIn(s *slot) exact {
	return s.rate.over(secondsOf(m.boot.Within(s.Span))).atMost(s.leftOver())
}

func (m *meter) setCostsFromRates() {
	for i := range m.slots {
		s := &m.slots[i]
		s.cost = s.rate.over(max(s.up, s.busy+max(0, s.staticUp-s.staticBusy)))
	}
}

// graceSeconds is by how much runs may outlast the billed time before that is a doubt. Slurm takes
// up to five minutes to notice that a node has gone.
const graceSeconds = 300

func (m *meter) setRatesFromCosts() {
	var overrun int64
	for i := range m.slots {
		s := &m.slots[i]
		for _, j := range [...]int{i + 1, i - 1} {
			if j >= 0 && j < len(m.slots) {
				s.coverFrom(&m.slots[j])
			}
		}
		if s.tariff.known() {
			overrun += max(0, s.busy-s.up)
		}
	}
	if overrun > graceSeconds {
		m.reasons |= reasonLongerThanBilled
	}
	for i := range m.slots {
		if s := &m.slots[i]; s.up > 0 || s.busy > 0 {
			s.rate = s.cost.ratePer(max(s.up, s.busy))
		}
	}
}

// coverFrom makes up for seconds that runs held and the bill lacks, from the slot before or after. AWS
// sometimes bills them in the next hour.
func (s *slot) coverFrom(other *slot) {
	lacking := s.busy - s.up
	if lacking <= 0 || !other.tariff.known() {
		return
	}
	spare := max(0, other.up-other.busy)
	if !s.tariff.known() {
		if lacking > graceSeconds {
			return
		}
		s.tariff = other.tariff
	}
	if seconds := min(lacking, spare); seconds > 0 {
		cost := other.cost.fraction(seconds, other.up)
		s.up, s.cost = s.up+seconds, s.cost.plus(cost)
		other.up, other.cost = other.up-seconds, other.cost.minus(cost)
	}
}
