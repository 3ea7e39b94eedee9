package sacct

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"pcluster-accounting/internal/records/dedup"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
)

// Here is all that a reader may assume. Each text follows the names of the files that it is about.

const saveWhole = "save the jobs again without --truncate"

// Of a whole source:
var (
	isEmpty   = trust.Assumption{Text: "it is empty"}
	noElapsed = trust.Assumption{
		Text: "it has no ElapsedRaw, so any time for which a job was suspended counts as usage", Precision: usage.Estimate,
	}
	startFromEnd = trust.Assumption{
		Text: "it has no Start, so each job is taken to have run without a break up to its End", Fix: "add the column Start",
	}
	startFromSubmit = trust.Assumption{
		Text: "it has neither Start nor End, so each job is taken to have started when it was submitted", Fix: "add the column Start",
	}
	lastValueCut     = trust.Assumption{Text: "its last line has no line end, so the last value may be cut short"}
	newlinesInText   = trust.Assumption{Text: "lines were taken for part of a name or comment that holds a newline"}
	stepsWithoutJobs = trust.Assumption{Text: "some steps do not follow their job's row, and so are left out of its efficiency"}
	namesNotUTF8     = trust.Assumption{
		Text: "a name has bytes that are not UTF-8, so it is shown escaped, and counts apart from the same name in UTF-8",
		Fix:  "save the file as UTF-8",
	}
	fromJobcomp = trust.Assumption{
		Text: "jobcomp/filetxt lacks the jobs that still run, counts the time for which a job was suspended, " +
			"and may give the GPUs and memory that a job asked for rather than those that it held",
		Precision: usage.Estimate,
	}
	fromLog = trust.Assumption{
		Text: "slurmctld.log gives no CPU count for a backfilled or interactive job, which counts as one CPU a node, " +
			"and a job counts no time unless both its start and its end are logged",
		Precision: usage.Floor,
	}
	clocksChanged = trust.Assumption{
		Text: "a job's Start and End do not fit its length, as when the clocks go back or forward, so the times seem to be in another zone",
		Fix:  "name the zone with --sacct-timezone",
	}
)

func sacctFailed(message string) trust.Assumption {
	return trust.Assumption{
		Text: fmt.Sprintf("sacct reported an error, so jobs may be missing: %.200q", message), Fix: "save the jobs again",
	}
}

// Of runs that were cut:
var (
	startWasCut = trust.Assumption{
		Text: "the first runs seem to have been cut by sacct --truncate, so they may have started earlier, " +
			"waited less, and belong to the jobs of an earlier period",
		Fix: saveWhole, Precision: usage.Estimate,
	}
	endWasCut = trust.Assumption{
		Text: "the last runs seem to have been cut by sacct --truncate, so they may have run longer",
		Fix:  saveWhole, Precision: usage.Floor,
	}
	partsDoNotMeet = trust.Assumption{
		Text: "some runs come in parts, as from sacct --truncate, that do not show exactly how they join",
		Fix:  saveWhole, Precision: usage.Estimate,
	}
)

// Of two records that may be of one run:
var ofDuplicates = map[dedup.Doubt]trust.Assumption{
	dedup.Disagree: {
		Text: "some records of one job id are taken for one run, although their times, accounts or CPUs differ",
		Fix:  "save the jobs again, in one time zone and with the columns Cluster and Submit", Precision: usage.Estimate,
	},
	dedup.Shifted: {
		Text: "some runs are also in another file, with all their times shifted as by another time zone, and count once",
		Fix:  "save every file with TZ=UTC", Precision: usage.Estimate,
	},
	dedup.LookAlike: {
		Text: "some records of one job id are taken for two runs, although they may be of one",
		Fix:  "save the jobs again, without --truncate and with the columns Cluster and Submit", Precision: usage.Estimate,
	},
	dedup.InParts: partsDoNotMeet,
}

// Of records that may be of one run, and count twice:
var (
	idsDoNotMatch = trust.Assumption{
		Text: "it names the tasks of arrays only by JobID, and another file for the same time has only JobIDRaw, so some may count twice",
		Fix:  "save every file with both columns", Precision: usage.Estimate,
	}
	shiftedTwins = trust.Assumption{
		Text: "several jobs come twice under one header, with all their times shifted as by another time zone, and count twice",
		Fix:  "save every file with TZ=UTC", Precision: usage.Estimate,
	}
)

// doubts is a set of things in one record that call for an assumption.
type doubts uint16

const (
	valueCutShort doubts = 1 << iota
	badMeasure
	sharedGPU
	slicedGPU
	noSeconds
	wrongZone
	endIsGuessed
	noRawID    // of a task or a component
	nodeFailed // and no step has followed
)

