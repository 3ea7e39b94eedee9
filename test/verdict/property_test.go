package verdict

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/records/closed"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/report"
	"pcluster-accounting/internal/slurm/jobid"
)

var seeds = flag.Uint64("seeds", 20, "how many workloads to save in each way")

var everything = query{from: date(2, 1).Unix(), to: date(6, 1).Unix()}

// trial is one workload, and the chance with which it is saved.
type trial struct {
	*testing.T
	random *rand.Rand
	runs   []trueRun
}

// inPulls saves everything a few days at a time. Each pull begins up to overlap seconds before the last one ended.
func (t trial) inPulls(q query, overlap int64) (texts []string) {
	for from := date(2, 19).Unix(); from < date(4, 25).Unix(); from = q.to {
		q.from, q.to = from-t.random.Int64N(overlap+1), from+(1+t.random.Int64N(6))*day
		texts = append(texts, q.print(t.runs))
	}
	return texts
}

// withoutDays saves everything but up to five days of March.
func (t trial) withoutDays(q query) []string {
	before, after := q, q
	before.from, before.to = everything.from, date(3, 1+t.random.IntN(31)).Unix()
	after.from, after.to = min(before.to+(1+t.random.Int64N(5))*day, march.End.Unix()), everything.to
	return []string{before.print(t.runs), after.print(t.runs)}
}

func (t trial) someColumns() []string {
	columns := everyColumn
	for range 1 + t.random.IntN(3) {
		dropped := pick(t.random, "Cluster", "Account", "State", "Submit", "AllocTRES")
		columns = slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return name == dropped })
	}
	dropped := pick(t.random, "", "Start", "End", "ElapsedRaw")
	return slices.DeleteFunc(columns, func(name string) bool { return name == dropped })
}

