// Package headstatus reads what a cluster's head node has left in the archive bucket. It is how a laptop
// learns of a head node without logging in to it.
package headstatus

import (
	"context"
	"time"

	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/records/closed"
)

// Opener opens the folder at an s3:// address.
type Opener func(address string) store.Store

// Traces is what one head node has left.
type Traces struct {
	// Notes is empty for a head node that runs the first release of pcacct, which wrote none.
	Notes map[headnode.Event]headnode.Status
	// LastMonth may be a predecessor's. It is nil if no month is closed.
	LastMonth *closed.Manifest
}

// Read reads a cluster's part of the bucket, whose address ends in a slash. Given the head node's instance ID, it
// leaves out the notes of earlier clusters of the same name.
func Read(ctx context.Context, open Opener, address, cluster, instanceID string) (Traces, error) {
	notes, err := headnode.ReadStatuses(ctx, open(address+headnode.StatusFolder), cluster)
	if err != nil {
		return Traces{}, err
	}
	for event, note := range notes {
		if instanceID != "" && note.InstanceID != "" && note.InstanceID != instanceID {
			delete(notes, event)
		}
	}
	month, err := closed.LastMonth(ctx, open(address))
	return Traces{Notes: notes, LastMonth: month}, err
}

// Retired returns the proof of retirement: when the head node noted that it had stored everything and switched
// Slurm off. The proof lapses if a hook or the doctor's timer has run since, because the node was then put back to work.
func (t Traces) Retired() (time.Time, bool) {
	note, found := t.Notes[headnode.Retired]
	hasWorkedSince := t.Notes[headnode.Checked].Time.After(note.Time) || t.Notes[headnode.Applied].Time.After(note.Time)
	return note.Time, found && !hasWorkedSince
}

// ClosedForGood returns all the proof that the first release leaves: up to when it closed its final month.
// That says nothing of Slurm's daemons, so it counts only with other evidence that they are off.
func (t Traces) ClosedForGood() (time.Time, bool) {
	if len(t.Notes) > 0 || t.LastMonth == nil {
		return time.Time{}, false
	}
	return t.LastMonth.End, t.LastMonth.Final
}