var (
	valuesCutShort = trust.Assumption{
		Text: "values that end in + seem to have been cut short by sacct, so one name may stand for several, " +
			"and lists of resources or nodes are unknown",
		Fix: "save the jobs with --parsable2",
	}
	badMeasures = trust.Assumption{Text: "some jobs have a TotalCPU or MaxRSS that cannot be true, and are left out of that efficiency"}
	sharedGPUs  = trust.Assumption{
		Check: trust.GPUCheck, Text: "some jobs held a part of a GPU as gres/shard or gres/mps, which GPU time leaves out",
	}
	slicedGPUs = trust.Assumption{
		Check: trust.GPUCheck, Text: "some jobs held MIG slices of a GPU, and GPU time counts each slice as a whole GPU, as Slurm does",
	}
	neverCameUp = trust.Assumption{
		Check: trust.BootsCheck,
		Text:  "some runs count as usage although their nodes may never have come up, as those failed before any step began",
		Fix:   "read the database or the closed months, which leave such runs out",
	}
	endFromStart = trust.Assumption{
		Text: "it has no End, so the jobs near the start or end of a period, month or day are taken to have run without a break",
		Fix:  "add the column End", Precision: usage.Estimate,
	}
	minutesOnly = trust.Assumption{
		Text: "its times have no seconds, so up to a minute of a job may lie in the wrong period, month or day",
		Fix:  "use the file as sacct wrote it", Precision: usage.Estimate,
	}
)

// longestBoot is in seconds. ParallelCluster gives up on a node after 35 minutes.
const longestBoot = 3600

// doubtsOfState is for a run that has no steps.
func doubtsOfState(state string) doubts {
	if state == "NODE_FAIL" || state == "BOOT_FAIL" {
		return nodeFailed
	}
	return 0
}

// migProfile finds the size of a slice in a GPU's type, as in 1g.10gb or nvidia_a100_3g.40gb, or the word MIG.
var migProfile = regexp.MustCompile(`\dg[._-]?\d+gb|(^|[^a-z])mig([^a-z]|$)`)

// doubtsOfTRES takes the name of one resource that a job held, in lower case.
func doubtsOfTRES(name string) doubts {
	switch kind, gpuType, _ := strings.Cut(name, ":"); {
	case kind == "gres/shard", kind == "gres/mps":
		return sharedGPU
	case kind == "gres/gpu" && migProfile.MatchString(gpuType):
		return slicedGPU
	default:
		return 0
	}
}

func (s *source) assume(a trust.Assumption) { s.Assumptions.Add(a, s.Name) }

// assumeOfTimes is for an assumption that can move usage in time, which changes no sum over all records.
func (s *source) assumeOfTimes(a trust.Assumption) {
	if o := s.reader.options; o.Interval != usage.WholePeriod || !o.Period.Start.IsZero() || !o.Period.End.IsZero() {
		a.Precision = usage.Estimate
	}
	s.assume(a)
}

// assumeOf makes the assumptions that a record calls for, where they bear on the period.
func (s *source) assumeOf(run *usage.Run, found doubts) {
	options, span := s.reader.options, s.reader.span
	if found&wrongZone != 0 {
		s.assumeOfTimes(clocksChanged)
	}
	if found&noSeconds != 0 && s.reachesAnEdge(run, time.Minute) {
		s.assume(minutesOnly)
	}
	if found&endIsGuessed != 0 && s.reachesAnEdge(run, 24*time.Hour) {
		s.assume(endFromStart)
	}
	if run.Seconds(span) == 0 {
		return
	}
	if found&valueCutShort != 0 && options.Saved {
		s.assume(valuesCutShort)
	}
	if found&badMeasure != 0 && options.Measures {
		s.assume(badMeasures)
	}
	if found&sharedGPU != 0 {
		s.assume(sharedGPUs)
	}
	if found&slicedGPU != 0 {
		s.assume(slicedGPUs)
	}
	if found&nodeFailed != 0 && options.Saved && run.Elapsed <= longestBoot {
		s.failedWithoutSteps = true
	}
	if found&noRawID != 0 {
		s.tasksWithoutRawID = widen(s.tasksWithoutRawID, run.Start, run.Until())
	}
}

// reachesAnEdge reports whether a run would cross an edge at which usage is divided, had it ended somewhat later.
func (s *source) reachesAnEdge(run *usage.Run, later time.Duration) bool {
	edges := usage.Edges{Period: s.reader.options.Period, Interval: s.reader.options.Interval}
	return run.Started() && edges.Divide(usage.Span{From: run.Start, To: run.Until() + int64(later.Seconds())})
}

// assumeOfAll makes the assumptions that can be made only when every source has been read.
func (r *Reader) assumeOfAll() {
	for _, s := range r.sources {
		if s.hasSteps && s.failedWithoutSteps {
			s.assume(neverCameUp)
		}
		mayHoldItsTasks := func(other *source) bool { return other.hasOnlyRawIDs && other.extent.Overlaps(s.tasksWithoutRawID) }
		if s.tasksWithoutRawID != (usage.Span{}) && slices.ContainsFunc(r.sources, mayHoldItsTasks) {
			s.assume(idsDoNotMatch)
		}
	}
	if r.options.Saved && r.counted.HasShiftedTwins() {
		r.sources[0].Assumptions.Add(shiftedTwins, "")
	}
}
