package settings

// Retention is how long each kind of record stays in the database.
type Retention struct {
	// Jobs is how long sacct can show a job. The default is 24 months.
	Jobs Period `json:"jobs,omitempty"`
	// Steps is how long a job's steps, and so its efficiency, can be shown. The default is 6 months.
	Steps Period `json:"steps,omitempty"`
	// Events is how long node events are kept. The default is 12 months.
	Events Period `json:"events,omitempty"`
	// Reservations is how long reservations are kept. If unset, it equals jobs.
	Reservations Period `json:"reservations,omitempty"`
	// Suspensions is how long records of suspensions are kept. If unset, it equals jobs.
	Suspensions Period `json:"suspensions,omitempty"`
	// Transactions is how long the log of sacctmgr changes is kept. If unset, it equals jobs.
	Transactions Period `json:"transactions,omitempty"`
	// Usage is how long sreport's totals are kept. If unset, it equals jobs, and it cannot be shorter.
	Usage Period `json:"usage,omitempty"`
	// PurgeWithoutArchive deletes old records for good, instead of archiving them first.
	PurgeWithoutArchive bool `json:"purge_without_archive,omitempty"`
}

// EffectiveRetention returns the cluster's retention with every unset period at its default,
// and each period in slurmdbd's spelling (24months) or [Forever].
func (c Cluster) EffectiveRetention() Retention {
	usual := func(p Period) Period {
		if c.Adopted {
			return Forever
		}
		return p
	}
	r := c.Retention
	r.Jobs = r.Jobs.or(usual("24months"))
	r.Steps = r.Steps.or(usual("6months"))
	r.Events = r.Events.or(usual("12months"))
	r.Reservations = r.Reservations.or(usual(r.Jobs))
	r.Suspensions = r.Suspensions.or(usual(r.Jobs))
	r.Transactions = r.Transactions.or(usual(r.Jobs))
	r.Usage = r.Usage.or(usual(r.Jobs))
	return r
}

func (c Cluster) validateRetention(v validator) {
	r := c.Retention
	for key, period := range map[string]Period{
		"jobs": r.Jobs, "steps": r.Steps, "events": r.Events, "reservations": r.Reservations,
		"suspensions": r.Suspensions, "transactions": r.Transactions, "usage": r.Usage,
	} {
		if _, ok := period.parse(); !ok && period != "" {
			v.errorf(key, "%s is %q; it must be from 1 to %d hours, days or months, such as 24 months, or else forever", key,
				period, maxPeriodCount)
		}
	}
	r = c.EffectiveRetention()
	if r.Usage.mayEndBefore(r.Jobs) {
		v.errorf("usage",
			"usage is kept for %s but jobs for %s, so sreport would miss jobs that sacct still shows; "+
				"remove usage, or make it longer", r.Usage, r.Jobs)
	}
}
