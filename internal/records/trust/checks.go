package trust

import (
	"fmt"
	"strings"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/internal/ui/present"
)

// The checks to which assumptions are added.
const (
	recordsCheck = "records"
	BootsCheck   = "boots"
	GPUCheck     = "gpu-tracking"
	purgeCheck   = "purge"
)

// checkRecords says what was read, and repeats the source's caveats.
func (a *Audit) checkRecords(e Evidence) []check.Result {
	sources := shortList(e.Sources)
	var read check.Result
	switch {
	case a.shares.Counted.Jobs > 0:
		read = check.Resultf(check.OK, "%s from %s", present.Plural(a.shares.Counted.Jobs, "run"), sources)
	case a.first == 0:
		read = check.Resultf(check.Warn, "no job ran in the period, according to %s", sources)
	default:
		read = check.Resultf(check.Warn, "no job ran in the period; those in %s ran from %s to %s",
			sources, a.date(a.time(a.first)), a.date(a.time(a.last)))
	}
	if e.Zone != "" {
		read.Message += "; times without a zone were read as " + e.Zone
	}
	results := []check.Result{read}
	for _, caveat := range e.Caveats {
		results = append(results, check.Resultf(check.Warn, "%s", caveat))
	}
	return results
}

// assumeOfMixedRecords is for files with different columns. A figure that no record has is unknown, but one that only
// some have would look whole.
func (a *Audit) assumeOfMixedRecords(e *Evidence) {
	mixed := a.lacks & a.has & (usage.FieldAccount | usage.FieldState | usage.FieldSubmit)
	if mixed != 0 {
		e.Assume(Assumption{
			Text: fmt.Sprintf("some records have no %s, so the figures that need it leave them out",
				strings.Join(mixed.Columns(), " and no ")),
			Fix: "save every file with the same columns",
		}, "")
	}
}

func checkRejectedRows(e Evidence) check.Result {
	if e.RejectedRows == 0 {
		return check.Resultf(check.OK, "every row was read")
	}
	const mostShown = 10
	shown := e.Rejections[:min(len(e.Rejections), mostShown)]
	list := strings.Join(shown, "\n")
	if more := e.RejectedRows - len(shown); more > 0 {
		list += fmt.Sprintf("\nand %d more", more)
	}
	return check.Resultf(check.Warn, "%s could not be read, and went uncounted:\n%s", present.Plural(e.RejectedRows, "row"), list).
		WithFix("correct those lines, or save the file again")
}

// checkRunaways takes the runaways that were left out, which are nil if the source could not look for any.
func (a *Audit) checkRunaways(runaways *usage.Amount) check.Result {
	counted, running := a.shares.Counted, a.shares.Running
	switch {
	case runaways != nil && runaways.Jobs > 0:
		return check.Resultf(check.Warn,
			"left out %s that the controller has forgotten and the database still has running, with %s; "+
				"that corrects the total from %s to %s CPU hours",
			present.Plural(runaways.Jobs, "job"), secondsOf(*runaways),
			present.Hours(counted.CPUSeconds+runaways.CPUSeconds).Text, present.Hours(counted.CPUSeconds).Text).
			WithFix("take a snapshot of the database, then run: sacctmgr show runawayjobs")
	case running.Jobs == 0:
		return check.Resultf(check.OK, "none: every job had ended")
	case runaways != nil:
		return check.Resultf(check.OK, "none; %s still running, counted up to the time of reading",
			present.Plural(running.Jobs, "job"))
	default:
		return check.Resultf(check.Warn,
			"no end is recorded for %s, of which the oldest started on %s. Each is counted up to when it was last seen, "+
				"which is too much if it had in fact ended",
			a.describe(running), a.date(a.time(a.oldestOpen))).
			WithFix("run pcacct doctor on the head node, which can tell whether they still run")
	}
}

