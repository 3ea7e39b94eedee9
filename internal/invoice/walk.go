package invoice

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm/hostlist"
)

// mostHolds limits the work: the nodes of all runs together, where neighbouring nodes that are alike count once.
const mostHolds = 200_000_000

// chargeNodes divides the cost of every node that ran a job among its runs, and notes what is left unused.
func (c *calculator) chargeNodes(ctx context.Context) error {
	sets := c.sortedSets()
	if err := checkWork(sets); err != nil {
		return err
	}
	if c.byCause {
		if err := c.settlePools(ctx, sets); err != nil {
			return err
		}
	}
	err := c.eachUse(ctx, sets, func(u use) {
		set, m := u.holds[0].spec.set, u.pool
		if u.instance != nil {
			m = c.settleInstance(u.holds[0].spec, u.instance, u.holds)
		}
		u.holds = c.holdsToCharge(m, u.holds)
		addPendingEntries(u.holds)
		c.charge(m, u)
		c.explain(u)
		delete(set.starts, u.nodes.First) // so that the memory of these holds can serve for entries
	})
	c.settleInstancesWithoutRuns()
	return err
}

func (c *calculator) sortedSets() []*nodeSet {
	var sets []*nodeSet
	for _, cluster := range c.sortedClusters() {
		for _, stem := range slices.Sorted(maps.Keys(cluster.sets)) {
			sets = append(sets, cluster.sets[stem])
		}
	}
	return sets
}

func (c *calculator) sortedClusters() []*cluster {
	return slices.SortedFunc(maps.Values(c.clusters), func(a, b *cluster) int { return cmp.Compare(a.name, b.name) })
}

// checkWork refuses more work than mostHolds before any of it is done.
func checkWork(sets []*nodeSet) error {
	work := 0
	for _, set := range sets {
		for _, held := range set.alikeNodes() {
			work += len(held)
			if work > mostHolds {
				return fmt.Errorf("the jobs have more than %d million nodes between them; invoice a shorter period", mostHolds/1_000_000)
			}
		}
	}
	return nil
}

// alikeNodes yields each range of nodes that the same runs held, with their placements. A node whose instances are
// known comes by itself.
func (s *nodeSet) alikeNodes() iter.Seq2[hostlist.Range, []placement] {
	return func(yield func(hostlist.Range, []placement) bool) {
		var held []placement
		var first int64
		for ahead := slices.Sorted(maps.Keys(s.starts)); len(ahead) > 0 || len(held) > 0; {
			if len(held) == 0 {
				first = ahead[0]
			}
			if len(ahead) > 0 && ahead[0] == first {
				held, ahead = append(held, s.starts[first].placements...), ahead[1:]
			}
			last := s.lastAlike(first)
			if len(ahead) > 0 {
				last = min(last, ahead[0]-1)
			}
			for _, p := range held {
				last = min(last, p.last)
			}
			if !yield(hostlist.Range{Stem: s.stem, First: first, Last: last}, held) {
				return
			}
			held = slices.DeleteFunc(held, func(p placement) bool { return p.last == last })
			first = last + 1
		}
	}
}

// lastAlike returns how far a range that starts at a node can go, as far as records are concerned.
func (s *nodeSet) lastAlike(first int64) int64 {
	switch next, isRecorded := slices.BinarySearch(s.recorded, first); {
	case isRecorded:
		return first
	case next < len(s.recorded):
		return s.recorded[next] - 1
	default:
		return math.MaxInt64
	}
}

// use is the runs on one recorded instance, or else on some nodes of a pool that are alike.
type use struct {
	nodes    hostlist.Range
	instance *nodemap.Instance
	pool     *meter
	holds    []*hold // in order of start
}

func (c *calculator) eachUse(ctx context.Context, sets []*nodeSet, visit func(use)) error {
	var holds []*hold
	for _, set := range sets {
		for nodes, held := range set.alikeNodes() {
			if err := ctx.Err(); err != nil {
				return err
			}
			slices.SortFunc(held, compareHolds) // in place, so that the next range finds them nearly sorted
			holds = holds[:0]
			for _, p := range held {
				holds = append(holds, p.hold)
			}
			for _, u := range c.usesOf(set, nodes, holds) {
				visit(u)
			}
		}
	}
	return nil
}

// compareHolds ends with the id, so that the order of the records decides no charge.
func compareHolds(a, b placement) int {
	if a.start != b.start {
		return cmp.Compare(a.start, b.start)
	}
	return cmp.Or(cmp.Compare(a.until, b.until), cmp.Compare(a.share, b.share),
		cmp.Compare(a.id.Job, b.id.Job), cmp.Compare(a.id.Part, b.id.Part))
}

