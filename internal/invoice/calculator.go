package invoice

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm/hostlist"
)

// calculator collects the runs of a period and works out their charges.
// It needs the runs of every account, because they share nodes.
type calculator struct {
	Options
	inv       *Invoice
	byCause   bool
	instances nodemap.Instances
	prices    prices
	// span is the time that is charged, and active the part of it from the first run's start to the last one's end.
	span, active usage.Span

	// deferring means that it is not yet known which users are itemized; see chargesonly.go.
	deferring bool

	observed int
	clusters map[string]*cluster
	users    map[association]*Line
	tariffs  tariffs
	// metered has the recorded instances that runs were charged for.
	metered map[*nodemap.Instance]bool
	// briefRuns has the first run of less than a second on each recorded instance.
	briefRuns map[*nodemap.Instance]*briefRun
	// explained has the accounts of the runs that get an explanation.
	explained map[string]bool

	// Reused from run to run, or from node to node:
	ranges      []hostlist.Range
	specs       []*nodeSpec
	allocations []allocation
	sweep       sweep
}

// association is a user within an account, as in Slurm.
type association struct {
	account, user string
	ofNoUser      bool
}

func newCalculator(o Options, instances nodemap.Instances) *calculator {
	c := &calculator{
		Options: o, byCause: o.isByCause(), deferring: o.ChargesOnly, instances: instances,
		span: o.Period.Span(), active: usage.Span{From: math.MaxInt64},
		clusters: map[string]*cluster{}, users: map[association]*Line{},
		tariffs: tariffs{}, metered: map[*nodemap.Instance]bool{}, briefRuns: map[*nodemap.Instance]*briefRun{},
		explained: map[string]bool{},
	}
	c.inv = &Invoice{
		Period: o.Period, Currency: Currency(o.Settings.Billing.EffectiveCurrency()), settings: o.Settings,
		explanations: map[*entry]*Explanation{}, unused: map[unusedKey]*unusedCost{}, unclaimed: map[resource]exact{},
	}
	if o.AWSBill != nil {
		c.span.To = min(c.span.To, billedThrough(o.AWSBill))
	}
	return c
}

// add notes the part of a run that lies in the period.
func (c *calculator) add(run *usage.Run) {
	if c.Observe != nil {
		c.Observe(run, c.observed)
	}
	c.observed++
	explained := c.explains(run)
	if explained && run.Started() {
		c.explained[run.Account] = true
	}
	span := c.span.Within(usage.Span{From: run.Start, To: run.Until()})
	if run.Seconds(span) <= 0 {
		c.noteBriefRun(run)
		return
	}
	c.active = usage.Span{From: min(c.active.From, span.From), To: max(c.active.To, span.To)}
	cluster, user := c.cluster(run.Cluster), c.user(association{account: run.Account, user: run.User})
	err := c.findNodes(cluster, run)
	// A run's entry can be made later only from a single hold, and it has one for each kind of node.
	hasOneHold := err == nil && !slices.ContainsFunc(c.specs, func(s *nodeSpec) bool { return s != c.specs[0] })
	pending := c.ChargesOnly && hasOneHold && !explained
	e := c.entryFor(run, c.observed-1, user, user.itemized || (c.ChargesOnly && !pending))
	if !run.Continued || run.Start <= c.span.From {
		e.runs++
	}
	waived := c.waives(run)
	if err != nil {
		unpriced := e.item(terms{tariff: c.tariffs.intern(tariff{missing: err.Error()}), waived: waived})
		unpriced.unpricedCPUSeconds += run.Cut(span).CPUSeconds
		return
	}
	total := capacityOf(c.ranges, c.specs)
	var h *hold
	for i, nodes := range c.ranges {
		spec := c.specs[i]
		start := spec.set.startAt(nodes.First)
		if h == nil || h.spec != spec {
			h = start.holds.add(total.holdOf(run, spec))
			h.entry, h.number, h.pending = e, int32(c.observed-1), pending
			h.waived, h.factor = waived, cluster.factors[strings.ToLower(run.QOS)]
		}
		start.place(h, nodes.Last)
	}
}

func (c *calculator) waives(run *usage.Run) bool {
	return run.State == "NODE_FAIL" && !c.Settings.Billing.ChargeNodeFailures
}

