// Package source gives the runs of a period, from wherever they are kept, with a verdict on them.
package source

import (
	"context"

	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm"
)

// Request says what to read.
type Request struct {
	Period usage.Period
	// Interval says whether the caller will sum each month or each day apart.
	Interval usage.Interval
	// Need is what the caller cannot do without.
	Need usage.Fields
	// Skip is what the caller will not look at, which a source may leave empty to save time.
	Skip usage.Fields
	// Steps asks for what the runs' steps used, which costs the database a query for each job.
	Steps bool
	// Details asks for the [usage.Details] of every run. Job asks for those of one job, with its steps.
	Details bool
	Job     uint32
}

// WantsDetails reports whether every run must have its details.
func (r Request) WantsDetails() bool { return r.Details || r.Need.Has(usage.DetailFields) }

// Reader gives runs.
type Reader interface {
	// Read passes on every run that touches the period, whole and once, and may pass on others. It
	// leaves out the runaways that it can tell. The Run is reused, so copy it to keep it.
	Read(ctx context.Context, request Request, emit func(*usage.Run)) (trust.Evidence, error)
}

// Source is a place where runs are kept: the database, saved files or closed months.
type Source interface {
	Reader
	// Extent returns the period to read, given one whose start or end may be open.
	Extent(period usage.Period) (usage.Period, error)
	// Layouts tells which instance types the nodes had in a period. It returns nil if the source does not know.
	Layouts(ctx context.Context, period usage.Period) (nodemap.Lookup, error)
}

// UtilizationReader is a source that also knows how the whole cluster's time was spent, idle time included.
type UtilizationReader interface {
	Utilization(ctx context.Context, period usage.Period) ([]slurm.Utilization, error)
}

// Read passes on the runs that touch the period, uncut, and judges them. A run that never started
// touches the period in which it was cancelled or, while it waits, submitted.
func Read(ctx context.Context, from Reader, request Request, emit func(*usage.Run)) (trust.Verdict, error) {
	audit := trust.NewAudit(request.Period)
	audit.Interval = request.Interval
	evidence, err := from.Read(ctx, request, func(run *usage.Run) {
		if audit.Add(run) {
			emit(run)
		}
	})
	if err != nil {
		return trust.Verdict{}, err
	}
	return audit.Verdict(evidence), nil
}
