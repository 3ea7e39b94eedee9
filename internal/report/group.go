package report

import (
	"errors"
	"slices"
	"time"

	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm/hostlist"
)

// group is a tree with a level for each dimension, and sums at its leaves.
type group struct {
	sums
	children map[string]*group
}

// child returns the group of that name, and adds it if there is none yet.
func (g *group) child(name string) *group {
	child := g.children[name]
	if child == nil {
		if g.children == nil {
			g.children = map[string]*group{}
		}
		child = &group{}
		g.children[name] = child
	}
	return child
}

// runPart is a run, or the part of it that belongs to one month, day, node or GPU type.
type runPart struct {
	run  *usage.Run
	span usage.Span
	gpus int64
	// onlyGPUs marks a second or later GPU type of a run. The job, its CPUs and its memory count under the first.
	onlyGPUs bool
	// laterNode marks a second or later node of a run. The job counts under the first.
	laterNode bool
}

// addBy adds a part of a run to the leaves that it belongs to, below this group.
func (g *group) addBy(p runPart, by []Dimension, c *cutter) {
	if len(by) == 0 {
		if p.laterNode && g.runs == 0 {
			c.nodeRows++
		}
		g.add(p)
		return
	}
	rest := by[1:]
	switch by[0] {
	case Account:
		g.child(p.run.Account).addBy(p, rest, c)
	case User:
		g.child(p.run.User).addBy(p, rest, c)
	case Partition:
		g.child(p.run.Partition).addBy(p, rest, c)
	case QOS:
		g.child(p.run.QOS).addBy(p, rest, c)
	case Month:
		g.addByCalendar(p, rest, c)
	case GPUType:
		g.addByGPUType(p, rest, c)
	case ClusterName:
		g.child(p.run.Cluster).addBy(p, rest, c)
	case Node:
		g.addByNode(p, rest, c)
	case WCKey:
		g.child(p.run.Detail().WCKey).addBy(p, rest, c)
	case JobName:
		g.child(p.run.Detail().Name).addBy(p, rest, c)
	}
}

// addByNode divides a run evenly among its nodes, as its record does not say what it had of each.
func (g *group) addByNode(p runPart, rest []Dimension, c *cutter) {
	if c.nodeRows > maxNodeRows {
		return
	}
	nodes := c.groupsOf(g, p.run.NodeList)
	if len(nodes) == 1 {
		nodes[0].addBy(p, rest, c)
		return
	}
	c.assumptions.Add(evenNodes, "")
	whole, onNode, count := p.run, *p.run, int64(len(nodes))
	for i, node := range nodes {
		// The first nodes take what is left over, so that the shares add up.
		share := func(amount int64) int64 { return (amount + count - 1 - int64(i)) / count }
		onNode.CPUs, onNode.Memory = share(whole.CPUs), share(whole.Memory/mebibyte)*mebibyte
		onNode.Used = usage.Used{CPUMillis: share(whole.Used.CPUMillis), PeakMemory: share(whole.Used.PeakMemory)}
		node.addBy(runPart{run: &onNode, span: p.span, gpus: share(p.gpus), onlyGPUs: p.onlyGPUs, laterNode: i > 0}, rest, c)
	}
}

var evenNodes = trust.Assumption{
	Check: "nodes",
	Text: "Slurm does not record what a job held on each of its nodes, so a job with several is divided evenly among them. " +
		"The total is right, but a node's row may be too high or too low",
}

// maxNodeRows bounds the memory of a report by node, as one short line can name 65,536 nodes.
const maxNodeRows = 250_000

var errTooManyNodeRows = errors.New("a report by node would have over 250,000 rows; " +
	"group by less, or choose a shorter period or a filter such as --queue")

// cutter holds what it takes to cut runs among the rows of one tree.
type cutter struct {
	calendar
	nodeRows    int // that wide runs have added
	assumptions trust.Assumptions

	// Wide runs often follow each other on the same nodes.
	lastParent *group
	lastList   string
	lastNodes  []*group
}

// groupsOf returns a child for each node of a list. A list that cannot be read counts as one node.
func (c *cutter) groupsOf(parent *group, list string) []*group {
	if parent == c.lastParent && list == c.lastList {
		return c.lastNodes
	}
	names, err := hostlist.Expand(list)
	if err != nil {
		names = []string{list}
	}
	c.lastParent, c.lastList, c.lastNodes = parent, list, c.lastNodes[:0]
	for _, name := range names {
		c.lastNodes = append(c.lastNodes, parent.child(name))
	}
	return c.lastNodes
}

// addByCalendar cuts a run at the edges of the calendar's months or days.
func (g *group) addByCalendar(p runPart, rest []Dimension, c *cutter) {
	// A run that took no time is given a second, so that it still counts as a job of its month or day.
	end := max(p.run.Until(), p.run.Start+1)
	whole := p.span
	remaining := whole.Within(usage.Span{From: p.run.Start, To: end})
	for remaining.From < remaining.To {
		unit := c.at(remaining.From)
		p.span = whole.Within(unit.Span)
		g.child(unit.name).addBy(p, rest, c)
		remaining.From = unit.To
	}
}

// untypedGPU names the GPUs whose type Slurm did not record.
const untypedGPU = "unknown"

func (g *group) addByGPUType(p runPart, rest []Dimension, c *cutter) {
	remaining := p.gpus
	if remaining == 0 {
		g.child("").addBy(p, rest, c)
		return
	}
	for _, typed := range p.run.GPUTypes {
		p.gpus = min(typed.Count, remaining)
		if p.gpus > 0 {
			g.child(typed.Type).addBy(p, rest, c)
			remaining -= p.gpus
			p.onlyGPUs = true
		}
	}
	if remaining > 0 {
		p.gpus = remaining
		g.child(untypedGPU).addBy(p, rest, c)
	}
}

// eachLeaf visits each group at a depth, with the names of the groups that lead to it.
func (g *group) eachLeaf(depth int, names []string, visit func(names []string, s sums)) {
	if len(names) == depth {
		visit(names, g.sums)
		return
	}
	for name, child := range g.children {
		child.eachLeaf(depth, slices.Concat(names, []string{name}), visit)
	}
}

// calendar caches the days or the months that it has found, because looking them up in a time zone is slow.
type calendar struct {
	find   func(time.Time, *time.Location) usage.Period // usage.Day or usage.Month
	zone   *time.Location
	layout string         // of their names
	known  []calendarUnit // in order
}

// calendarUnit is a day or a month.
type calendarUnit struct {
	usage.Span
	name string
}

// at returns the day or month that holds a time.
func (c *calendar) at(t int64) calendarUnit {
	i, found := slices.BinarySearchFunc(c.known, t, func(unit calendarUnit, t int64) int {
		switch {
		case unit.To <= t:
			return -1
		case unit.From > t:
			return 1
		default:
			return 0
		}
	})
	if !found {
		period := c.find(time.Unix(t, 0), c.zone)
		c.known = slices.Insert(c.known, i, calendarUnit{Span: period.Span(), name: period.Start.Format(c.layout)})
	}
	return c.known[i]
}
