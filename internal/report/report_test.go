package report

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/google/go-cmp/cmp"

	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/present"
)

// runs is a source that tracks GPUs.
type runs []usage.Run

func (rs runs) Read(_ context.Context, _ source.Request, emit func(*usage.Run)) (trust.Evidence, error) {
	for i := range rs {
		emit(&rs[i])
	}
	return trust.Evidence{GPUTracking: &trust.GPUTracking{Tracked: true}}, nil
}

const (
	newYear = 1767225600 // of 2026, in UTC
	year    = 365 * 86400
)

// randomRuns has running, suspended, instant and unstarted runs, and some with several types of GPU.
func randomRuns(random *rand.Rand, n int) runs {
	pick := func(names ...string) string { return names[random.IntN(len(names))] }
	rs := make(runs, n)
	for i := range rs {
		r := usage.Run{
			Account: pick("physics", "biology", ""), User: pick("a", "b", "c"), Partition: pick("cpu", "gpu"), QOS: "normal",
			NodeList: pick("a-1", "a-[1-3]", "a-[2-8],b-1", ""), Details: &usage.Details{Name: pick("x", "y"), WCKey: pick("", "grant")},
			State: pick("COMPLETED", "FAILED", "TIMEOUT"),
			Start: newYear + random.Int64N(year), Elapsed: random.Int64N(1 << random.IntN(24)),
			Resources: usage.Resources{CPUs: 1 + random.Int64N(2000), Memory: (1 + random.Int64N(64)) << 30, GPUs: random.Int64N(5)},
		}
		r.Submit, r.End = r.Start-random.Int64N(1e5), r.Start+r.Elapsed
		if r.GPUs > 2 {
			r.GPUTypes = []usage.GPUCount{{Type: "a10g", Count: 1}, {Type: "h100", Count: 2}}
		}
		switch random.IntN(8) {
		case 0:
			r.End = 0
		case 1:
			r.End += random.Int64N(1e6)
		case 2:
			r.Start, r.Elapsed = 0, 0
		}
		rs[i] = r
	}
	return rs
}

func mustMake(t *testing.T, from source.Reader, p usage.Period, by ...Dimension) *Report {
	t.Helper()
	r, err := Make(t.Context(), from, Options{Period: p, By: by, Sections: AllSections, Top: 10})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// figureSums holds every figure that can be added up, keyed by its place in a report.
type figureSums map[string]int64

func (f figureSums) add(place string, n int64) {
	if n != 0 {
		f[place] += n
	}
}

func (f figureSums) addAmount(place string, a Amount) {
	f.add(place+" jobs", a.Jobs)
	f.add(place+" cpu", a.CPUSeconds)
	f.add(place+" gpu", *a.GPUSeconds)
}

func (f figureSums) addFigures(place string, figures Figures) {
	f.addAmount(place, Amount{figures.Jobs, figures.CPUSeconds, figures.GPUSeconds})
	if figures.MemoryMiBSeconds != nil {
		f.add(place+" memory", *figures.MemoryMiBSeconds)
		f.add(place+" failed", *figures.Failed)
		f.add(place+" timed out", *figures.TimedOut)
	}
}

func (f figureSums) addReport(r *Report) figureSums {
	f.addFigures("total", r.Totals)
	for _, row := range append(r.Rows, r.TopUsers...) {
		f.addFigures(strings.Join(row.names, "/"), row.Figures)
	}
	for _, day := range r.Timeline {
		f.addAmount(day.Day, day.Amount)
	}
	for _, outcome := range r.Outcomes {
		f.addAmount(outcome.State, outcome.Amount)
	}
	for _, size := range r.Sizes {
		f.addAmount("size "+present.Duration(size.MinCPUs), size.Amount)
	}
	for _, wait := range r.Waits {
		f["wait "+present.Duration(wait.MinSeconds)] += wait.Jobs
	}
	return f
}

func randomPeriod(t *testing.T, random *rand.Rand) usage.Period {
	zone, err := time.LoadLocation([]string{"UTC", "America/Havana", "Asia/Kolkata", "Australia/Lord_Howe"}[random.IntN(4)])
	if err != nil {
		t.Fatal(err)
	}
	start := time.Unix(newYear+random.Int64N(year/3), 0)
	end := time.Unix(newYear+year-random.Int64N(year/3), 0)
	return usage.Period{Start: start, End: end, Zone: zone}
}

func TestAdjacentPeriodsSumToTheWhole(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 1))
		rs, whole := randomRuns(random, 200), randomPeriod(t, random)
		edge := whole.Start.Add(time.Duration(random.Int64N(year/3)) * time.Second)
		if r := rs[0]; r.Started() && whole.Span().Holds(r.Start) {
			edge = time.Unix(r.Start, 0)
		}
		first := Dimension(seed % 6)
		second := (first + 1 + Dimension(seed/6%5)) % 6 // each of the other five in turn
		by := []Dimension{first, second}
		parts := figureSums{}
		parts.addReport(mustMake(t, rs, usage.Period{Start: whole.Start, End: edge, Zone: whole.Zone}, by...))
		parts.addReport(mustMake(t, rs, usage.Period{Start: edge, End: whole.End, Zone: whole.Zone}, by...))
		if diff := cmp.Diff(figureSums{}.addReport(mustMake(t, rs, whole, by...)), parts); diff != "" || len(parts) < 100 {
			t.Fatalf("seed %d, %d figures (-whole +parts):\n%s", seed, len(parts), diff)
		}
	}
}

