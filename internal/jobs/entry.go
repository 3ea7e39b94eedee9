package jobs

import (
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm/jobid"
)

// entry is a run in a third of the memory, as a list may hold millions. What many runs have in common is kept once.
type entry struct {
	*labels
	*shape
	name, nodeList string

	id    jobid.ID
	rawID uint32

	submit, eligible, start, failedStart, end uint32
	elapsed, secondsInPeriod                  uint32
	continued                                 bool

	used    usage.Used
	gpuPeak *usage.GPUPeak
	cost    cost
}

type labels struct {
	cluster, user, account, partition, qos, wckey, comment string

	lacks usage.Fields
	stub  bool
}

// shape is what a run asked for and was given, and how it ended.
type shape struct {
	allocated, requested size
	timeLimit            int64
	state                string
	exit                 usage.Exit
	hasExit              bool
}

// size is the part of [usage.Resources] that a list shows.
type size struct{ cpus, nodes, memory, gpus int64 }

func sizeOf(r usage.Resources) size { return size{r.CPUs, r.Nodes, r.Memory, r.GPUs} }

func (s size) resources() usage.Resources {
	return usage.Resources{CPUs: s.cpus, Nodes: s.nodes, Memory: s.memory, GPUs: s.gpus}
}

// pool keeps one copy of each value.
type pool[T comparable] map[T]*T

func (p pool[T]) get(value T) *T {
	kept := p[value]
	if kept == nil {
		kept = new(value)
		p[value] = kept
	}
	return kept
}

// packer makes the entries of one period.
type packer struct {
	span   usage.Span
	labels pool[labels]
	shapes pool[shape]
}

func newPacker(period usage.Period) packer {
	return packer{period.Span(), pool[labels]{}, pool[shape]{}}
}

func (p packer) pack(r *usage.Run) *entry {
	d := r.Detail()
	s := shape{allocated: sizeOf(r.Resources), requested: sizeOf(d.Requested), timeLimit: d.TimeLimit, state: r.State}
	if d.Exit != nil {
		s.exit, s.hasExit = *d.Exit, true
	}
	// Until an invoice charges for it, a run that used time has no price. AWS's bill may end before the run does.
	seconds := r.Seconds(p.span)
	return &entry{
		labels: p.labels.get(labels{r.Cluster, r.User, r.Account, r.Partition, r.QOS, d.WCKey, d.Comment, r.Lacks, r.Stub}),
		shape:  p.shapes.get(s),
		name:   d.Name, nodeList: r.NodeList, id: r.ID, rawID: r.RawID,
		submit: uint32(r.Submit), eligible: uint32(r.Eligible), start: uint32(r.Start), failedStart: uint32(r.FailedStart),
		end: uint32(r.End), elapsed: uint32(r.Elapsed), secondsInPeriod: uint32(seconds), continued: r.Continued,
		used: r.Used, gpuPeak: d.GPUPeak, cost: cost{unpriced: seconds > 0, incomplete: seconds > 0},
	}
}

// run is an entry in full.
type run struct {
	usage.Run
	secondsInPeriod int64
	cost            cost

	details usage.Details // what Run.Details points to
}

// unpack fills a run, which may be used again for the next entry.
func (e *entry) unpack(r *run) *run {
	r.details = usage.Details{
		Name: e.name, WCKey: e.wckey, Comment: e.comment, TimeLimit: e.timeLimit, Requested: e.requested.resources(), GPUPeak: e.gpuPeak,
	}
	if e.hasExit {
		r.details.Exit = &e.exit
	}
	r.Run = usage.Run{
		Cluster: e.cluster, ID: e.id, RawID: e.rawID, User: e.user, Account: e.account, Partition: e.partition, QOS: e.qos,
		State: e.state, Stub: e.stub, Submit: int64(e.submit), Eligible: int64(e.eligible), Start: int64(e.start),
		FailedStart: int64(e.failedStart), End: int64(e.end), Elapsed: int64(e.elapsed), Continued: e.continued,
		Resources: e.allocated.resources(), NodeList: e.nodeList, Used: e.used, Details: &r.details, Lacks: e.lacks,
	}
	r.secondsInPeriod, r.cost = int64(e.secondsInPeriod), e.cost
	return r
}

// time is when the run started or, if it never did, when it was submitted.
func (e *entry) time() int64 {
	if e.start != 0 {
		return int64(e.start)
	}
	return int64(max(e.failedStart, e.submit))
}

func (e *entry) isRange() bool { return e.id.Kind == jobid.ArrayRange }

// runKey is the same for all the parts of a run.
type runKey struct {
	cluster       string
	id            jobid.ID
	rawID, submit uint32
}

func (e *entry) key() runKey { return runKey{e.cluster, e.id, e.rawID, e.submit} }

// join adds a later part of the same run.
func (e *entry) join(later *entry) {
	e.labels, e.shape, e.end = later.labels, later.shape, later.end
	e.elapsed += later.elapsed
	e.secondsInPeriod += later.secondsInPeriod
	e.used = usage.Used{CPUMillis: e.used.CPUMillis + later.used.CPUMillis, PeakMemory: max(e.used.PeakMemory, later.used.PeakMemory)}
	e.cost.add(later.cost)
}
