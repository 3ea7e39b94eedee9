package invoice

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm/hostlist"
	"pcluster-accounting/internal/slurm/jobid"
)

// cluster is the nodes of one cluster that runs or records have named so far.
type cluster struct {
	name    string
	layouts nodemap.History
	factors map[string]qosFactor
	sets    map[string]*nodeSet // by stem
}

// nodeSet is the nodes whose names differ only in their number: the static or the dynamic ones of a compute resource.
// They are never listed one by one, since a run can have thousands.
type nodeSet struct {
	cluster *cluster
	stem    string
	// specs has one for each layout in which the nodes were used, since an update can change their instance type.
	specs []*nodeSpec
	// starts has the ranges that runs held, by their first node.
	starts map[int64]*rangeStart
	// recorded has the numbers of the nodes whose instances are known, in order, and firstLaunch says since when.
	recorded    []int64
	firstLaunch map[int64]int64
}

// nodeSpec is the size of a set's nodes under one layout of their cluster.
type nodeSpec struct {
	nodemap.Group
	set     *nodeSet
	layout  int // its index in the cluster's layouts
	static  bool
	highest int64 // the highest number of a node that a run has named
	pool    *meter
	reasons estimateReasons
	// reasonsOfHolds are those that any hold on these nodes has.
	reasonsOfHolds estimateReasons
	err            error // why runs on these nodes cannot be priced
}

// resource names a compute resource.
type resource struct{ cluster, queue, name string }

func (s *nodeSpec) resource() resource { return resource{s.set.cluster.name, s.Queue, s.Resource} }

// hold is what a run held of each of its nodes of one spec.
type hold struct {
	start, until, elapsed int64
	share                 int64   // out of wholeNode
	cpus                  float32 // only to measure unpriced usage
	factor                qosFactor
	spec                  *nodeSpec
	entry                 *entry
	number                int32 // as in [Options.Observe]
	id                    jobid.ID
	reasons               estimateReasons
	// reasonsIfOverfull says why the share may be too large. If a node is overfull,
	// that makes an estimate of every run whose share is reduced.
	reasonsIfOverfull                estimateReasons
	waived, lostItsNode, withoutGPUs bool
	// pending means that the run may yet get an entry of its own; see chargesonly.go.
	pending bool
}

func (h *hold) span() usage.Span { return usage.Span{From: h.start, To: h.until} }

// seconds returns how long the run ran within a span.
func (h *hold) seconds(within usage.Span) int64 {
	run := usage.Run{Start: h.start, End: h.until, Elapsed: h.elapsed}
	return run.Seconds(within)
}

// rangeStart is the ranges of a set's nodes that begin at the same node.
type rangeStart struct {
	placements []placement
	holds      arena[hold]
}

// placement is a run's hold on the nodes from a rangeStart to a last one.
type placement struct {
	*hold
	last int64
}

func (s *nodeSet) startAt(first int64) *rangeStart {
	found := s.starts[first]
	if found == nil {
		found = &rangeStart{}
		s.starts[first] = found
	}
	return found
}

func (r *rangeStart) place(h *hold, last int64) {
	r.placements = append(r.placements, placement{h, last})
	h.spec.highest = max(h.spec.highest, last)
	h.spec.reasonsOfHolds |= h.reasons
}

var (
	errNoNodeList  = errors.New("the records of some jobs do not say which nodes they ran on")
	errBadNodeList = errors.New("the list of nodes of some jobs is cut short or malformed; save the records again with sacct --parsable2")
)

// findNodes sets c.ranges and c.specs to a run's nodes as they were when it started, since a node keeps its
// instance until its jobs have ended. An error says why the run cannot be priced.
func (c *calculator) findNodes(cluster *cluster, run *usage.Run) error {
	if run.NodeList == "" {
		return errNoNodeList
	}
	if len(cluster.layouts) == 0 {
		return fmt.Errorf("the configuration of the cluster %q is not known; name its file with --cluster-file", run.Cluster)
	}
	ranges, err := hostlist.AppendRanges(c.ranges[:0], run.NodeList)
	if err != nil {
		return errBadNodeList
	}
	c.ranges, c.specs = ranges, c.specs[:0]
	layout := cluster.layouts.Index(run.Start)
	for _, nodes := range ranges {
		spec := c.spec(cluster.set(nodes.Stem), layout)
		if spec.err != nil {
			return spec.err
		}
		c.specs = append(c.specs, spec)
	}
	return nil
}

func (c *calculator) cluster(name string) *cluster {
	found := c.clusters[name]
	if found == nil {
		found = &cluster{name: name, layouts: c.Nodes(name), factors: qosFactors(c.Settings, name), sets: map[string]*nodeSet{}}
		c.clusters[name] = found
		if len(found.layouts) > 0 && found.layouts[0].Since.IsZero() {
			c.inv.undatedLayout = true
		}
	}
	return found
}

func (cl *cluster) set(stem string) *nodeSet {
	found := cl.sets[stem]
	if found == nil {
		found = &nodeSet{cluster: cl, stem: stem, starts: map[int64]*rangeStart{}}
		cl.sets[stem] = found
	}
	return found
}