func TestRowsSumToTheTotals(t *testing.T) {
	for seed := range len(dimensions) * len(dimensions) {
		random := rand.New(rand.NewPCG(uint64(seed), 2))
		by, _ := ParseDimensions([]string{dimensions[seed%len(dimensions)].key, dimensions[seed/len(dimensions)].key})
		r := mustMake(t, randomRuns(random, 200), randomPeriod(t, random), by...)
		want, rows := figureSums{}, figureSums{}
		want.addFigures("", r.Totals)
		for _, row := range r.Rows {
			rows.addFigures("", row.Figures)
		}
		if diff := cmp.Diff(want, rows); diff != "" || len(want) != 6 {
			t.Fatalf("by %v (-totals +rows):\n%s", by, diff)
		}
	}
}

func TestSummingAllocatesNothingForAKnownRow(t *testing.T) {
	rs := randomRuns(rand.New(rand.NewPCG(1, 3)), 500)
	acc := newAccumulator(Options{By: []Dimension{Account, Month, GPUType}, Sections: AllSections})
	audit := trust.NewAudit(usage.Period{})
	allocations := testing.AllocsPerRun(3, func() {
		for i := range rs {
			audit.Add(&rs[i])
			acc.add(&rs[i])
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations for %d runs", allocations, len(rs))
	}
}

func TestAReportByNodeHasALimit(t *testing.T) {
	var wide runs
	for _, list := range []string{"a-[1-65000]", "b-[1-65000]", "c-[1-65000]", "d-[1-65000]"} {
		wide = append(wide, usage.Run{NodeList: list, Start: newYear, End: newYear + 1, Elapsed: 1})
	}
	_, err := Make(t.Context(), wide, Options{By: []Dimension{Node}})
	if !errors.Is(err, errTooManyNodeRows) {
		t.Errorf("got %v", err)
	}
}

func TestAReportByNodeIsExactOnlyIfNoRunHasSeveralNodes(t *testing.T) {
	for _, c := range []struct {
		nodes string
		by    Dimension
		want  trust.Level
	}{{"a-1", Node, trust.Exact}, {"a-[1-2]", Node, trust.Caution}, {"a-[1-2]", Account, trust.Exact}} {
		run := usage.Run{Account: "physics", NodeList: c.nodes, Start: newYear, End: newYear + 60, Elapsed: 60}
		run.CPUs = 5
		if got := mustMake(t, runs{run}, usage.Period{}, c.by).Trust; got.Level != c.want {
			t.Errorf("%+v: got %s: %v", c, got.Level, got.Checks)
		}
	}
}

// A head node gives a suspended run in a part for each day.
func TestARunThatComesInPartsIsCountedOnce(t *testing.T) {
	const day = 86400
	inParts := func(start int64, secondsByDay ...int64) (parts runs) {
		for i, seconds := range secondsByDay {
			from := start + int64(i)*day
			parts = append(parts, usage.Run{Start: from, End: from + day, Elapsed: seconds, Continued: i > 0})
			parts[i].CPUs = 1
		}
		return parts
	}
	january := usage.Month(time.Unix(newYear, 0), time.UTC)
	for why, c := range map[string]struct {
		from              runs
		jobs, carriedOver int64
	}{
		"within the month":               {inParts(newYear+9*day, 60, 60, 60), 1, 0},
		"from the month before":          {inParts(newYear-day, 60, 60, 60), 0, 1},
		"suspended all of the first day": {inParts(newYear-day, 60, 0, 60), 0, 1},
	} {
		r := mustMake(t, c.from, january, Month)
		for _, got := range []Figures{r.Totals, r.Rows[0].Figures} {
			if got.Jobs != c.jobs || got.CarriedOver != c.carriedOver {
				t.Errorf("%s: got %d jobs and %d carried over, want %d and %d", why, got.Jobs, got.CarriedOver, c.jobs, c.carriedOver)
			}
		}
		if got := r.Trust.Counted.Jobs; got != 1 {
			t.Errorf("%s: the verdict counts %d runs", why, got)
		}
	}
}
