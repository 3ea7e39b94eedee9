package invoice

import (
	"cmp"
	"math/big"
	"math/bits"
	"slices"
)

// wholeNode is the number of parts that a node is shared in. The CPU and GPU counts of EC2's
// instances divide it, so their shares are exact. Any other share is rounded down.
const wholeNode = 4096 * 81 * 125 * 7 * 11 * 13

// scale returns n * by / over, rounded down, where by is at most over.
func scale(n, by, over int64) int64 {
	high, low := bits.Mul64(uint64(n), uint64(by))
	result, _ := bits.Div64(high, low, uint64(over))
	return int64(result)
}

// shareOf returns the parts of a node that an allocation holds of what there is.
func shareOf(held, capacity int64) int64 {
	if capacity <= 0 || held <= 0 {
		return 0
	}
	return scale(wholeNode, min(held, capacity), capacity)
}

// nodeTime counts parts of a node times seconds, in 128 bits.
type nodeTime struct{ high, low uint64 }

func (t *nodeTime) add(share, seconds int64) {
	high, low := bits.Mul64(uint64(share), uint64(seconds))
	t.merge(nodeTime{high, low})
}

func (t *nodeTime) merge(other nodeTime) {
	var carry uint64
	t.low, carry = bits.Add64(t.low, other.low, 0)
	t.high += other.high + carry
}

func (t nodeTime) big() *big.Int {
	n := new(big.Int).SetUint64(t.high)
	return n.Add(n.Lsh(n, 64), new(big.Int).SetUint64(t.low))
}

// hours returns whole nodes times hours, for showing only.
func (t nodeTime) hours() float64 {
	return (float64(t.high)*(1<<64) + float64(t.low)) / (wholeNode * 3600)
}

// claim is a run's share of one node, for a time in which the node has one price.
type claim struct {
	from, to int64
	share    int64
	held     int64 // seconds, less any suspension
	tab      *tab
	doubts   Doubts // that also fall on the runs whose shares shrink beside it
}

// settle puts a node's time on the tabs of those who claim it. While their shares add up to more
// than the node, as when one run holds most CPUs and another most GPUs, all shrink in proportion.
func settle(claims []claim) {
	slices.SortFunc(claims, func(a, b claim) int { return cmp.Compare(a.from, b.from) })
	if slices.ContainsFunc(claims, claim.suspended) {
		settleSuspended(claims)
		claims = slices.DeleteFunc(claims, claim.suspended)
	}
	var s sweep
	for i := range claims {
		s.advance(claims[i].from)
		s.enter(&claims[i])
	}
	if len(s.open) > 0 {
		s.advance(s.open[0].to)
	}
}

// sweep walks through the life of one node.
type sweep struct {
	now     int64
	open    []openClaim // the last to end first
	claimed int64
}

type openClaim struct {
	*claim
	shrunk int64 // seconds that are on the tab already, at a smaller share
}

func (s *sweep) enter(c *claim) {
	at, _ := slices.BinarySearchFunc(s.open, c.to, func(o openClaim, to int64) int { return cmp.Compare(to, o.to) })
	s.open = slices.Insert(s.open, at, openClaim{claim: c})
	s.claimed += c.share
}

func (s *sweep) advance(to int64) {
	for last := len(s.open) - 1; last >= 0 && s.open[last].to <= to; last-- {
		s.pass(s.open[last].to)
		c := s.open[last]
		c.tab.used.add(c.share, c.to-c.from-c.shrunk)
		s.open, s.claimed = s.open[:last], s.claimed-c.share
	}
	s.pass(to)
}

// pass moves to a moment before which no claim begins or ends.
func (s *sweep) pass(to int64) {
	seconds := to - s.now
	if s.now = to; s.claimed <= wholeNode || seconds == 0 {
		return
	}
	var doubts Doubts
	for _, c := range s.open {
		doubts |= c.doubts
	}
	for i := range s.open {
		c := &s.open[i]
		c.tab.used.add(scale(c.share, wholeNode, s.claimed), seconds)
		c.shrunk += seconds
		c.tab.doubts |= doubts
	}
}