func (t trial) otherZone() *time.Location {
	zone, err := time.LoadLocation(pick(t.random, "Europe/Berlin", "America/Chicago", "Asia/Kathmandu"))
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func (t trial) files(texts ...string) source.Reader {
	t.random.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
	return source.Files{Paths: save(t.T, texts...)}
}

// database is that of one cluster, which knows when a run was suspended.
type database struct {
	cluster string
	runs    []trueRun
}

func (d database) Read(_ context.Context, _ source.Request, emit func(*usage.Run)) (trust.Evidence, error) {
	for _, r := range d.runs {
		run := usage.Run{
			Cluster: d.cluster, ID: jobid.ID{Job: uint32(r.id)}, RawID: uint32(r.id), Account: r.account, State: r.state,
			Submit: r.submit, Start: r.start, End: r.end, Resources: usage.Resources{CPUs: r.cpus, GPUs: r.gpus, Nodes: 1},
		}
		if r.pauseFrom != 0 {
			first := run
			first.End, first.Elapsed = r.pauseFrom, r.pauseFrom-r.start
			emit(&first)
			run.Start, run.Continued = r.pauseUntil, true
		}
		run.Elapsed = run.End - run.Start
		emit(&run)
	}
	return trust.Evidence{
		Sources: []string{"the database"}, Runaways: &usage.Amount{}, Purge: &trust.Purge{}, GPUTracking: &trust.GPUTracking{Tracked: true},
	}, nil
}

// closedMonths shares the jobs between two clusters and closes February to April. Then one of them loses some months.
func (t trial) closedMonths(lost ...string) source.Reader {
	folder := t.TempDir()
	for parity, cluster := range []string{"even", "odd"} {
		runs := slices.DeleteFunc(slices.Clone(t.runs), func(r trueRun) bool { return r.id%2 != parity })
		closer := closed.Closer{Cluster: cluster, Source: database{cluster, runs}, Store: store.Folder(filepath.Join(folder, cluster))}
		if err := closer.Close(t.Context(), usage.Period{Start: date(2, 1), End: date(5, 1)}); err != nil {
			t.Fatal(err)
		}
	}
	for _, month := range lost {
		if err := os.RemoveAll(filepath.Join(folder, "odd", "months", month)); err != nil {
			t.Fatal(err)
		}
	}
	archive, err := closed.Open(t.Context(), store.Folder(folder))
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

var lossless = map[string]func(trial) source.Reader{
	"one file":           func(t trial) source.Reader { return t.files(everything.print(t.runs)) },
	"overlapping pulls":  func(t trial) source.Reader { return t.files(t.inPulls(query{}, 2*day)...) },
	"pulls in one file":  func(t trial) source.Reader { return t.files(strings.Join(t.inPulls(query{}, 2*day), "")) },
	"truncated pulls":    func(t trial) source.Reader { return t.files(t.inPulls(query{truncate: true}, 0)...) },
	"closed months":      func(t trial) source.Reader { return t.closedMonths() },
	"a zone that is set": inAZoneThatIsSet,
	"truncated pulls that keep the state": func(t trial) source.Reader {
		return t.files(t.inPulls(query{truncate: true, keepsState: true}, 0)...)
	},
	"truncated pulls and a whole file": func(t trial) source.Reader {
		return t.files(append(t.inPulls(query{truncate: true}, 0), everything.print(t.runs))...)
	},
}

func inAZoneThatIsSet(t trial) source.Reader {
	q := everything
	q.zone = t.otherZone()
	return source.Files{Paths: save(t.T, q.print(t.runs)), Zone: q.zone}
}

var lossy = map[string]func(trial) source.Reader{
	"columns left out": func(t trial) source.Reader { return t.files(t.inPulls(query{columns: t.someColumns()}, day)...) },
	"other columns in each pull": func(t trial) source.Reader {
		edge := date(3, 1+t.random.IntN(31)).Unix()
		before := query{from: everything.from, to: edge + day, columns: t.someColumns()}
		after := query{from: edge, to: everything.to, columns: t.someColumns()}
		return t.files(before.print(t.runs), after.print(t.runs))
	},
	"one truncated month": func(t trial) source.Reader {
		q := query{from: march.Start.Unix(), to: march.End.Unix(), truncate: true, keepsState: t.random.IntN(2) == 0}
		return t.files(q.print(t.runs))
	},
	"truncated pulls that overlap": func(t trial) source.Reader {
		return t.files(t.inPulls(query{truncate: true, keepsState: t.random.IntN(2) == 0}, 2*day)...)
	},
	"truncated pulls with columns left out": func(t trial) source.Reader {
		return t.files(t.inPulls(query{truncate: true, columns: t.someColumns()}, 0)...)
	},
	"truncated pulls under one header": func(t trial) source.Reader {
		header := strings.Join(everyColumn, "|") + "\n"
		pulls := t.inPulls(query{truncate: true}, 0)
		t.random.Shuffle(len(pulls), func(i, j int) { pulls[i], pulls[j] = pulls[j], pulls[i] })
		return t.files(header + strings.ReplaceAll(strings.Join(pulls, ""), header, ""))
	},
	"two time zones": func(t trial) source.Reader {
		edge := date(3, 1+t.random.IntN(31)).Unix()
		before, after := query{from: everything.from, to: edge + day}, query{from: edge, to: everything.to, zone: t.otherZone()}
		return t.files(before.print(t.runs), after.print(t.runs))
	},
	"two time zones under one header": func(t trial) source.Reader {
		edge := date(3, 1+t.random.IntN(31)).Unix()
		before, after := query{from: everything.from, to: edge + day}, query{from: edge, to: everything.to, zone: t.otherZone()}
		_, rows, _ := strings.Cut(after.print(t.runs), "\n")
		return t.files(before.print(t.runs) + rows)
	},
	"missing days":            func(t trial) source.Reader { return t.files(t.withoutDays(query{})...) },
	"missing days, truncated": func(t trial) source.Reader { return t.files(t.withoutDays(query{truncate: true})...) },
	"a torn row": func(t trial) source.Reader {
		return t.files(append(t.withoutDays(query{truncate: t.random.IntN(2) == 0}), everything.print(t.runs[:1])+"7|hpc|lab\n")...)
	},
	"jobcomp":           func(t trial) source.Reader { return t.files(jobcomp(t.runs)) },
	"jobcomp and sacct": func(t trial) source.Reader { return t.files(jobcomp(t.runs), t.withoutDays(query{})[0]) },
	"the log":           func(t trial) source.Reader { return t.files(controllerLogs(t.runs)...) },
	"the log and sacct": func(t trial) source.Reader {
		return t.files(append(controllerLogs(t.runs), t.withoutDays(query{})[0])...)
	},
	"a missing log": func(t trial) source.Reader {
		week := 1 + t.random.IntN(5)
		return t.files(slices.Delete(controllerLogs(t.runs), week, week+1)...)
	},
	"a missing closed month": func(t trial) source.Reader {
		return t.closedMonths(pick(t.random, "2026-02", "2026-03", "2026-03", "2026-04"))
	},
}

func eachTrial(t *testing.T, ways map[string]func(trial) source.Reader, check func(trial, *report.Report)) {
	for name, saved := range ways {
		t.Run(name, func(t *testing.T) {
			levels := map[trust.Level]int{}
			for seed := range *seeds {
				t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
					random := rand.New(rand.NewPCG(seed, 14))
					this := trial{T: t, random: random, runs: workload(random)}
					from := saved(this)
					r := sum(t, from, march)
					levels[r.Trust.Level]++
					this.holdToTheTruth(r)
					this.holdMarchToTheTruth(sum(t, from, usage.Period{Start: date(2, 23), End: date(4, 7)}, report.Month))
					this.holdDaysToTheTruth(from)
					this.tryAnotherOrder(from, r)
					check(this, r)
				})
			}
			t.Log(levels)
		})
	}
}