func (a *Audit) checkStubs() check.Result {
	switch {
	case a.shares.Stubs.Jobs > 0:
		return check.Resultf(check.Warn,
			"the database missed the submission of %s; they are counted, but their records have no partition and may lack resources",
			a.describe(a.shares.Stubs))
	case a.lacks.Has(usage.FieldStub):
		return check.Resultf(check.Skipped,
			"jobs whose submission the database missed cannot be found without the columns UID and Partition")
	default:
		return check.Resultf(check.OK, "none")
	}
}

func (a *Audit) checkUnattributed() check.Result {
	switch {
	case a.shares.Unattributed.Jobs > 0:
		return check.Resultf(check.Warn, "no account is recorded for %s", a.describe(a.shares.Unattributed)).
			WithFix("give each user an account; jobs that have already run stay as they are")
	case a.lacks.Has(usage.FieldAccount):
		return check.Resultf(check.Skipped, "these records do not say whose usage it is, as they lack the column Account")
	default:
		return check.Resultf(check.OK, "none")
	}
}

// checkSuspended has a result only if some run had to be prorated.
func (a *Audit) checkSuspended() []check.Result {
	if a.shares.Prorated.Jobs == 0 {
		return nil
	}
	what := [...]string{
		usage.WholePeriod: "the period", usage.Monthly: "a month, or the period,", usage.Daily: "a day, or the period,",
	}[a.Interval]
	result := check.Resultf(check.Warn,
		"%s starts or ends during %s that had been suspended. The records do not say when, "+
			"so the suspended time was spread evenly over each job",
		what, a.describe(a.shares.Prorated))
	return []check.Result{result.WithFix("run the report on the head node, which knows when jobs were suspended")}
}

// checkGPUTracking takes stopped to mean that GPUs were tracked once, and no longer are.
func (a *Audit) checkGPUTracking(tracking GPUTracking, stopped bool) check.Result {
	const fix = "add gres/gpu to AccountingStorageTRES, as pcacct render does; it applies only to later jobs"
	withoutTRES := a.shares.WithoutTRES
	since := a.date(tracking.Since)
	// By how long the tracking began after the period's first job.
	delay := tracking.Since.Sub(a.time(max(a.first, a.span.From)))
	switch {
	case withoutTRES.Jobs > 0 && withoutTRES == a.shares.Counted:
		return check.Resultf(check.Skipped, "GPUs are not tracked in these records, which lack the column AllocTRES")
	case withoutTRES.Jobs > 0:
		return check.Resultf(check.Warn, "GPU and memory time leave out %s, whose records lack the column AllocTRES",
			a.describe(withoutTRES))
	case !tracking.Tracked && tracking.Inferred:
		return check.Resultf(check.Skipped, "no record shows a GPU: either none was used, or GPUs were not tracked")
	case !tracking.Tracked:
		return check.Resultf(check.Warn, "GPUs are not tracked").WithFix(fix)
	case stopped:
		return check.Resultf(check.Warn, "GPUs were tracked on %s but no longer are, so the true GPU time may be higher", since).
			WithFix(fix)
	case !tracking.beganBefore(a.period.End):
		return check.Resultf(check.Warn, "GPUs are first recorded on %s, after this period", since)
	case tracking.Since.IsZero():
		return check.Resultf(check.OK, "GPUs were tracked throughout")
	case delay <= 0 || a.first == 0 || (tracking.Inferred && delay.Seconds() < plausibleSilence):
		return check.Resultf(check.OK, "GPUs are recorded since %s", since)
	default:
		return check.Resultf(check.Warn, "GPUs are first recorded on %s; GPU time leaves out any that were used before", since)
	}
}

func secondsOf(a usage.Amount) Seconds { return Seconds{CPU: a.CPUSeconds, GPU: a.GPUSeconds} }

// describe puts a part of the counted usage into words.
func (a *Audit) describe(part usage.Amount) string {
	share := present.Share(float64(part.Jobs), float64(a.shares.Counted.Jobs)).Text
	return fmt.Sprintf("%s (%s of the jobs, with %s)", present.Plural(part.Jobs, "job"), share, secondsOf(part))
}
