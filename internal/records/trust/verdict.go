package trust

import (
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/internal/ui/present"
)

// Verdict is how far the figures of one period can be trusted, and why.
type Verdict struct {
	Level  Level          `json:"verdict"`
	Checks []check.Result `json:"checks"`
	Shares
	Evidence
}

// Verdict judges the runs that were added, together with the evidence of their source.
func (a *Audit) Verdict(e Evidence) Verdict {
	e.Assumptions = e.Assumptions.Join(nil) // a copy, to add to
	a.assumeOfMixedRecords(&e)
	if e.Purge == nil {
		a.assumeCoverage(&e)
	}
	e.Lower(max(a.precision, e.Assumptions.precision()))
	if e.RejectedRows > 0 || (e.Purge != nil && e.Purge.Reached) {
		e.Lower(usage.Floor)
	}
	if e.Precision == usage.Floor && a.mayBeTooHigh(e) {
		e.Lower(usage.Estimate)
	}
	trackingStopped := e.GPUTracking != nil && !e.GPUTracking.Tracked && a.firstGPU != 0
	e.GPUTracking = a.gpuTracking(e.GPUTracking)

	var found check.Report
	found.Add(recordsCheck, a.checkRecords(e)...)
	found.Add("rejected-rows", checkRejectedRows(e))
	found.Add("runaways", a.checkRunaways(e.Runaways))
	found.Add("stubs", a.checkStubs())
	found.Add("unattributed", a.checkUnattributed())
	found.Add(BootsCheck, a.checkBoots()...)
	found.Add("suspended", a.checkSuspended()...)
	found.Add(GPUCheck, a.checkGPUTracking(*e.GPUTracking, trackingStopped))
	found.Add(purgeCheck, a.checkPurge(e.Purge))
	found.Add("sreport", a.checkSreport(e))

	verdict := Verdict{Level: LevelOf(e.Precision), Checks: found.Checks, Shares: a.shares, Evidence: e}
	if found.Count(check.Warn) > 0 {
		verdict.Level = worst(verdict.Level, Caution)
	}
	verdict.Assumptions = nil
	return verdict.With(e.Assumptions)
}

// mayBeTooHigh reports whether some of the counted time may not have been used in the period.
func (a *Audit) mayBeTooHigh(e Evidence) bool {
	mayHoldRunaways := e.Runaways == nil && a.shares.Running.CPUSeconds > 0
	return mayHoldRunaways || a.shares.Prorated.Jobs > 0
}

// Summary returns the verdict without the figures behind it.
func (v Verdict) Summary() Summary { return Summary{Level: v.Level, Checks: v.Checks} }

// Present returns the verdict in the form that documents show.
func (v Verdict) Present() present.Verdict { return v.Summary().Present() }
