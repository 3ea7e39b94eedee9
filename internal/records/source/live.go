package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/sacct"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm"
	"pcluster-accounting/settings"
)

// Live is the database of the cluster that this machine belongs to. It reads only a period with
// a start and an end, which Extent supplies.
type Live struct {
	Client slurm.Client
	// Settings give Layouts the sizes of instance types that pcacct does not know.
	Settings *settings.Settings
	// Progress, if set, is told what is being read, and "" when the reading is over.
	Progress func(doing string)
}

// Extent implements [Source]. So that no query asks for the whole database, a period ends now and
// starts with its last month, unless it says otherwise.
func (Live) Extent(period usage.Period) (usage.Period, error) {
	now, zone := time.Now(), period.Location()
	if period.End.IsZero() {
		period.End = now.In(zone).Truncate(time.Second).Add(time.Second)
	}
	if period.Start.IsZero() {
		period.Start = usage.Month(period.End.Add(-time.Second), zone).Start
	}
	if period.Start.After(now) {
		return period, fmt.Errorf("the period starts on %s, which is still to come", usage.Date(period.Start, zone))
	}
	return period, nil
}

// Layouts implements [Source]. Only a head node knows them.
func (l Live) Layouts(ctx context.Context, period usage.Period) (nodemap.Lookup, error) {
	history, err := headnode.This().Recorder().History(ctx, l.Settings)
	if err != nil || len(history) == 0 {
		return nil, err
	}
	// A closed month has no later layout either, so both give the same invoice.
	return history.Before(period.End).ForEveryCluster(), nil
}

// Instances implements [InstanceReader], from what the head node has recorded.
func (Live) Instances(ctx context.Context, period usage.Period) (nodemap.Instances, error) {
	return nodemap.LoadInstances(ctx, headnode.This().Recorder().Instances, period.Span())
}

// liveReader holds the state of one [Live.Read].
type liveReader struct {
	Live
	request    Request
	emit       func(*usage.Run)
	began      time.Time
	controller slurm.Config // nil if slurmctld did not answer
	database   slurm.Config
	// longestBoot is in seconds, and zero if nodes are not powered up for jobs.
	longestBoot int64

	// These runs are held back until Slurm has been asked more about them.
	open      []usage.Run // they have no end, and may be runaways
	cutShort  []usage.Run // they may have ended before their nodes were up
	suspended []usage.Run // sacct did not say when they were suspended

	lateStarts []lateStart
	comparison *comparison
	evidence   trust.Evidence
}

// Read implements [Source]. It fails only if the runs cannot be read. A check that cannot be made is noted in the evidence.
func (l Live) Read(ctx context.Context, request Request, emit func(*usage.Run)) (trust.Evidence, error) {
	defer l.tell("")
	r := &liveReader{Live: l, request: request, emit: emit, began: time.Now()}
	r.comparison = newComparison(rolledUp(request.Period, r.began))
	if err := r.readDatabaseConfig(ctx); err != nil {
		return trust.Evidence{}, err
	}
	r.readControllerConfig(ctx)
	if err := r.readRuns(ctx); err != nil {
		return trust.Evidence{}, err
	}
	r.findFailedBoots(ctx)
	r.findBooting(ctx)
	r.dropRunaways(ctx)
	if err := r.splitSuspended(ctx); err != nil {
		return trust.Evidence{}, err
	}
	r.compareWithSreport(ctx)
	return r.evidence, ctx.Err()
}

func (l Live) tell(doing string) {
	if l.Progress != nil {
		l.Progress(doing)
	}
}

func (r *liveReader) caveat(format string, args ...any) {
	r.evidence.Caveats = append(r.evidence.Caveats, fmt.Sprintf(format, args...))
}

func (r *liveReader) readDatabaseConfig(ctx context.Context) error {
	database, err := r.Client.DatabaseConfig(ctx)
	if err != nil {
		return withOtherSources(err)
	}
	r.database = database
	r.evidence.Sources = []string{"the cluster's database"}
	horizon := database.Purge("PurgeJobAfter").Horizon(r.began)
	r.evidence.Purge = &trust.Purge{Horizon: horizon, Reached: r.request.Period.Start.Before(horizon)}
	if err := r.Client.MaySee(ctx, database, "jobs"); err != nil {
		r.evidence.Lower(usage.Floor)
		r.caveat("other users' jobs are missing, so these are not the cluster's totals: %v", err)
	}
	return nil
}

// withOtherSources adds to an error of the database what can be read without it.
func withOtherSources(err error) error {
	return fmt.Errorf("%w\nWithout the database, you can read saved files with --sacct, or closed months with --closed", err)
}

