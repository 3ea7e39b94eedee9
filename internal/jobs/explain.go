package jobs

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"pcluster-accounting/internal/accounts"
	"pcluster-accounting/internal/invoice"
	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm/hostlist"
	"pcluster-accounting/internal/slurm/jobid"
	"pcluster-accounting/internal/ui/problem"
)

// Question says which job to explain.
type Question struct {
	// ID is a job, a whole array, a task or a component.
	ID jobid.ID
	// Cluster, if set, tells apart the jobs of several clusters that have the same id.
	Cluster string
	// Period is where to look. ByMonth looks in the months in which the job ran instead, and prices each by itself,
	// as their invoices do.
	Period  usage.Period
	ByMonth bool
	// Prices returns the invoice of a period, or nil if that has no prices. It is nil itself if there are none at all.
	Prices func(usage.Period) (*invoice.Options, error)
	// Budgets, if set, is asked why a job waits that is in the cluster's queue.
	Budgets func() accounts.Statement
}

func (q *Question) isAbout(r *usage.Run) bool {
	isTheJob := r.ID == q.ID || (q.ID.Kind == jobid.Plain && r.IsJob(q.ID.Job))
	return isTheJob && (q.Cluster == "" || strings.EqualFold(q.Cluster, r.Cluster))
}

// story is all that is known of one run.
type story struct {
	*entry
	steps []usage.Step
	boot  *int64 // seconds; zero if its nodes were up already
	lines []line
	// runaway means that the database shows it as running, though it is not.
	runaway bool
	// held is set if it waits for a budget.
	held *accounts.HeldJob
}

// line is a run's line on one invoice, which charges for some of its seconds.
type line struct {
	invoice.RunCharge
	seconds int64
}

// inquiry gathers the stories of a job's runs.
type inquiry struct {
	Question
	from source.Source

	stories  map[runKey]*story
	currency invoice.Currency
	verdict  trust.Summary
	billed   bool // the prices are from AWS's bill
}

// Explain finds each run of a job.
func Explain(ctx context.Context, from source.Source, q Question) (*Job, error) {
	in := &inquiry{Question: q, from: from, stories: map[runKey]*story{}, verdict: trust.Summary{Level: trust.Exact}}
	found, err := in.lookUp(ctx)
	if err != nil {
		return nil, err
	}
	periods := []usage.Period{q.Period}
	if q.ByMonth {
		periods = in.monthsOf(found)
	}
	for _, period := range periods {
		if err := in.read(ctx, period); err != nil {
			return nil, err
		}
	}
	in.addLookedUp(found)
	if len(in.stories) == 0 {
		why := in.whyNotFound()
		if q.ID.Kind == jobid.ArrayTask {
			why += fmt.Sprintf("\nA task has no record of its own until it starts. To see the whole array, run: pcacct job %d", q.ID.Job)
		}
		return nil, problem.At(problem.Position{}, "%s", why)
	}
	stories := inOrder(maps.Values(in.stories))
	in.explainWaits(stories)
	return newJob(q.ID, stories, view{q.Period.Location(), in.currency}, in.verdict), nil
}

// lookUp finds the job's runs before any period is read. The database can do so by id, and then gives the steps too.
func (in *inquiry) lookUp(ctx context.Context) (found []usage.Run, err error) {
	keep := func(r *usage.Run) {
		if in.isAbout(r) {
			found = append(found, *r)
		}
	}
	if live, isLive := in.from.(source.Live); isLive {
		err = live.ReadJob(ctx, in.ID, keep)
	} else if in.ByMonth {
		const unneeded = usage.FieldNodeList | usage.FieldUser | usage.FieldPartition | usage.FieldQOS
		_, err = source.Read(ctx, in.from, source.Request{Period: in.Period, Skip: unneeded}, keep)
	}
	return found, err
}

// monthsOf returns the months that some runs touch, as far as the source has them.
func (in *inquiry) monthsOf(runs []usage.Run) (months []usage.Period) {
	zone := in.Period.Location()
	for _, r := range runs {
		first := cmp.Or(r.Start, r.End, r.Submit)
		for at := first; at == first || at < r.Until(); {
			month := usage.Month(time.Unix(at, 0), zone)
			isKnown := slices.ContainsFunc(months, func(other usage.Period) bool { return other.Start.Equal(month.Start) })
			if !isKnown && (in.isLive() || month.Span().Overlaps(in.Period.Span())) {
				months = append(months, month)
			}
			at = month.End.Unix()
		}
	}
	slices.SortFunc(months, func(a, b usage.Period) int { return a.Start.Compare(b.Start) })
	return months
}

// read adds what one period holds of the job.
func (in *inquiry) read(ctx context.Context, period usage.Period) error {
	prices, err := in.prices(period)
	if err != nil {
		return err
	}
	if prices != nil {
		period = periodOf(prices)
		in.billed = in.billed || prices.AWSBill != nil
	}
	found, err := in.collect(ctx, period, prices)
	if err != nil {
		return err
	}
	instances, err := source.Instances(ctx, in.from, period)
	if err != nil {
		return err
	}
	for key, s := range joinStories(found) {
		if earlier := in.stories[key]; earlier != nil {
			earlier.addMonth(s)
		} else {
			s.boot, in.stories[key] = bootOf(s.entry, instances), s
		}
	}
	return nil
}

