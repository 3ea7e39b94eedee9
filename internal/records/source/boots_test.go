package source

import (
	"fmt"
	"strings"
	"testing"

	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/fakeslurm"
)

const (
	nodeEventsQuery = "sacctmgr * show event event=Node *"
	stepsQuery      = "sacct * --format=JobIDRaw,Submit,SubmitLine *"

	// Events of the node of every job. It is woken five seconds after 10:00 on 2 March.
	poweredDown = "2025-03-01T00:00:00|2025-03-02T10:00:05|gpu-dy-g5-1|4226|Powered down\n"
	noCapacity  = "2025-03-02T10:05:00|2025-03-02T10:06:00|gpu-dy-g5-1|16513|(Code:InsufficientInstanceCapacity)Failure\nof two lines\n"
	timedOut    = "2025-03-02T10:05:00|Unknown|gpu-dy-g5-1|4225|ResumeTimeout reached\n"
)

// newDynamicCluster fakes a cluster whose nodes power up for jobs.
func newDynamicCluster(t *testing.T, events string, jobs ...string) *fakeslurm.Slurm {
	t.Helper()
	fake := newCluster(t, jobs...)
	fake.Answer("scontrol show config", "ResumeProgram = /resume\nResumeTimeout = 2100 sec\n"+
		fakeslurm.Recorded(t, release, "scontrol-show-config.txt"))
	fake.Answer(nodeEventsQuery, events)
	return fake
}

func purge(t *testing.T, fake *fakeslurm.Slurm, key string) {
	config := fakeslurm.Recorded(t, release, "sacctmgr-show-config.txt")
	fake.Answer("sacctmgr show config", strings.Replace(config, "SlurmDBD configuration:", "SlurmDBD configuration:\n"+key+" = 1 months", 1))
}

func TestRunsWhoseNodesNeverCameUpAreShownApart(t *testing.T) {
	later := job(2, "COMPLETED", "2025-03-03T10:00:00", "2025-03-03T11:00:00", hour)
	for _, c := range []struct {
		name, state, start, events, command string
		hasStep, stepsArePurged, ran        bool
	}{
		{name: "cancelled while booting", state: "CANCELLED by 1001", start: "10:00:00", command: "sbatch"},
		{name: "the same with its steps purged", state: "CANCELLED", start: "10:00:00", command: "sbatch", stepsArePurged: true},
		{name: "salloc given up", state: "CANCELLED", start: "10:00:00", command: "salloc"},
		{name: "joined a node that was booting", state: "CANCELLED", start: "10:02:00", command: "/opt/slurm/bin/srun"},
		{name: "joined one with no capacity", state: "NODE_FAIL", start: "10:02:00", events: noCapacity, command: "salloc"},
		{name: "joined one that timed out", state: "REQUEUED", start: "10:02:00", events: timedOut, command: "salloc"},

		{name: "cancelled later", state: "CANCELLED", start: "10:02:00", command: "sbatch", hasStep: true, ran: true},
		{name: "ran on its first node", state: "NODE_FAIL", start: "10:02:00", events: timedOut, command: "sbatch", hasStep: true, ran: true},
		{name: "its steps are purged", state: "CANCELLED", start: "10:02:00", command: "sbatch", stepsArePurged: true, ran: true},
		{name: "salloc without a step", state: "CANCELLED", start: "10:02:00", command: "salloc", ran: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			start, seconds := "2025-03-02T"+c.start, map[string]int{"10:00:00": 300, "10:02:00": 180}[c.start]
			fake := newDynamicCluster(t, poweredDown+c.events, later, job(1, c.state, start, "2025-03-02T10:05:00", seconds))
			steps := fmt.Sprintf("1|%s|%s job.sh\n", start, c.command)
			if c.hasStep {
				steps += "1.batch|" + start + "|\n"
			}
			fake.Answer(stepsQuery, steps)
			if c.stepsArePurged {
				purge(t, fake, "PurgeStepAfter")
			}
			answerSreport(fake, 2*(hour+seconds), hour+seconds)
			total, verdict := sum(t, Live{}, march)
			counted, apart := usage.Amount{}, usage.Amount{Jobs: 1, CPUSeconds: int64(2 * seconds), GPUSeconds: int64(seconds)}
			if c.ran {
				counted, apart = apart, counted
			}
			counted.Add(usage.Amount{Jobs: 1, CPUSeconds: 2 * hour, GPUSeconds: hour})
			expect.Equal(t, "the total", total, counted)
			expect.Equal(t, "never came up", verdict.NeverCameUp, apart)
			expect.Equal(t, "the level", verdict.Level, trust.Exact)
		})
	}
}

func TestWithoutTheEventsARunThatWasCutShortIsAWarning(t *testing.T) {
	cancelled := job(1, "CANCELLED", "2025-03-02T10:00:00", "2025-03-02T10:05:00", 300)
	newDynamicCluster(t, "", cancelled).Fail(nodeEventsQuery, 1, "no connection")
	_, verdict := sum(t, Live{}, march)
	expectCheck(t, verdict, "boots", "count as usage: sacctmgr failed: no connection")

	purge(t, newDynamicCluster(t, "", cancelled), "PurgeEventAfter")
	_, verdict = sum(t, Live{}, march)
	expectCheck(t, verdict, "boots", "events are purged")
}

func TestABootAcrossTheHourExplainsOnlyItsOwnTime(t *testing.T) {
	// It was submitted at 10:59:30, and ran for ten seconds once its node was up.
	late := strings.Replace(job(1, "COMPLETED", "2025-03-02T11:00:52", "2025-03-02T11:01:02", 10), "11:00:52", "10:59:30", 2)
	wokenForIt := strings.Replace(poweredDown, "10:00:05", "10:59:31", 1)
	for _, c := range []struct {
		events  string
		sreport int // seconds
		want    trust.Level
	}{
		{wokenForIt, 40, trust.Exact},
		{wokenForIt, 10, trust.Exact}, // the hour has been summed again
		{wokenForIt, 41, trust.Caution},
		{wokenForIt, 9, trust.Caution},
		{poweredDown, 40, trust.Caution}, // the node had long been up
	} {
		answerSreport(newDynamicCluster(t, c.events, late), 2*c.sreport, c.sreport)
		total, verdict := sum(t, Live{}, march)
		expect.Equal(t, "the CPU time", total.CPUSeconds, 20)
		expect.Equal(t, fmt.Sprint("the level at ", c.sreport), verdict.Level, c.want)
	}
}

func TestAJobThatStillWaitsForItsNodesIsNoUsage(t *testing.T) {
	fake := newClusterWithOpenJob(t)
	fake.Answer("scontrol show config", "ResumeProgram = /resume\n"+fakeslurm.Recorded(t, release, "scontrol-show-config.txt"))
	fake.Answer("squeue * --states=CONFIGURING *", "2|2025-03-31T23:00:00\n")
	total, verdict := sum(t, Live{}, march)
	expect.Equal(t, "the total", total, usage.Amount{Jobs: 1, CPUSeconds: 2 * hour, GPUSeconds: hour})
	expectCheck(t, verdict, "sreport", "less 2.0 CPU and 1.0 GPU hours of boot time, is exactly")
}