func (r *liveReader) readControllerConfig(ctx context.Context) {
	controller, err := r.Client.ControllerConfig(ctx)
	if err != nil {
		r.caveat("the controller did not answer, so the latest jobs may be missing: %v", err)
		return
	}
	r.controller, r.longestBoot = controller, controller.LongestBoot()
	r.evidence.Sources = []string{"the database of " + controller.Get("ClusterName")}
	r.evidence.GPUTracking = r.gpuTracking(ctx)
	r.comparison.sreportHasGPUs = controller.Has("AccountingStorageTRES", "gres/gpu")
}

func (r *liveReader) gpuTracking(ctx context.Context) *trust.GPUTracking {
	isGPU := func(name string) bool { return name == "gres/gpu" || strings.HasPrefix(name, "gres/gpu:") }
	if !slices.ContainsFunc(r.controller.List("AccountingStorageTRES"), isGPU) {
		return &trust.GPUTracking{Tracked: false}
	}
	since, err := r.Client.GPUsSince(ctx, r.controller.Get("ClusterName"))
	if err != nil {
		return nil // the audit then infers it from the runs
	}
	return &trust.GPUTracking{Tracked: true, Since: since}
}

func (r *liveReader) readRuns(ctx context.Context) error {
	period := r.request.Period.EndingBy(r.began.Add(time.Second))
	options := sacct.Options{Need: r.request.Need, Details: r.request.WantsDetails(), Job: r.request.Job}
	parser := sacct.NewReader(options, r.passOrHold)
	var pace pacer
	err := pace.each(ctx, period, func(ctx context.Context, part usage.Period, timeout time.Duration) error {
		return r.readPart(ctx, parser, part, timeout)
	})
	if err != nil {
		return err
	}
	r.evidence.AddSources(parser.Finish())
	return nil
}

// readPart asks for the ordinary runs of a part of the period, and then for its stubs, which take a query of their own.
func (r *liveReader) readPart(ctx context.Context, parser *sacct.Reader, part usage.Period, timeout time.Duration) error {
	r.tell("Reading " + part.String())
	client := r.Client
	client.Timeout = timeout
	// Start a second early, or sacct leaves out a stub that ends just as the period starts.
	query := slurm.JobQuery{Start: part.Start.Add(-time.Second), End: part.End, Columns: sacct.Columns, Steps: r.request.Steps}
	if r.request.WantsDetails() || r.request.Job != 0 {
		query.Columns += "," + sacct.DetailColumns
		query.FreeText = true
	}
	for _, stubs := range []bool{false, true} {
		query.Stubs = stubs
		output, err := client.History(ctx, query)
		if err != nil {
			return err
		}
		if err := parser.Read("sacct for "+part.String(), bytes.NewReader(output)); err != nil {
			return err
		}
	}
	return nil
}

func (r *liveReader) passOrHold(run *usage.Run) {
	switch {
	case run.Started() && !run.Ended():
		r.open = append(r.open, *run)
	case run.Started() && run.Start+run.Elapsed < run.End:
		r.suspended = append(r.suspended, *run)
	case run.Started() && run.Used == usage.Used{} && slurm.MayHaveEndedInBoot(run.State, run.End-run.Start, r.longestBoot):
		r.cutShort = append(r.cutShort, *run)
	default:
		r.pass(run)
	}
}

func (r *liveReader) pass(run *usage.Run) {
	r.comparison.addCounted(run)
	r.noteLateStart(run)
	r.emit(run)
}

func keyOf(run *usage.Run) slurm.RunKey {
	return slurm.RunKey{ID: strconv.FormatUint(uint64(run.RawID), 10), Submit: run.Submit}
}

// dropRunaways passes on the open runs that really are running.
func (r *liveReader) dropRunaways(ctx context.Context) {
	runaways, err := r.runaways(ctx)
	if err == nil {
		r.evidence.Runaways = &usage.Amount{}
	} else {
		r.caveat("runaways could not be told from running jobs: %v", err)
	}
	for i := range r.open {
		run := &r.open[i]
		switch {
		case runaways[keyOf(run)]:
			r.evidence.Runaways.Add(trust.UsedIn(run, r.request.Period.Span()))
			r.comparison.leaveOut(run, &r.comparison.Runaways)
		case run.Until() < r.began.Unix()-clockSkew: // it has run for less time than has passed since its start
			r.suspended = append(r.suspended, *run)
		default:
			r.pass(run)
		}
	}
}

// clockSkew is by how many seconds slurmdbd's clock may be behind ours.
const clockSkew = 2

func (r *liveReader) runaways(ctx context.Context) (map[slurm.RunKey]bool, error) {
	if len(r.open) == 0 {
		return nil, nil
	}
	if r.controller == nil {
		return nil, errors.New("only the controller knows, and it did not answer")
	}
	r.tell("Looking for runaways")
	return r.Client.RunawayKeys(ctx, r.controller)
}