// collect returns the job's runs in a period, by the order in which they were read. If there are prices, each has its line.
func (in *inquiry) collect(ctx context.Context, period usage.Period, prices *invoice.Options) (map[int]*story, error) {
	request := source.Request{Period: period, Job: in.ID.Job}
	if in.isLive() {
		request.Job = 0 // lookUp has its details
	}
	p, found := newPacker(period), map[int]*story{}
	keep := func(r *usage.Run, number int) {
		if in.isAbout(r) {
			found[number] = &story{entry: p.pack(r), steps: r.Detail().Steps}
		}
	}
	if prices == nil {
		verdict, err := source.Read(ctx, in.from, request, func(r *usage.Run) { keep(r, len(found)) })
		if err != nil {
			return nil, err
		}
		in.verdict = in.verdict.And(verdict.Summary())
		return found, nil
	}
	o := *prices
	o.Request, o.Observe, o.Explain = request, keep, in.isAbout
	o.ChargesOnly, o.Itemize = true, func(string) bool { return false }
	inv, err := invoice.Make(ctx, in.from, o)
	if err != nil {
		return nil, err
	}
	in.currency, in.verdict = inv.Currency, in.verdict.And(inv.Summary())
	for _, charge := range inv.Explained() {
		s := found[charge.Number]
		s.cost, s.lines = costOf(charge), []line{{charge, int64(s.secondsInPeriod)}}
	}
	return found, nil
}

// inOrder sorts by task or component, and then by time. An array's tasks that have not started come last.
func inOrder(stories iter.Seq[*story]) []*story {
	return slices.SortedFunc(stories, func(a, b *story) int {
		return cmp.Or(cmp.Compare(a.id.Job, b.id.Job), cmp.Compare(a.id.Kind, b.id.Kind), cmp.Compare(a.id.Part, b.id.Part),
			compareEntries(a.entry, b.entry))
	})
}

func (in *inquiry) prices(period usage.Period) (*invoice.Options, error) {
	if in.Prices == nil {
		return nil, nil
	}
	return in.Prices(period)
}

func (in *inquiry) isLive() bool {
	_, isLive := in.from.(source.Live)
	return isLive
}

// joinStories makes one story of the parts of each run.
func joinStories(parts map[int]*story) map[runKey]*story {
	whole := map[runKey]*story{}
	for _, part := range inOrder(maps.Values(parts)) {
		if s := whole[part.key()]; s != nil {
			s.join(part.entry)
			s.lines = append(s.lines, part.lines...)
		} else {
			whole[part.key()] = part
		}
	}
	return whole
}

// addMonth adds the same run as a later month has it: whole again or, if it was suspended, the next part.
func (s *story) addMonth(later *story) {
	s.lines = append(s.lines, later.lines...)
	if later.continued && later.start > s.start {
		s.join(later.entry)
		return
	}
	later.secondsInPeriod += s.secondsInPeriod
	later.cost.add(s.cost)
	s.entry = later.entry
}

// addLookedUp gives the stories what only the look-up in the database knows, and adds the runs that no month showed.
func (in *inquiry) addLookedUp(found []usage.Run) {
	if !in.isLive() {
		return
	}
	p := newPacker(usage.Period{})
	for _, r := range found {
		e := p.pack(&r)
		s := in.stories[e.key()]
		switch {
		case s != nil:
			// The month may have been read a moment later, so its state and times stand.
			s.labels, s.name, s.used, s.gpuPeak, s.steps = e.labels, e.name, e.used, e.gpuPeak, r.Detail().Steps
			s.shape = &shape{s.allocated, e.requested, e.timeLimit, s.state, e.exit, e.hasExit && r.Ended()}
		case in.ByMonth:
			e.secondsInPeriod, e.cost = 0, cost{}
			in.stories[e.key()] = &story{entry: e, steps: r.Detail().Steps, runaway: r.Started() && !r.Ended()}
		}
	}
}

// bootOf returns for how long a run waited for instances to boot, or nil if its instances are not known.
func bootOf(e *entry, instances nodemap.Instances) *int64 {
	nodes, err := hostlist.Expand(e.nodeList)
	if err != nil || e.start == 0 {
		return nil
	}
	var longest int64
	for _, node := range nodes {
		instance := instances.At(e.cluster, node, int64(e.start))
		if instance == nil {
			return nil
		}
		if instance.Launched >= int64(max(e.submit, e.eligible)) {
			longest = max(longest, int64(e.start)-instance.Launched)
		}
	}
	return &longest
}

func (in *inquiry) whyNotFound() string {
	none := "found no job " + in.ID.String()
	if !in.ByMonth && (!in.Period.Start.IsZero() || !in.Period.End.IsZero()) {
		return none + " in " + in.Period.String() + "; leave out the period to look everywhere"
	}
	if in.billed {
		return none + " in the time that AWS's bill covers; leave out --aws-bill to look everywhere"
	}
	if in.isLive() {
		return none + " in the database, or none that you may see; if it has been purged, read the closed months with --closed"
	}
	return none + " in these records; pcacct jobs lists those that they hold"
}
