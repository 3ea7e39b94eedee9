package trust

import (
	"cmp"
	"time"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm/jobid"
)

// Audit collects what the runs of a period show about how far their sums can be trusted.
type Audit struct {
	// Interval says whether the runs will be summed for each month or each day.
	Interval usage.Interval

	period usage.Period
	span   usage.Span

	// Of the runs in the period:
	shares     Shares
	precision  usage.Precision
	lacks, has usage.Fields // what some of them lack, and what some have
	oldestOpen int64        // the earliest start of a run with no end
	prorated   map[runKey]bool

	// Of all the runs that the source gave, outside the period too:
	first, last int64
	lastSubmit  int64
	firstGPU    int64
	activities  map[string]*activity // of each cluster

	lastCluster  string
	lastActivity *activity
}

// runKey is the same for all the parts of a run.
type runKey struct {
	cluster string
	id      jobid.ID
	submit  int64
}

// Shares are the parts of the counted usage that bear on trust. Their Jobs are the runs that
// touch the period, wherever they began.
type Shares struct {
	Counted      usage.Amount `json:"counted"`
	Running      usage.Amount `json:"running"`
	Stubs        usage.Amount `json:"stubs"`
	Unattributed usage.Amount `json:"unattributed"`
	// Prorated runs were suspended at some unknown time, and cross an edge at which usage is divided.
	Prorated usage.Amount `json:"prorated"`
	// WithoutTRES runs come from a source that tells neither GPUs nor memory.
	WithoutTRES usage.Amount `json:"without_tres"`
	// NeverCameUp is no part of Counted. It is what runs were allocated while they waited for nodes that never came up.
	NeverCameUp usage.Amount `json:"never_came_up"`
}

// NewAudit starts the audit of a period.
func NewAudit(period usage.Period) *Audit {
	return &Audit{period: period, span: period.Span(), prorated: map[runKey]bool{}, activities: map[string]*activity{}}
}

// UsedIn returns what a run used in a span. Unlike [usage.Run.Cut], it also counts as a job a run
// that began earlier. Of the parts of a continued run, only the first in the span is counted.
func UsedIn(r *usage.Run, span usage.Span) usage.Amount {
	used := r.Cut(span)
	if r.CarriesOverInto(span) {
		used.Jobs = 1
	}
	return used
}

// Add looks at a run, and reports whether it touches the period.
func (a *Audit) Add(r *usage.Run) bool {
	if !r.Started() {
		allTime := a.period.Start.IsZero() && a.period.End.IsZero()
		touches := allTime || a.span.Holds(cmp.Or(r.End, r.Submit))
		if touches && r.NeverCameUp() {
			a.shares.NeverCameUp.Add(waitedFor(r))
		}
		return touches
	}
	a.first = earliest(a.first, r.Start)
	a.last, a.lastSubmit = max(a.last, r.Until()), max(a.lastSubmit, r.Submit)
	a.activityOf(r.Cluster).add(arrival(r), r.Until())
	if r.GPUs > 0 {
		a.firstGPU = earliest(a.firstGPU, r.Start)
	}
	endedBefore := r.Start < a.span.From && r.Until() <= a.span.From
	if endedBefore || r.Start >= a.span.To {
		return false
	}
	used, s := UsedIn(r, a.span), &a.shares
	s.Counted.Add(used)
	a.precision = max(a.precision, r.Precision)
	a.lacks, a.has = a.lacks|r.Lacks, a.has|^r.Lacks
	if !r.Ended() {
		s.Running.Add(used)
		if used.Jobs == 0 && used.CPUSeconds > 0 { // it is the last of several parts, and the others have an end
			s.Running.Jobs++
		}
		a.oldestOpen = earliest(a.oldestOpen, r.Start)
	}
	if r.Stub {
		s.Stubs.Add(used)
	}
	if r.Account == "" && !r.Lacks.Has(usage.FieldAccount) {
		s.Unattributed.Add(used)
	}
	a.noteIfProrated(r, used)
	if r.Lacks.Has(usage.FieldTRES) {
		s.WithoutTRES.Add(used)
	}
	return true
}

// noteIfProrated counts a run as one job, whichever of its parts are prorated.
func (a *Audit) noteIfProrated(r *usage.Run, used usage.Amount) {
	edges := usage.Edges{Period: a.period, Interval: a.Interval}
	if !r.WasSuspended() || r.Elapsed == 0 || !edges.Divide(usage.Span{From: r.Start, To: r.Until()}) {
		return
	}
	a.prorated[runKey{r.Cluster, r.ID, r.Submit}] = true
	a.shares.Prorated.Add(used)
	a.shares.Prorated.Jobs = int64(len(a.prorated))
}

// earliest returns the earlier of two times, where a known time of zero means none yet.
func earliest(known, t int64) int64 {
	if known == 0 {
		return t
	}
	return min(known, t)
}

// gpuTracking combines what the source reported, if anything, with what the runs show. A run with a
// GPU proves that GPUs were tracked then, whatever the source says.
func (a *Audit) gpuTracking(reported *GPUTracking) *GPUTracking {
	switch {
	case reported != nil && reported.Tracked && (a.firstGPU == 0 || reported.Since.Unix() <= a.firstGPU):
		return reported
	case a.firstGPU == 0:
		return &GPUTracking{Inferred: reported == nil || reported.Inferred}
	default:
		return &GPUTracking{Tracked: true, Since: a.time(a.firstGPU), Inferred: true}
	}
}

func (a *Audit) time(seconds int64) time.Time { return time.Unix(seconds, 0).In(a.period.Location()) }

func (a *Audit) date(t time.Time) string { return usage.Date(t, a.period.Location()) }
