package invoice

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"pcluster-accounting/internal/lists"
	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/settings"
)

// ratePrices gives [prices] from the rates under billing in the settings.
type ratePrices struct {
	billing settings.Billing
	tariffs tariffs
	upTime  usage.Span
	// cuts are where subperiods begin. No slot crosses one, so that each has its own unused time.
	cuts  []int64
	slots map[rateKey][]slot
	byKey map[rateKey]*meter
	all   []*meter
}

// rateKey is all that the rates of some nodes depend on.
type rateKey struct {
	resource
	types, purchase string
}

func newRatePrices(billing settings.Billing, all tariffs, upTime usage.Span, subperiods []usage.Span) *ratePrices {
	p := &ratePrices{billing: billing, tariffs: all, upTime: upTime, slots: map[rateKey][]slot{}, byKey: map[rateKey]*meter{}}
	for _, period := range subperiods[1:] {
		p.cuts = append(p.cuts, period.From)
	}
	return p
}

func (p *ratePrices) ofInstance(spec *nodeSpec, instance *nodemap.Instance) *meter {
	types := spec.InstanceTypes
	if instance.Type != "" {
		types = []string{instance.Type}
	}
	m := p.newMeter(spec, types)
	life := usage.Span{From: instance.Launched, To: instance.Ended}
	if instance.Ended == 0 {
		life.To = math.MaxInt64
	}
	m.eachSlot(life.Within(p.upTime), func(s *slot, seconds int64) { s.up = seconds })
	return m
}

func (p *ratePrices) ofPool(spec *nodeSpec) *meter {
	key := keyOf(spec, spec.InstanceTypes)
	if p.byKey[key] == nil {
		p.byKey[key] = p.newMeter(spec, spec.InstanceTypes)
		p.all = append(p.all, p.byKey[key])
	}
	return p.byKey[key]
}

func (p *ratePrices) pools() []*meter { return p.all }

func keyOf(spec *nodeSpec, types []string) rateKey {
	return rateKey{spec.resource(), strings.Join(types, " or "), spec.Purchase}
}

func (p *ratePrices) newMeter(spec *nodeSpec, types []string) *meter {
	key := keyOf(spec, types)
	if p.slots[key] == nil {
		var from int64
		for _, to := range append(p.changes(types), math.MaxInt64) {
			s := slot{Span: usage.Span{From: from, To: to}, tariff: p.tariffs.intern(p.tariffAt(key, types, time.Unix(from, 0)))}
			if s.tariff.known() {
				s.rate = rateOf(s.tariff.hourly)
			}
			p.slots[key] = append(p.slots[key], s)
			from = to
		}
	}
	m := &meter{unusedKey: unusedKey{key.resource, spec.Reservation}, slots: slices.Clone(p.slots[key])}
	for _, s := range m.slots {
		m.unusedReasons |= s.tariff.reasons
	}
	return m
}

// changes returns the times at which a subperiod, or a rate for one of some instance types, begins or ends, in order.
func (p *ratePrices) changes(types []string) []int64 {
	var days []string
	for _, rate := range p.billing.Rates {
		if slices.Contains(types, rate.InstanceType) {
			days = append(days, rate.From, rate.Before)
		}
	}
	return lists.Distinct(append(startsOf(days, p.billing.Location()), p.cuts...))
}

// startsOf returns when some days begin, in order and each once. A day that is unset, or before 1970, is left out.
func startsOf(days []string, zone *time.Location) []int64 {
	var times []int64
	for _, day := range days {
		if start, err := usage.ParseTime(day, zone); err == nil && start.Unix() > 0 {
			times = append(times, start.Unix())
		}
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// tariffAt takes the lowest rate among some types, as ParallelCluster by default launches the cheapest.
func (p *ratePrices) tariffAt(key rateKey, types []string, at time.Time) tariff {
	t := tariff{resource: key.resource, instanceType: key.types, purchase: key.purchase}
	for _, name := range types {
		rate, found := p.billing.RateAt(name, key.purchase, at)
		if !found {
			const missing = "no rate covers %s %s on the days it was used; add one under billing.rates"
			return tariff{missing: fmt.Sprintf(missing, key.purchase, name)}
		}
		if t.hourly == "" || rate.Hourly.Rat().Cmp(t.hourly.Rat()) < 0 {
			t.hourly = rate.Hourly
		}
	}
	if key.purchase == settings.Spot {
		t.reasons |= reasonSpot
	}
	if len(types) > 1 {
		t.reasons |= reasonSeveralTypes
	}
	return t
}