// holdToTheTruth requires every figure of an exact report to be right, and none of a floor to be too high.
func (t trial) holdToTheTruth(r *report.Report) {
	want := truth(t.runs, march.Start.Unix(), march.End.Unix())
	rows := map[string]report.Figures{"": r.Totals}
	for _, row := range r.Rows {
		if *row.Account != "" {
			rows[*row.Account] = row.Figures
		}
	}
	for name, got := range rows {
		for figure, pair := range map[string][2]*int64{
			"jobs": {&got.Jobs, new(want[name].jobs)}, "failed jobs": {got.Failed, new(want[name].failed)},
			"CPU seconds": {&got.CPUSeconds, new(want[name].cpuSeconds)}, "GPU seconds": {got.GPUSeconds, new(want[name].gpuSeconds)},
		} {
			if pair[0] == nil { // it is reported as unknown
				continue
			}
			reported, actual, level := *pair[0], *pair[1], r.Trust.Level
			if (level == trust.Exact && reported != actual) || (level == trust.Floor && reported > actual) {
				t.Fatalf("%q has %d %s, called %s, but in truth %d", name, reported, figure, level, actual)
			}
		}
	}
}

// holdMarchToTheTruth is for a report by month, whose own edges lie elsewhere.
func (t trial) holdMarchToTheTruth(r *report.Report) {
	for _, row := range r.Rows {
		if *row.Month == "2026-03" {
			t.holdToTheTruth(&report.Report{Totals: row.Figures, Trust: r.Trust})
		}
	}
}

func (t trial) holdDaysToTheTruth(from source.Reader) {
	r, err := report.Make(t.Context(), from, report.Options{Period: march, Sections: []report.Section{report.Timeline}})
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range r.Timeline {
		start := march.Start.Unix() + int64(i)*day
		reported, actual, level := got.CPUSeconds, truth(t.runs, start, start+day)[""].cpuSeconds, r.Trust.Level
		if (level == trust.Exact && reported != actual) || (level == trust.Floor && reported > actual) {
			t.Fatalf("%s has %d CPU seconds, called %s, but in truth %d", got.Day, reported, level, actual)
		}
	}
}

func (t trial) tryAnotherOrder(from source.Reader, first *report.Report) {
	files, isFiles := from.(source.Files)
	if !isFiles || len(files.Paths) == 1 {
		return
	}
	t.random.Shuffle(len(files.Paths), func(i, j int) { files.Paths[i], files.Paths[j] = files.Paths[j], files.Paths[i] })
	second := sum(t.T, files, march)
	if diff := cmp.Diff(first.Totals, second.Totals); diff != "" || first.Trust.Level != second.Trust.Level {
		t.Errorf("in another order, %s became %s, and:\n%s", first.Trust.Level, second.Trust.Level, diff)
	}
}

func TestLosslessSavesAreExact(t *testing.T) {
	eachTrial(t, lossless, func(t trial, r *report.Report) {
		// No saved file shows on which side of an edge a suspension lay.
		suspendedAcrossAnEdge := slices.ContainsFunc(t.runs, func(run trueRun) bool {
			crosses := func(edge time.Time) bool { return run.start < edge.Unix() && edge.Unix() < run.end }
			return run.pauseFrom != 0 && (crosses(march.Start) || crosses(march.End))
		})
		// Nor does a truncated one show whether its first run was cut, or had only waited long.
		firstRunWaited := strings.Contains(t.Name(), "/truncated_pulls/") &&
			len(warnings(r)) == 1 && strings.Contains(warnings(r)[0], "the first runs seem to have been cut")
		if r.Trust.Level != trust.Exact && !suspendedAcrossAnEdge && !firstRunWaited {
			t.Errorf("got %s: %q", r.Trust.Level, warnings(r))
		}
	})
}

func TestLossySavesAreRightOrSaySo(t *testing.T) { eachTrial(t, lossy, func(trial, *report.Report) {}) }

// Its first runs began days before the others, which must not look like days that are missing.
func TestAllTheRecordsOfOnePullAreExact(t *testing.T) {
	for seed := range *seeds {
		pull := query{from: march.Start.Unix(), to: march.End.Unix()}.print(workload(rand.New(rand.NewPCG(seed, 14))))
		if r := sum(t, source.Files{Paths: save(t, pull)}, all); r.Trust.Level != trust.Exact {
			t.Errorf("seed %d: got %s: %q", seed, r.Trust.Level, warnings(r))
		}
	}
}

func TestTheTotalIsTheSameByAnyRows(t *testing.T) {
	for _, text := range []string{everything.print(workload(rand.New(rand.NewPCG(1, 14)))), file("bad-measure.psv"), file("jobs.psv")} {
		files := source.Files{Paths: save(t, text)}
		if diff := cmp.Diff(sum(t, files, march, report.Month).Totals, sum(t, files, march, report.Account).Totals); diff != "" {
			t.Error(diff)
		}
	}
}
