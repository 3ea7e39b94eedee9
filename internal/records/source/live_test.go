package source

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/fakeslurm"
)

const (
	hour    = 3600
	release = "24.11"

	// The command lines that Live causes.
	runsQuery      = "sacct * --format=JobID,JobIDRaw,*"
	stubsQuery     = "sacct * --format=JobID,JobIDRaw,* --name=allocation*"
	openRunsQuery  = "sacct * --format=JobIDRaw,Submit,Start,End,AllocTRES"
	truncatedQuery = "sacct * --truncate *"
	eventsQuery    = "sacctmgr * show event *"
	accountsReport = "sreport * AccountUtilizationByUser *"

	header = "JobID|JobIDRaw|Cluster|User|UID|Account|Partition|QOS|State|Submit|Eligible|Start|End|" +
		"ElapsedRaw|AllocCPUS|AllocTRES|NodeList|TotalCPU|MaxRSS|NTasks\n"
)

var march = usage.Month(time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC), time.UTC)

// job is a line of sacct for a job of the account physics, with 2 CPUs and 1 GPU. It was submitted when it started.
func job(id int, state, start, end string, elapsed int) string {
	return fmt.Sprintf("%[1]d|%[1]d|lab|alice|1001|physics|gpu|normal|%[2]s|%[3]s|%[3]s|%[3]s|%[4]s|%[5]d|"+
		"2|cpu=2,gres/gpu=1,mem=1G,node=1|gpu-dy-g5-1|00:00:00||\n", id, state, start, end, elapsed)
}

var oneHourJob = job(1, "COMPLETED", "2025-03-02T10:00:00", "2025-03-02T11:00:00", hour)

// newCluster fakes a cluster whose database holds some jobs, and whose sreport shows what oneHourJob used.
func newCluster(t *testing.T, jobs ...string) *fakeslurm.Slurm {
	t.Helper()
	fake := fakeslurm.NewRecorded(t, release)
	fake.Answer(eventsQuery, "")
	fake.Answer(runsQuery, header+strings.Join(jobs, ""))
	fake.Answer(stubsQuery, header)
	answerSreport(fake, 2*hour, hour)
	return fake
}

func answerSreport(fake *fakeslurm.Slurm, cpuSeconds, gpuSeconds int) {
	const lines = "cpu|%[1]d||physics\ncpu|%[1]d|alice|physics\ngres/gpu|%[2]d||physics\ngres/gpu|%[2]d|alice|physics\n"
	fake.Answer(accountsReport, fmt.Sprintf(lines, cpuSeconds, gpuSeconds))
}

// sum returns what the runs of a period used in it, and the verdict.
func sum(t *testing.T, from Reader, period usage.Period) (usage.Amount, trust.Verdict) {
	t.Helper()
	var total usage.Amount
	verdict, err := Read(t.Context(), from, Request{Period: period}, func(run *usage.Run) { total.Add(run.Cut(period.Span())) })
	if err != nil {
		t.Fatal(err)
	}
	return total, verdict
}

// expectCheck fails unless a check of the verdict says some words.
func expectCheck(t *testing.T, verdict trust.Verdict, id, words string) {
	t.Helper()
	for _, result := range verdict.Checks {
		if result.ID == id && strings.Contains(result.Message, words) {
			return
		}
	}
	t.Errorf("the check %s does not say %q: %+v", id, words, verdict.Checks)
}

func TestADatabaseThatAgreesWithSreportIsExact(t *testing.T) {
	newCluster(t, oneHourJob)
	total, verdict := sum(t, Live{}, march)
	expect.Equal(t, "the total", total, usage.Amount{Jobs: 1, CPUSeconds: 2 * hour, GPUSeconds: hour})
	expect.Equal(t, "the level", verdict.Level, trust.Exact)
	expectCheck(t, verdict, "records", "1 run from the database of lab")
	expectCheck(t, verdict, "sreport", "every account agrees")
}

func TestADifferenceFromSreportIsAWarning(t *testing.T) {
	answerSreport(newCluster(t, oneHourJob), 2*hour-5, hour)
	_, verdict := sum(t, Live{}, march)
	expect.Equal(t, "the level", verdict.Level, trust.Caution)
	expectCheck(t, verdict, "sreport", "+5 CPU and +0 GPU seconds")
}

func TestAFailingSreportOnlySkipsTheComparison(t *testing.T) {
	newCluster(t, oneHourJob).Fail(accountsReport, 1, "sreport: error: no connection")
	total, verdict := sum(t, Live{}, march)
	expect.Equal(t, "the jobs", total.Jobs, 1)
	expectCheck(t, verdict, "sreport", "no connection")
}

