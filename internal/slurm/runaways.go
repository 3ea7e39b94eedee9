package slurm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"pcluster-accounting/internal/slurm/tres"
)

// ErrRecordsInFlight means that the database lags behind the controller, so the two cannot be compared yet.
var ErrRecordsInFlight = errors.New("slurmctld still holds records for slurmdbd")

// Runaway is a job that runs according to the database, and that the controller has forgotten.
type Runaway struct {
	// ID is the job's JobIDRaw. It takes Submit too to name one run.
	ID            string
	Submit, Start time.Time
	CPUs, GPUs    int64
}

// Runaways compares the database with the controller whose configuration is given. It changes
// nothing, unlike sacctmgr show runawayjobs.
//
// A job may start or end between two commands. So a job counts only if the database has it as running
// both before the controller is asked, and after the controller has sent all its records.
func (c Client) Runaways(ctx context.Context, controller Config) ([]Runaway, error) {
	if err := c.MaySee(ctx, controller, "jobs"); err != nil {
		return nil, err
	}
	suspects, err := c.openRuns(ctx)
	if err != nil || len(suspects) == 0 {
		return nil, err
	}
	suspects, err = c.forgotten(ctx, suspects)
	if err != nil || len(suspects) == 0 {
		return nil, err
	}
	if err := c.awaitRecordsSent(ctx); err != nil {
		return nil, err
	}
	open, err := c.openRuns(ctx)
	if err != nil {
		return nil, err
	}
	suspected := map[Runaway]bool{}
	for _, run := range suspects {
		suspected[run] = true
	}
	return slices.DeleteFunc(open, func(run Runaway) bool { return !suspected[run] }), nil
}

// RunawayKeys is [Client.Runaways] for a caller that only has to recognize the runs.
func (c Client) RunawayKeys(ctx context.Context, controller Config) (map[RunKey]bool, error) {
	runaways, err := c.Runaways(ctx, controller)
	if err != nil {
		return nil, err
	}
	keys := map[RunKey]bool{}
	for _, run := range runaways {
		keys[RunKey{ID: run.ID, Submit: run.Submit.Unix()}] = true
	}
	return keys, nil
}

// openRuns returns the runs that have no end in the database. Given a state and no period, sacct
// lists the jobs that are in that state now, however long ago they started.
func (c Client) openRuns(ctx context.Context) ([]Runaway, error) {
	lines, err := c.jobFields(ctx, "JobIDRaw,Submit,Start,End,AllocTRES", "--state=RUNNING")
	var runs []Runaway
	for _, f := range lines {
		if end := parseTime(f[3]); !end.IsZero() {
			continue
		}
		size, _ := tres.Parse(f[4]) // a run whose size cannot be read may still be a runaway
		runs = append(runs, Runaway{ID: f[0], Submit: parseTime(f[1]), Start: parseTime(f[2]), CPUs: size.CPUs, GPUs: size.GPUs})
	}
	return runs, err
}

// forgotten returns those of the runs that the controller does not know. A job of the
// same id that was submitted later is another run: ids start again when a controller loses its state.
func (c Client) forgotten(ctx context.Context, runs []Runaway) ([]Runaway, error) {
	lines, err := c.fields(ctx, 2, "squeue", "--local", "--all", "--states=all", "--noheader", "--format=%A|%V")
	if err != nil {
		return nil, err
	}
	submitted := map[string]time.Time{}
	for _, f := range lines {
		submitted[f[0]] = parseTime(f[1])
	}
	return slices.DeleteFunc(runs, func(run Runaway) bool {
		submit, known := submitted[run.ID]
		return known && !submit.After(run.Submit)
	}), nil
}

// awaitRecordsSent waits a little for the controller to have sent all its records.
func (c Client) awaitRecordsSent(ctx context.Context) error {
	d, err := c.AwaitDiagnostics(ctx, func(d Diagnostics) bool { return d.DatabaseQueue == 0 })
	if err == nil && d.DatabaseQueue > 0 {
		return fmt.Errorf("%w (%d of them), so a job that has ended looks like a runaway", ErrRecordsInFlight, d.DatabaseQueue)
	}
	return err
}
