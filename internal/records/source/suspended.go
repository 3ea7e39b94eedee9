package source

import (
	"cmp"
	"context"
	"slices"
	"time"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm"
)

// splitSuspended passes on each suspended run in parts, split at the edges where its time will be summed.
// Slurm is asked how long the run held its resources before each edge, so that no part has to be prorated.
func (r *liveReader) splitSuspended(ctx context.Context) error {
	for _, edge := range r.edges() {
		var crossing []int
		for i, run := range r.suspended {
			if run.Start < edge && edge < cmp.Or(run.End, r.began.Unix()) {
				crossing = append(crossing, i)
			}
		}
		if crossing == nil {
			continue
		}
		if err := r.splitAt(ctx, edge, crossing); err != nil {
			return err
		}
	}
	for i := range r.suspended {
		r.pass(&r.suspended[i])
	}
	return nil
}

// edges returns the edges of the period, of its months or days, and of the comparison with sreport. The latest
// comes first, so that the part of a run that is left to split always begins at the run's true start.
func (r *liveReader) edges() []int64 {
	period := r.request.Period
	edges := []int64{period.Start.Unix(), r.comparison.span.From, r.comparison.span.To}
	for _, part := range period.Intervals(max(usage.Monthly, r.request.Interval)) {
		edges = append(edges, part.End.Unix())
	}
	slices.Sort(edges)
	slices.Reverse(edges)
	return slices.Compact(edges)
}

// splitAt splits the suspended runs with the given indexes, and passes on their parts after the edge.
func (r *liveReader) splitAt(ctx context.Context, edge int64, crossing []int) error {
	r.tell("Reading when jobs were suspended")
	var ids []string
	start := edge
	for _, i := range crossing {
		ids = append(ids, keyOf(&r.suspended[i]).ID)
		start = min(start, r.suspended[i].Start)
	}
	client := slurm.Client{Timeout: slowQuery, Observe: r.Client.Observe}
	held, err := client.Held(ctx, ids, time.Unix(start, 0), time.Unix(edge, 0))
	if err != nil {
		return err
	}
	for _, i := range crossing {
		run := &r.suspended[i]
		if seconds, known := held[keyOf(run)]; known {
			rest := split(run, edge, seconds)
			r.pass(&rest)
		}
	}
	return nil
}

// split ends a run at an edge, by which it had held its resources for some seconds, and returns the rest of it.
func split(run *usage.Run, edge, held int64) usage.Run {
	held = min(held, run.Elapsed) // sacct overlooks a suspension that still lasts
	if run.Ended() {
		held = max(held, run.Elapsed-(run.End-edge)) // the rest must fit between the edge and the end
	}
	rest := *run
	rest.Start = edge
	rest.Elapsed = run.Elapsed - held
	rest.Continued = true
	if run.Elapsed > 0 {
		run.Used.CPUMillis = int64(float64(run.Used.CPUMillis) * float64(held) / float64(run.Elapsed))
		rest.Used.CPUMillis -= run.Used.CPUMillis
	}
	run.End, run.Elapsed = edge, held
	return rest
}
