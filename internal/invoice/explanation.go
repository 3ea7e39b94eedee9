package invoice

import (
	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm/jobid"
)

// Explanation tells where a run ran, and beside which others.
type Explanation struct {
	// Share is the fraction of each node that the run held, before any reduction. If they differ, it is the largest.
	Share float64
	// Seconds is how long it ran in the time that is charged.
	Seconds int64
	// NodeHours is what its shares come to on all its nodes, before any reduction.
	NodeHours float64
	// Instances are those that are recorded.
	Instances []nodemap.Instance
	// Neighbours has each run that held one of the same nodes at the same time, once.
	Neighbours []Neighbour

	seen map[int32]bool // by number
}

// Neighbour is a run that shared a node with another.
type Neighbour struct {
	Number        int
	ID            jobid.ID
	Account, User string
	// Node is the first that they shared, or a range of them.
	Node string
}

func (c *calculator) explains(run *usage.Run) bool { return c.Explain != nil && c.Explain(run) }

func (c *calculator) explain(u use) {
	if len(c.inv.explanations) == 0 {
		return
	}
	for _, h := range u.holds {
		e := c.inv.explanations[h.entry]
		if e == nil {
			continue
		}
		if e.seen == nil {
			e.seen = map[int32]bool{h.number: true}
		}
		e.Share, e.Seconds = max(e.Share, float64(h.share)/wholeNode), h.seconds(c.span)
		e.NodeHours += float64(h.share) / wholeNode * float64(e.Seconds*u.nodes.Count()) / 3600
		if u.instance != nil {
			e.Instances = append(e.Instances, *u.instance)
		}
		for _, other := range u.holds {
			if other.span().Overlaps(h.span()) && !e.seen[other.number] {
				e.seen[other.number] = true
				e.Neighbours = append(e.Neighbours, Neighbour{int(other.number), other.id, other.entry.account, other.entry.user, u.nodes.String()})
			}
		}
	}
}
