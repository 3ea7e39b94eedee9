package invoice

import (
	"cmp"
	"math/big"
	"slices"
)

// suspended reports whether the run let go of the node for a part of the claim's time.
func (c claim) suspended() bool { return c.held < c.to-c.from }

// room is the share of a node that nobody holds, from one moment until that of the next room.
type room struct{ from, free int64 }

// settleSuspended fits the suspended runs into what the others leave of a node. A record does not
// say when its run was suspended, but as a rule that was to make way for another.
func settleSuspended(claims []claim) {
	waiting := slices.DeleteFunc(slices.Clone(claims), func(c claim) bool { return !c.suspended() })
	running := func(c claim) float64 { return float64(c.held) / float64(c.to-c.from) }
	// The run that was suspended least has the least choice of time.
	slices.SortStableFunc(waiting, func(a, b claim) int { return cmp.Compare(running(b), running(a)) })
	rooms := roomsLeftBy(claims)
	for _, c := range waiting {
		c.fit(rooms[roomAt(rooms, c.from) : roomAt(rooms, c.to)+1])
	}
}

// roomsLeftBy begins a room wherever a claim begins or ends.
func roomsLeftBy(claims []claim) []room {
	var rooms []room
	for _, c := range claims {
		rooms = append(rooms, room{from: c.from}, room{from: c.to})
	}
	slices.SortFunc(rooms, func(a, b room) int { return cmp.Compare(a.from, b.from) })
	rooms = slices.Compact(rooms)
	changes := make([]int64, len(rooms))
	for _, c := range claims {
		if !c.suspended() {
			changes[roomAt(rooms, c.from)] += c.share
			changes[roomAt(rooms, c.to)] -= c.share
		}
	}
	var claimed int64
	for i, change := range changes {
		claimed += change
		rooms[i].free = max(0, wholeNode-claimed)
	}
	return rooms
}

func roomAt(rooms []room, moment int64) int {
	i, _ := slices.BinarySearchFunc(rooms, moment, func(r room, moment int64) int { return cmp.Compare(r.from, moment) })
	return i
}

// fit spreads the time that a run held evenly over the rooms, of which the last only marks the end.
func (c claim) fit(rooms []room) {
	var held, available nodeTime
	held.add(c.share, c.held)
	for i, next := range rooms[1:] {
		available.add(min(c.share, rooms[i].free), next.from-rooms[i].from)
	}
	wanted, there := held.big(), available.big()
	for i, next := range rooms[1:] {
		share := big.NewInt(min(c.share, rooms[i].free))
		if wanted.Cmp(there) < 0 {
			share.Quo(share.Mul(share, wanted), there)
		}
		rooms[i].free -= share.Int64()
		c.tab.used.add(share.Int64(), next.from-rooms[i].from)
	}
}
