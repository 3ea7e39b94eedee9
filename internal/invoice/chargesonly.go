package invoice

import (
	"maps"
	"slices"
)

// This file is for [Options.ChargesOnly]. Which accounts are itemized is known only when all runs are read, as it depends
// on whose runs are explained. Until then a hold names its user's entry, and is marked as pending.

// chooseItemized settles which users' runs get entries of their own.
func (c *calculator) chooseItemized() {
	c.deferring = false
	for key, user := range c.users {
		if c.itemizes(key.account) {
			user.itemized, user.entries = true, user.entries[1:] // the first was for them all
		}
	}
}

// itemize gives the pending holds of itemized users their entries.
func itemize(holds []*hold) {
	for _, h := range holds {
		if !h.pending || !h.entry.line.itemized {
			continue
		}
		user, labels := h.entry.line, *h.entry.runLabels
		labels.cluster = h.spec.set.cluster.name
		h.pending = false
		h.entry = user.arena.add(entry{number: h.number, id: h.id, start: h.start, runLabels: user.labelsOf(labels)})
		user.entries = append(user.entries, h.entry)
	}
}

// skipsOtherAccounts reports whether the accounts that are not itemized can be left out of the invoice. They can if there is
// no remainder to share, since a run's charge then depends only on the runs that held its nodes at the same time.
func (c *calculator) skipsOtherAccounts() bool { return c.ChargesOnly && !c.byCause && c.Bill == nil }

// dropOtherAccounts comes after the nodes are charged, which leaves these accounts with only a part of their charges.
func (c *calculator) dropOtherAccounts() {
	maps.DeleteFunc(c.users, func(_ association, user *Line) bool { return !user.itemized })
}

// overlappingItemized returns those of a node's holds that are itemized, or ran at the same time as one that is. The holds
// are in order of start.
func overlappingItemized(holds []*hold) []*hold {
	isOther := func(h *hold) bool { return !h.entry.line.itemized }
	// When a suspended run is taken to have run depends on all the others.
	wasSuspended := func(h *hold) bool { return h.reasons&reasonSuspended != 0 }
	if !slices.ContainsFunc(holds, isOther) || slices.ContainsFunc(holds, wasSuspended) {
		return holds
	}
	itemized := slices.DeleteFunc(slices.Clone(holds), isOther)
	var kept []*hold
	var itemizedUntil int64 // the latest end of those that came before
	for _, h := range holds {
		if !isOther(h) {
			itemized, itemizedUntil = itemized[1:], max(itemizedUntil, h.until)
		}
		if h.start < itemizedUntil || (len(itemized) > 0 && itemized[0].start < h.until) {
			kept = append(kept, h)
		}
	}
	return kept
}