// entryFor returns the entry that a run is charged to: its user's, or a new one of its own.
func (c *calculator) entryFor(run *usage.Run, number int, user *Line, ofItsOwn bool) *entry {
	if !ofItsOwn {
		return user.entries[0]
	}
	e := user.arena.add(entry{number: int32(number), id: run.ID, start: run.Start, nodes: run.NodeList})
	e.runLabels = user.labelsOf(runLabels{cluster: run.Cluster, account: run.Account, user: run.User, state: run.State, line: user})
	user.entries = append(user.entries, e)
	if c.explains(run) {
		c.inv.explanations[e] = &Explanation{}
	}
	return e
}

func (c *calculator) user(key association) *Line {
	user := c.users[key]
	if user == nil {
		user = &Line{Name: key.user, ofNoUser: key.ofNoUser}
		user.itemized = !key.ofNoUser && !c.deferring && c.itemizes(key.account)
		if !user.itemized {
			user.entries = []*entry{{runLabels: &runLabels{account: key.account, user: key.user, line: user}}}
		}
		c.users[key] = user
	}
	return user
}

func (c *calculator) itemizes(account string) bool {
	if c.Itemize == nil {
		return c.Observe != nil
	}
	return c.Itemize(account) || c.explained[account]
}

// entryOfAccount returns the entry for what an account that the settings name pays, apart from its users.
func (c *calculator) entryOfAccount(name string) *entry {
	account := strings.ToLower(name) // as Slurm keeps it, though a saved file may not
	for key := range c.users {
		if strings.EqualFold(key.account, name) {
			account = min(account, key.account)
		}
	}
	return c.user(association{account: account, ofNoUser: true}).entries[0]
}

// upTime returns the time for which nodes that ran no job are charged. It ends by now, and
// where the period is open it goes no further than the runs do.
func (c *calculator) upTime() usage.Span {
	span := c.span
	if c.Period.Start.IsZero() {
		span.From = c.active.From
	}
	if c.Period.End.IsZero() {
		span.To = c.active.To
	}
	span.To = min(span.To, max(time.Now().Unix(), c.active.To))
	span.From = min(span.From, span.To)
	return span
}

// finish prices the runs. No run may be added afterwards.
func (c *calculator) finish(ctx context.Context, verdict trust.Verdict) (*Invoice, error) {
	inv := c.inv
	inv.Trust, inv.subperiods = verdict, c.subperiods()
	if c.ChargesOnly {
		c.chooseItemized()
	}
	c.noteRecordedNodes()
	if c.AWSBill == nil {
		c.prices = newRatePrices(c.Settings.Billing, c.tariffs, c.upTime(), inv.subperiods)
	} else if err := c.useBill(); err != nil {
		return nil, err
	}
	if err := c.chargeNodes(ctx); err != nil {
		return nil, err
	}
	c.chargeUnused()
	c.checkSettings()
	total := c.totalToReach()
	if total != nil {
		c.addPayerOfShared()
	}
	inv.Line = c.totalLine()
	if err := inv.roundAccounts(); err != nil {
		return nil, err
	}
	inv.spread(total, c.byCause)
	c.reconcile()
	c.checkBill()
	return inv, nil
}

// totalLine puts the users' lines under their accounts, and the accounts under a grand total, all in order.
func (c *calculator) totalLine() *Line {
	total := &Line{}
	var account *Line
	for _, key := range slices.SortedFunc(maps.Keys(c.users), compareAssociations) {
		if account == nil || account.Name != key.account {
			account = &Line{Name: key.account}
			total.Parts = append(total.Parts, account)
		}
		user := c.users[key]
		for _, e := range user.entries {
			user.Runs += int64(e.runs)
		}
		account.Parts = append(account.Parts, user)
		account.Runs += user.Runs
		total.Runs += user.Runs
	}
	return total
}

func compareAssociations(a, b association) int {
	order := cmp.Or(cmp.Compare(a.account, b.account), cmp.Compare(a.user, b.user))
	switch {
	case order != 0 || a.ofNoUser == b.ofNoUser:
		return order
	case a.ofNoUser:
		return -1
	default:
		return 1
	}
}
