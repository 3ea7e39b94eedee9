package slurm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrRecordsInFlight means that the database lags behind the controller, so the two cannot be compared yet.
var ErrRecordsInFlight = errors.New("slurmctld still holds records for slurmdbd")

// Runaway is a job that runs according to the database, and that the controller has forgotten.
type Runaway struct {
	// ID is the job's JobIDRaw. It takes Submit too to name one run.
	ID            string
	Submit, Start time.Time
	CPUs, GPUs    int
}

// Runaways compares the database with the controller whose configuration is given. It changes
// nothing, unlike sacctmgr show runawayjobs.
//
// A job may start or end between two commands. So a runaway is open in the database before the
// controller is asked, and still open after the controller has sent all its records.
func (c Client) Runaways(ctx context.Context, controller Config) ([]Runaway, error) {
	if err := c.MaySee(ctx, controller, "jobs"); err != nil {
		return nil, err
	}
	suspects, err := c.openRuns(ctx)
	if err != nil || len(suspects) == 0 {
		return nil, err
	}
	if suspects, err = c.forgotten(ctx, suspects); err != nil || len(suspects) == 0 {
		return nil, err
	}
	if err := c.awaitDelivery(ctx); err != nil {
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

// openRuns names no period: with a state and no times sacct reads the jobs of this moment, however old.
func (c Client) openRuns(ctx context.Context) ([]Runaway, error) {
	lines, err := c.fields(ctx, 5, "sacct", "--local", "--allusers", "--allocations", "--duplicates", "--noheader", "--parsable2",
		"--state=RUNNING", "--format=JobIDRaw,Submit,Start,End,AllocTRES")
	var runs []Runaway
	for _, f := range lines {
		if clockTime(f[3]).IsZero() {
			runs = append(runs, Runaway{f[0], clockTime(f[1]), clockTime(f[2]), allocated(f[4], "cpu"), allocated(f[4], "gres/gpu")})
		}
	}
	return runs, err
}

// allocated reads one count from AllocTRES. Typed counts serve only where there is no plain one, which includes them.
func allocated(tres, name string) int {
	typed := 0
	for item := range strings.SplitSeq(tres, ",") {
		key, value, _ := strings.Cut(item, "=")
		n, _ := strconv.Atoi(value)
		if key == name {
			return n
		}
		if strings.HasPrefix(key, name+":") {
			typed += n
		}
	}
	return typed
}

// forgotten keeps the runs that the controller knows in no state and no partition. A job of the
// same id that was submitted later is another run: ids start again when a controller loses its state.
func (c Client) forgotten(ctx context.Context, runs []Runaway) ([]Runaway, error) {
	lines, err := c.fields(ctx, 2, "squeue", "--local", "--all", "--states=all", "--noheader", "--format=%A|%V")
	if err != nil {
		return nil, err
	}
	submitted := map[string]time.Time{}
	for _, f := range lines {
		submitted[f[0]] = clockTime(f[1])
	}
	return slices.DeleteFunc(runs, func(run Runaway) bool {
		submit, known := submitted[run.ID]
		return known && !submit.After(run.Submit)
	}), nil
}

// awaitDelivery waits a little for the controller to have sent all its records.
func (c Client) awaitDelivery(ctx context.Context) error {
	d, err := c.AwaitDiagnostics(ctx, func(d Diagnostics) bool { return d.DatabaseQueue == 0 })
	if err == nil && d.DatabaseQueue > 0 {
		return fmt.Errorf("%w (%d of them), so a job that has ended looks like a runaway", ErrRecordsInFlight, d.DatabaseQueue)
	}
	return err
}
