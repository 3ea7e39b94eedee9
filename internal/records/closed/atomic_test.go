package closed

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"testing"
	"time"

	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/records/closed/format"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/test/harness/expect"
)

// watched is a store that calls a function before each write, and does not write if that fails.
type watched struct {
	store.Store
	beforeWrite func() error
}

func (w watched) Write(ctx context.Context, name string, data []byte) error {
	if err := w.beforeWrite(); err != nil {
		return err
	}
	return w.Store.Write(ctx, name, data)
}

func (w watched) Replace(ctx context.Context, name string, old, data []byte) error {
	if err := w.beforeWrite(); err != nil {
		return err
	}
	return w.Store.Replace(ctx, name, old, data)
}

// atWrite returns a store that does something before its nth write.
func atWrite(in store.Store, n int, do func() error) store.Store {
	return watched{in, func() error {
		n--
		if n != 0 {
			return nil
		}
		return do()
	}}
}

// writesOfAMonth are those of its instances, the manifest's copy, its runs and its manifest.
const writesOfAMonth = 4

// closeJanuary closes January up to a day. A job has run on each day, on an instance of its own.
func closeJanuary(t *testing.T, in store.Store, until int) error {
	var runs []usage.Run
	for d := 1; d < until; d++ {
		runs = append(runs, job(uint32(d), day(1, d).Add(time.Hour), day(1, d).Add(2*time.Hour)))
	}
	c := closer(in, runs...)
	c.Source = withInstances{runs}
	return c.Close(t.Context(), between(day(1, 1), day(1, until)))
}

// expectJanuary checks that a reader finds January whole up to one of some days, and that Athena finds the same runs.
func expectJanuary(t *testing.T, in store.Store, days ...int) {
	t.Helper()
	r := mustRead(t, usage.Month(day(1, 1), time.UTC), in)
	file, err := in.Read(t.Context(), "months/2026-01/"+format.RunsFile)
	rows := 0
	if err := errors.Join(err, format.DecodeRuns(file, allDetails, func(*usage.Run) { rows++ })); err != nil || rows != len(r.runs) {
		t.Errorf("Athena finds %d runs, and a report %d (%v)", rows, len(r.runs), err)
	}
	if got := len(instancesIn(t, usage.Month(day(1, 1), time.UTC), in)); got < len(r.runs) {
		t.Errorf("%d runs have only %d instances", len(r.runs), got)
	}
	for _, until := range days {
		var gaps []string
		if until <= 31 {
			gaps = []string{fmt.Sprintf("no closed month of hpc covers %d Jan 2026 to 31 Jan 2026", until)}
		}
		if len(r.runs) == until-1 {
			expect.Equal(t, "the gaps", r.verdict.Caveats, gaps)
			return
		}
	}
	t.Errorf("%d runs, which is not January up to any of the days %v", len(r.runs), days)
}

func TestAFailureAtAnyStepLeavesAMonthWhole(t *testing.T) {
	for step := 1; step <= writesOfAMonth; step++ {
		files := store.Folder(t.TempDir())
		expect.NoError(t, closeJanuary(t, files, 10))
		if closeJanuary(t, atWrite(files, step, func() error { return errors.New("the power went") }), 32) == nil {
			t.Fatalf("there is no step %d", step)
		}
		expectJanuary(t, files, 10, 32)
		expect.NoError(t, closeJanuary(t, files, 32))
		expectJanuary(t, files, 32)
	}
}

// Each of two closings is held before each of its writes, while the other runs wholly or up to any of its own.
func TestTwoClosingsAtOnceLeaveTheFullerMonth(t *testing.T) {
	for _, days := range [][2]int{{20, 25}, {25, 20}, {20, 32}, {32, 20}} {
		for _, closedBefore := range []bool{false, true} {
			for step := range writesOfAMonth * (writesOfAMonth + 1) {
				var files store.Store = newMemory()
				if step%writesOfAMonth == step/writesOfAMonth { // a folder is slow, so it gets only the closest meetings
					files = store.Folder(t.TempDir())
				}
				if closedBefore {
					expect.NoError(t, closeJanuary(t, files, 10))
				}
				paused, resume, done := make(chan bool), make(chan bool), make(chan error, 1)
				other := atWrite(files, 1+step/writesOfAMonth, func() error {
					paused <- true
					<-resume
					return nil
				})
				first := atWrite(files, 1+step%writesOfAMonth, func() error {
					go func() {
						done <- closeJanuary(t, other, days[1])
						close(paused)
					}()
					<-paused
					if closedBefore {
						expectJanuary(t, files, 10, days[0], days[1])
					}
					return nil
				})
				expect.NoError(t, closeJanuary(t, first, days[0]))
				expectJanuary(t, files, days[0], days[1])
				close(resume)
				expect.NoError(t, <-done)
				expectJanuary(t, files, max(days[0], days[1]))
			}
		}
	}
}

func TestAMonthMayBeReplacedWhileItIsRead(t *testing.T) {
	files := newMemory()
	expect.NoError(t, closeJanuary(t, files, 32))
	archive, err := Open(t.Context(), files)
	expect.NoError(t, err)
	delete(files.files, "months/2026-01/"+format.ManifestFile)
	mustClose(t, closer(files, job(99, day(1, 5), day(1, 6))), usage.Month(day(1, 1), time.UTC))
	r, err := readSource(t, archive, usage.Month(day(1, 1), time.UTC))
	expect.NoError(t, err)
	expect.Equal(t, "the jobs", r.total.Jobs, int64(32))
}

// A server that only resembles S3 may ignore a write's condition.
func TestAManifestThatArrivesLateHidesNoRun(t *testing.T) {
	files := newMemory()
	expect.NoError(t, closeJanuary(t, files, 10))
	earlier := maps.Clone(files.files)
	expect.NoError(t, closeJanuary(t, files, 20))
	files.files["months/2026-01/"+format.ManifestFile] = earlier["months/2026-01/"+format.ManifestFile]
	expectJanuary(t, files, 20)
}
