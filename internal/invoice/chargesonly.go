package invoice

import "slices"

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

// addPendingEntries gives the pending holds of itemized users their entries.
func addPendingEntries(holds []*hold) {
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

// holdsToCharge leaves out those of a node's holds that change neither an itemized run's charge nor the verdict.
// Where a remainder is shared, every hold changes every charge.
func (c *calculator) holdsToCharge(m *meter, holds []*hold) []*hold {
	if !c.ChargesOnly || c.byCause || c.Bill != nil || !slices.ContainsFunc(holds, isNotItemized) {
		return holds
	}
	// This covers a suspended run, whose charge depends on runs that it did not overlap.
	mayBeEstimate := func(h *hold) bool { return c.reasonsOf(h)|h.reasonsIfOverfull != 0 }
	if !m.hasExactPrices(c.active) || slices.ContainsFunc(holds, mayBeEstimate) {
		return holds
	}
	return overlappingItemized(holds)
}

func isNotItemized(h *hold) bool { return !h.entry.line.itemized }

// overlappingItemized returns those of a node's holds that are itemized, or ran at the same time as one that is. The holds
// are in order of start.
func overlappingItemized(holds []*hold) (kept []*hold) {
	ahead := slices.DeleteFunc(slices.Clone(holds), isNotItemized) // the itemized holds that are still to come
	var itemizedUntil int64                                        // the latest end of those that came before
	for _, h := range holds {
		if h.entry.line.itemized {
			ahead, itemizedUntil = ahead[1:], max(itemizedUntil, h.until)
		}
		if h.start < itemizedUntil || (len(ahead) > 0 && ahead[0].start < h.until) {
			kept = append(kept, h)
		}
	}
	return kept
}
