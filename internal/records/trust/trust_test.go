package trust

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/check"
)

var september = usage.Month(on(1), time.UTC)

func on(day int) time.Time { return time.Date(2025, 9, day, 0, 0, 0, 0, time.UTC) }

func job(day int, gpus int64) usage.Run {
	start := on(day).Unix()
	return usage.Run{Account: "physics", Start: start, End: start + 3600, Elapsed: 3600, Resources: usage.Resources{CPUs: 1, GPUs: gpus}}
}

func judge(e Evidence, runs ...usage.Run) Verdict {
	audit := NewAudit(september)
	for i := range runs {
		audit.Add(&runs[i])
	}
	return audit.Verdict(e)
}

func TestGPUsAreUnknownUntilTheyAreTracked(t *testing.T) {
	for why, c := range map[string]struct {
		reported *GPUTracking
		runs     []usage.Run
		tracked  bool
		status   check.Status
		words    string
	}{
		"a file without any": {
			nil, []usage.Run{job(1, 0)}, false, check.Skipped, "no record shows a GPU",
		},
		"a file with one before": {
			nil, []usage.Run{job(-9, 1), job(1, 0)}, true, check.OK, "since 22 Aug",
		},
		"a file with one after": {
			nil, []usage.Run{job(1, 0), job(40, 1)}, false, check.Warn, "after this period",
		},
		"a file with one late": {
			nil, []usage.Run{job(1, 0), job(20, 1)}, true, check.Warn, "first recorded on 20 Sep",
		},
		"tracked and unused": {
			&GPUTracking{Tracked: true}, []usage.Run{job(1, 0)}, true, check.OK, "throughout",
		},
		"tracked from the 2nd": {
			&GPUTracking{Tracked: true, Since: on(2)}, []usage.Run{job(1, 0)}, true, check.Warn, "first recorded on 2 Sep",
		},
		"not tracked": {
			&GPUTracking{}, []usage.Run{job(1, 0)}, false, check.Warn, "not tracked",
		},
		"tracked once, but no more": {
			&GPUTracking{}, []usage.Run{job(1, 1)}, true, check.Warn, "no longer",
		},
	} {
		v := judge(Evidence{GPUTracking: c.reported}, c.runs...)
		got := v.Checks[slices.IndexFunc(v.Checks, func(r check.Result) bool { return r.ID == "gpu-tracking" })]
		if v.TracksGPUs(september.End) != c.tracked || got.Status != c.status || !strings.Contains(got.Message, c.words) {
			t.Errorf("%s: got %+v and %+v", why, v.GPUTracking, got)
		}
	}
}

func TestLevel(t *testing.T) {
	stub, guessed := job(1, 0), job(1, 0)
	stub.Stub, guessed.Precision = true, usage.Estimate
	for want, v := range map[Level]Verdict{
		"exact":    judge(Evidence{}, job(1, 0), job(15, 0), job(30, 0)),
		"caution":  judge(Evidence{}, stub, job(15, 0), job(30, 0)),
		"floor":    judge(Evidence{RejectedRows: 1}, stub),
		"estimate": judge(Evidence{RejectedRows: 1}, guessed),
	} {
		if v.Level != want {
			t.Errorf("got %s, want %s", v.Level, want)
		}
	}
}

func TestRecordsThatCoverOnlyPartOfThePeriodAreDoubted(t *testing.T) {
	for _, day := range []int{1, 30} {
		if v := judge(Evidence{}, job(day, 0)); v.Present().Sound {
			t.Errorf("with one job on day %d: %+v", day, v.Checks)
		}
	}
}

func TestAFileMissingFromTheMiddleIsNoticed(t *testing.T) {
	if v := judge(Evidence{}, job(1, 0), job(15, 0), job(30, 0)); !v.Present().Sound {
		t.Errorf("with a fortnight between jobs: %+v", v.Checks)
	}
	v := judge(Evidence{}, job(1, 0), job(30, 0))
	if v.Present().Sound || !strings.Contains(fmt.Sprint(v.Checks), "1 Sep 2025 to 30 Sep 2025 01:00: no job") {
		t.Errorf("with four weeks between jobs: %+v", v.Checks)
	}
}

func TestEvidenceMergesAfterATripThroughJSON(t *testing.T) {
	throughJSON := func(e Evidence) Evidence {
		text, err := json.Marshal(judge(e, job(1, 0), job(15, 0), job(30, 0)))
		if err != nil {
			t.Fatal(err)
		}
		var v Verdict
		if err := json.Unmarshal(text, &v); err != nil {
			t.Fatal(err)
		}
		return v.Evidence
	}
	a := throughJSON(Evidence{
		Sources: []string{"db"}, Runaways: &usage.Amount{Jobs: 1}, GPUTracking: &GPUTracking{}, Purge: &Purge{},
		Sreport: &Comparison{Start: on(1), End: on(2), Ours: Seconds{CPU: 1}},
	})
	b := throughJSON(Evidence{
		Sources: []string{"db"}, Runaways: &usage.Amount{Jobs: 2}, GPUTracking: &GPUTracking{Tracked: true, Since: on(3)},
		RejectedRows: 4, Sreport: &Comparison{Start: on(2), End: on(4), Ours: Seconds{CPU: 1}, Differing: 1},
	})
	want := Evidence{
		Sources: []string{"db"}, Precision: usage.Floor, Runaways: &usage.Amount{Jobs: 3}, GPUTracking: b.GPUTracking,
		RejectedRows: 4, Sreport: &Comparison{Start: on(1), End: on(4), Ours: Seconds{CPU: 2}, Differing: 1},
	}
	if diff := cmp.Diff(want, Merge(a, b)); diff != "" || a.Runaways.Jobs != 1 {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// A head node splits a suspended run at the edges of months, and a closed month keeps those parts.
func TestALaterPartOfARunIsAuditedToo(t *testing.T) {
	part := func(from, to int, continued bool) usage.Run {
		r := job(from, 0)
		r.End, r.Continued = on(to).Unix(), continued
		return r
	}
	running := job(3, 0)
	running.End, running.Continued = 0, true
	for why, c := range map[string]struct {
		parts             []usage.Run
		prorated, running int64
	}{
		"each lies within a day":  {[]usage.Run{part(2, 3, false), part(3, 4, true)}, 0, 0},
		"the later has two days":  {[]usage.Run{part(2, 3, false), part(3, 5, true)}, 1, 0},
		"both have two days":      {[]usage.Run{part(1, 3, false), part(3, 5, true)}, 1, 0},
		"the later has not ended": {[]usage.Run{part(2, 3, false), running}, 0, 1},
	} {
		audit := NewAudit(september)
		audit.Interval = usage.Daily
		for i := range c.parts {
			audit.Add(&c.parts[i])
		}
		v := audit.Verdict(Evidence{})
		warns := slices.ContainsFunc(v.Checks, func(r check.Result) bool { return r.ID == "suspended" })
		if v.Prorated.Jobs != c.prorated || v.Running.Jobs != c.running || warns != (c.prorated > 0) {
			t.Errorf("%s: got %d prorated and %d running: %v", why, v.Prorated.Jobs, v.Running.Jobs, v.Checks)
		}
	}
}