// usesOf sorts the holds on some nodes by the instance that a run started on, or else by pool.
func (c *calculator) usesOf(set *nodeSet, nodes hostlist.Range, holds []*hold) []use {
	_, isRecorded := set.firstLaunch[nodes.First]
	name := nodes.Name(nodes.First)
	var uses []use
	for i, h := range holds {
		u := use{nodes: nodes}
		if isRecorded {
			u.instance = c.instances.At(set.cluster.name, name, h.start)
		}
		if u.instance == nil {
			u.pool = c.pool(h.spec)
		}
		// An instance's runs follow one another, but those of a pool may have other runs between them.
		place := len(uses) - 1
		for place >= 0 && u.instance == nil && uses[place].pool != u.pool {
			place--
		}
		switch {
		case place < 0 || uses[place].instance != u.instance:
			u.holds = holds[i : i+1 : i+1]
			uses = append(uses, u)
		case len(uses) == 1: // as a rule there is one, which needs no copy
			uses[0].holds = holds[: i+1 : i+1]
		default:
			uses[place].holds = append(uses[place].holds, h)
		}
	}
	return uses
}

func (c *calculator) pool(spec *nodeSpec) *meter {
	if spec.pool == nil {
		spec.pool = c.prices.ofPool(spec)
	}
	return spec.pool
}

// settlePools counts the busy time of all of a pool's nodes, which its rates depend on.
func (c *calculator) settlePools(ctx context.Context, sets []*nodeSet) error {
	err := c.eachUse(ctx, sets, func(u use) {
		if u.pool != nil {
			u.pool.countBusy(u.holds, u.nodes.Count(), c.span)
			if u.pool.billed { // a pool with no runs was certainly unused
				u.pool.unusedReasons |= reasonPooled
			}
			c.inv.UnknownIdle = c.inv.UnknownIdle || (!u.pool.billed && !u.holds[0].spec.static)
		}
	})
	c.assumeStaticNodesWereUp()
	for _, m := range c.prices.pools() {
		c.settle(m)
	}
	return err
}

func (c *calculator) settle(m *meter) {
	m.settle(func(during usage.Span, cost exact) { c.addUnused(m.unusedKey, during, cost, m.unusedReasons) })
}

func (c *calculator) settleInstance(spec *nodeSpec, instance *nodemap.Instance, holds []*hold) *meter {
	m := c.meterOf(spec, instance, holds[0].start)
	if m.takenAsFree && !slices.ContainsFunc(holds, func(h *hold) bool { return h.lostItsNode }) {
		m.reasons |= reasonTakenAsFree
	}
	m.countBusy(holds, 1, c.span)
	c.settle(m)
	return m
}

// meterOf returns the meter of a recorded instance, given when its first run started.
func (c *calculator) meterOf(spec *nodeSpec, instance *nodemap.Instance, firstStart int64) *meter {
	c.metered[instance] = true
	m := c.prices.ofInstance(spec, instance)
	m.instance, m.static = instance, spec.static
	if instance.Launched >= c.span.From { // one that is older may have run jobs before the period
		m.boot = usage.Span{From: instance.Launched, To: firstStart}
	}
	return m
}

func (c *calculator) settleInstancesWithoutRuns() {
	all := c.instances.All()
	for i := range all {
		instance := &all[i]
		if c.metered[instance] {
			continue
		}
		switch spec, brief := c.specOf(instance), c.briefRuns[instance]; {
		case spec.Queue == "" || (spec.err != nil && c.AWSBill == nil): // nothing gives it a price
		case brief != nil && !spec.static:
			c.chargeBriefRun(brief, c.meterOf(spec, instance, brief.Start))
		default:
			c.settle(c.meterOf(spec, instance, 0))
		}
	}
}

func (c *calculator) specOf(instance *nodemap.Instance) *nodeSpec {
	cluster := c.cluster(instance.Cluster)
	return c.spec(cluster.set(hostlist.Single(instance.Node).Stem), cluster.layouts.Index(instance.Assigned))
}

// charge cuts each hold wherever its terms change, and then divides the nodes' cost.
func (c *calculator) charge(m *meter, u use) {
	allocations := c.allocations[:0]
	for _, h := range u.holds {
		reasons := c.reasonsOf(h)
		for rest := c.span.Within(h.span()); rest.From < rest.To; {
			tariff, span := m.tariffFrom(rest)
			subperiod, span := c.inv.subperiodFrom(span)
			it := h.entry.item(terms{tariff: tariff, factor: h.factor, subperiod: subperiod, waived: h.waived})
			it.reasons |= reasons | tariff.reasons | m.reasons
			a := allocation{Span: span, share: h.share, ranSeconds: h.seconds(span), item: it}
			a.reasonsIfOverfull = h.reasonsIfOverfull & (reasons | reasonUnevenNodes)
			if !tariff.known() {
				it.unpricedCPUSeconds += int64(math.Round(float64(h.cpus) * float64(a.ranSeconds*u.nodes.Count())))
			}
			allocations = append(allocations, a)
			rest.From = span.To
		}
	}
	c.allocations = allocations
	c.sweep.divide(m, fitSuspended(allocations), u.nodes.Count(), c.byCause)
}

// reasonsOf corrects a hold's reasons by what the source turned out to know.
func (c *calculator) reasonsOf(h *hold) estimateReasons {
	reasons, verdict := h.reasons, &c.inv.Trust
	if h.withoutGPUs && !verdict.TracksGPUs(time.Unix(h.start+1, 0)) {
		reasons |= reasonUnknownGPUs
	}
	if verdict.Runaways != nil { // the source left out the runaways, so a run with no end is really running
		reasons &^= reasonNoEnd
	}
	return reasons
}