func TestARunInTwoMonthlyQueriesCountsOnce(t *testing.T) {
	fake := newCluster(t, job(1, "COMPLETED", "2025-03-31T23:30:00", "2025-04-01T00:30:00", hour))
	total, _ := sum(t, Live{}, usage.Period{Start: march.Start, End: march.End.AddDate(0, 1, 0)})
	expect.Equal(t, "the total", total, usage.Amount{Jobs: 1, CPUSeconds: 2 * hour, GPUSeconds: hour})
	asksForApril := func(call string) bool {
		return strings.Contains(call, "--starttime=2025-03-31T23:59:59 --endtime=2025-05-01T00:00:00")
	}
	if !slices.ContainsFunc(fake.Calls(), asksForApril) {
		t.Errorf("April had no query of its own: %q", fake.Calls())
	}
}

func TestAStubIsCountedAlthoughSreportMissesIt(t *testing.T) {
	const stub = "2|2|lab|root|0|||normal|COMPLETED|2025-03-03T10:00:00|Unknown|2025-03-03T10:00:00|2025-03-03T11:00:00|" +
		"3600|4|cpu=4,node=1|cpu-dy-c5-1|00:00:00||\n"
	newCluster(t, oneHourJob).Answer(stubsQuery, header+stub)
	total, verdict := sum(t, Live{}, march)
	expect.Equal(t, "the CPU time", total.CPUSeconds, 6*hour)
	expect.Equal(t, "the stubs", verdict.Stubs, usage.Amount{Jobs: 1, CPUSeconds: 4 * hour})
	expectCheck(t, verdict, "sreport", "plus 4.0 CPU hours of stubs")
}

// newClusterWithOpenJob adds to oneHourJob a job that started in March's last hour, and has no end.
func newClusterWithOpenJob(t *testing.T) *fakeslurm.Slurm {
	t.Helper()
	const start = "2025-03-31T23:00:00"
	elapsed := int(time.Since(march.End).Seconds()) + hour + 60 // the extra minute lets the test be slow
	fake := newCluster(t, oneHourJob, job(2, "RUNNING", start, "Unknown", elapsed))
	fake.Answer(openRunsQuery, "2|"+start+"|"+start+"|Unknown|cpu=2,gres/gpu=1\n")
	answerSreport(fake, 4*hour, 2*hour)
	return fake
}

func TestARunawayIsLeftOut(t *testing.T) {
	newClusterWithOpenJob(t).Answer("squeue *", "")
	total, verdict := sum(t, Live{}, march)
	oneHour := usage.Amount{Jobs: 1, CPUSeconds: 2 * hour, GPUSeconds: hour}
	expect.Equal(t, "the total", total, oneHour)
	expect.Equal(t, "the runaways", verdict.Runaways, &oneHour)
	expectCheck(t, verdict, "sreport", "less 2.0 CPU and 1.0 GPU hours of runaways, is exactly")
}

func TestAJobThatTheControllerKnowsIsNoRunaway(t *testing.T) {
	newClusterWithOpenJob(t).Answer("squeue *", "2|2025-03-31T23:00:00\n")
	total, verdict := sum(t, Live{}, march)
	expect.Equal(t, "the total", total, usage.Amount{Jobs: 2, CPUSeconds: 4 * hour, GPUSeconds: 2 * hour})
	expect.Equal(t, "the level", verdict.Level, trust.Exact)
}

func TestWithoutTheControllerRunawaysAreUnknown(t *testing.T) {
	newClusterWithOpenJob(t).Fail("scontrol show config", 1, "Unable to contact slurm controller")
	total, verdict := sum(t, Live{}, march)
	expect.Equal(t, "the jobs", total.Jobs, 2)
	expect.Equal(t, "the runaways", verdict.Runaways, nil)
	expect.Equal(t, "the level", verdict.Level, trust.Caution)
	expectCheck(t, verdict, "records", "the controller did not answer")
}