// noteRecordedNodes tells each set which of its nodes have instances that are known.
func (c *calculator) noteRecordedNodes() {
	for _, instance := range c.instances.All() {
		node := hostlist.Single(instance.Node)
		set := c.cluster(instance.Cluster).set(node.Stem)
		if set.firstLaunch == nil {
			set.firstLaunch = map[int64]int64{}
		}
		if _, seen := set.firstLaunch[node.First]; !seen {
			set.firstLaunch[node.First] = instance.Launched
			place, _ := slices.BinarySearch(set.recorded, node.First)
			set.recorded = slices.Insert(set.recorded, place, node.First)
		}
	}
}

// spec returns what a set's nodes were under a layout, and looks that up only once.
func (c *calculator) spec(set *nodeSet, layout int) *nodeSpec {
	for _, spec := range set.specs {
		if spec.layout == layout {
			return spec
		}
	}
	spec := &nodeSpec{set: set, layout: layout}
	spec.err = c.lookUp(spec)
	set.specs = append(set.specs, spec)
	return spec
}

func (c *calculator) lookUp(spec *nodeSpec) error {
	group, certain := spec.set.cluster.layouts.Group(spec.set.stem+"1", spec.layout)
	if group == nil {
		const unknown = "the cluster's configuration has no nodes named %s*; name a file that has them with --cluster-file"
		return fmt.Errorf(unknown, spec.set.stem)
	}
	spec.Group, spec.static = *group, spec.set.stem == staticStem(group)
	if len(spec.InstanceTypes) == 0 {
		spec.InstanceTypes = c.typeThatRan(spec)
	}
	if len(spec.InstanceTypes) == 0 {
		const noType = "the compute resource %s names no instance type; add its InstanceType to the file given as --cluster-file"
		return fmt.Errorf(noType, group.Resource)
	}
	spec.Group = spec.Measured(c.Settings)
	if spec.CPUs == 0 {
		const noSize = "the size of %s is not known; declare it under instance_types in the settings"
		return fmt.Errorf(noSize, strings.Join(spec.InstanceTypes, " or "))
	}
	if !certain {
		spec.reasons = reasonUnrecordedLayout
	}
	return nil
}

func staticStem(group *nodemap.Group) string { return group.Queue + "-st-" + group.Resource + "-" }

// typeThatRan finds the type of a resource that takes it from a reservation, if the records or the bill tell.
func (c *calculator) typeThatRan(spec *nodeSpec) []string {
	recorded := map[string]bool{}
	for _, instance := range c.instances.All() {
		if instance.Cluster != spec.set.cluster.name || hostlist.Single(instance.Node).Stem != spec.set.stem {
			continue
		}
		if instance.Type != "" {
			return []string{instance.Type}
		}
		recorded[instance.ID] = true
	}
	if c.AWSBill == nil {
		return nil
	}
	var types []string
	for _, instance := range c.AWSBill.Instances {
		isTagged := instance.Tags.Queue == spec.Queue && instance.Tags.Resource == spec.Resource
		if (isTagged || recorded[instance.ID]) && instance.Type != "" && !slices.Contains(types, instance.Type) {
			types = append(types, instance.Type)
		}
	}
	if len(types) != 1 {
		return nil
	}
	return types
}

// capacity is what Slurm can allocate on a run's nodes together.
type capacity struct {
	nodes, cpus, gpus int64
	memory            int64 // bytes, on the nodes whose memory is scheduled
}

func capacityOf(ranges []hostlist.Range, specs []*nodeSpec) capacity {
	var total capacity
	for i, spec := range specs {
		count := ranges[i].Count()
		total.nodes += count
		total.cpus += count * spec.CPUs
		total.gpus += count * spec.GPUs
		if spec.MemoryScheduled {
			total.memory += count * (spec.MemoryMiB - spec.ReservedMiB) << 20
		}
	}
	return total
}

// holdOf gives a run its share of each node of a spec: the largest of its shares of the CPUs, GPUs and memory.
// Slurm records only the sum over a run's nodes, so the run is taken to hold the same fraction of each.
func (total capacity) holdOf(run *usage.Run, spec *nodeSpec) hold {
	h := hold{
		id: run.ID, lostItsNode: run.State == "NODE_FAIL",
		start: run.Start, until: run.Until(), elapsed: run.Elapsed, spec: spec,
		share:       max(1, nodeShare(run.CPUs, total.cpus)), // some run must pay for a node that is in use
		cpus:        float32(float64(run.CPUs) * float64(spec.CPUs) / float64(total.cpus)),
		reasons:     estimateReasonsOf(run, total) | spec.reasons,
		withoutGPUs: spec.GPUs > 0 && run.GPUs == 0,
	}
	if spec.GPUs > 0 {
		h.share = max(h.share, nodeShare(run.GPUs, total.gpus))
	}
	if spec.MemoryScheduled {
		h.share = max(h.share, nodeShare(run.Memory, total.memory))
	}
	h.reasonsIfOverfull = h.reasons & reasonNoEnd
	if h.share < wholeNode && total.nodes > 1 {
		h.reasonsIfOverfull |= reasonUnevenNodes
	}
	if h.share < wholeNode && len(spec.UnreadSettings) > 0 {
		h.reasons |= reasonUnreadSettings
	}
	return h
}