func TestASuspendedRunIsSplitWhereSlurmSays(t *testing.T) {
	// It ran for March's last two hours, and for one of April's first six. Prorating would give March 45 minutes.
	fake := newCluster(t, job(1, "COMPLETED", "2025-03-31T22:00:00", "2025-04-01T06:00:00", 3*hour))
	fake.Answer(truncatedQuery, "1|2025-03-31T22:00:00|7200\n")
	answerSreport(fake, 4*hour, 2*hour)
	total, verdict := sum(t, Live{}, march)
	expect.Equal(t, "March", total, usage.Amount{Jobs: 1, CPUSeconds: 4 * hour, GPUSeconds: 2 * hour})
	expect.Equal(t, "the level", verdict.Level, trust.Exact)
	total, _ = sum(t, Live{}, usage.Month(march.End, time.UTC))
	expect.Equal(t, "April", total, usage.Amount{Jobs: 0, CPUSeconds: 2 * hour, GPUSeconds: hour})
}

func TestASuspendedRunIsSplitAtMidnightForDailyFigures(t *testing.T) {
	// It ran for the last two hours of 2 March, and for one of the next day's first six.
	fake := newCluster(t, job(1, "COMPLETED", "2025-03-02T22:00:00", "2025-03-03T06:00:00", 3*hour))
	fake.Answer(truncatedQuery, "1|2025-03-02T22:00:00|7200\n")
	answerSreport(fake, 6*hour, 8*hour) // it charges for the GPU of a suspended job
	day := usage.Day(march.Start.AddDate(0, 0, 1), time.UTC).Span()
	var seconds int64
	request := Request{Period: march, Interval: usage.Daily}
	verdict, err := Read(t.Context(), Live{}, request, func(run *usage.Run) { seconds += run.Seconds(day) })
	if err != nil {
		t.Fatal(err)
	}
	expect.Equal(t, "the seconds of 2 March", seconds, 2*hour)
	expect.Equal(t, "the level", verdict.Level, trust.Exact)
}

func TestAPeriodThatMayBePurgedIsAFloor(t *testing.T) {
	config := fakeslurm.Recorded(t, release, "sacctmgr-show-config.txt")
	newCluster(t, oneHourJob).Answer("sacctmgr show config", strings.ReplaceAll(config, "= NONE", "= 1 months"))
	_, verdict := sum(t, Live{}, march)
	expect.Equal(t, "the level", verdict.Level, trust.Floor)
	expectCheck(t, verdict, "purge", "may have been purged")
}

func TestGPUsAreTrackedFromTheFirstEventThatHasThem(t *testing.T) {
	newCluster(t, oneHourJob).Answer(eventsQuery, "2025-01-01T00:00:00|cpu=8\n2025-02-01T00:00:00|cpu=8,gres/gpu=4\n")
	_, verdict := sum(t, Live{}, march)
	expect.Equal(t, "GPU tracking", verdict.GPUTracking, &trust.GPUTracking{Tracked: true, Since: march.Start.AddDate(0, -1, 0)})
}

func TestAFailedQueryGivesNoFigures(t *testing.T) {
	for _, query := range []string{"sacctmgr show config", runsQuery, stubsQuery} {
		newCluster(t, oneHourJob).Fail(query, 1, "the database is down")
		_, err := Read(t.Context(), Live{}, Request{Period: march}, func(*usage.Run) {})
		if err == nil || !strings.Contains(err.Error(), "the database is down") {
			t.Errorf("when %s fails, the error is %v", query, err)
		}
	}
}

func TestUtilizationComesFromSreport(t *testing.T) {
	fakeslurm.New(t).Answer("sreport * Utilization start=2025-03-01T00:00:00 end=2025-04-01T00:00:00 *", "cpu|60|5|10|100\n")
	var reader UtilizationReader = Live{}
	got, err := reader.Utilization(t.Context(), march)
	if err != nil {
		t.Fatal(err)
	}
	expect.Equal(t, "utilization", got, []slurm.Utilization{{Resource: "cpu", Allocated: 60, Idle: 25, Down: 5, PlannedDown: 10, Total: 100}})
}

func TestTheDatabaseIsNeverAskedForAllTime(t *testing.T) {
	period, err := Live{}.Extent(usage.Period{End: march.End})
	if err != nil || period.Span() != march.Span() {
		t.Errorf("up to March's end gives %v, %v", period, err)
	}
	period, err = Live{}.Extent(usage.Period{})
	if err != nil || len(period.Months()) != 1 || time.Until(period.End).Abs() > time.Minute {
		t.Errorf("no period gives %v, %v", period, err)
	}
	_, err = Live{}.Extent(usage.Period{Start: time.Now().AddDate(1, 0, 0)})
	if err == nil || !strings.Contains(err.Error(), "still to come") {
		t.Errorf("next year gives the error %v", err)
	}
}
