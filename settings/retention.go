package settings

import "cmp"

// Retention is how long each kind of record stays in the database.
type Retention struct {
	// Jobs is how long sacct can show a job. The default is 24 months.
	Jobs Period `json:"jobs,omitempty"`
	// Steps is how long a job's steps, and so its efficiency, can be shown. The default is 6 months.
	Steps Period `json:"steps,omitempty"`
	// Events is how long node events are kept. The default is 12 months.
	Events Period `json:"events,omitempty"`
	// Reservations is how long reservations are kept. The default is the period for jobs.
	Reservations Period `json:"reservations,omitempty"`
	// Suspensions is how long the times that jobs spent suspended are kept. The default is the period for jobs.
	Suspensions Period `json:"suspensions,omitempty"`
	// Transactions is how long the log of sacctmgr changes is kept. The default is the period for jobs.
	Transactions Period `json:"transactions,omitempty"`
	// Usage is how long the totals that sreport reads are kept: at least, and by default, the period for jobs.
	Usage Period `json:"usage,omitempty"`
	// PurgeWithoutArchive deletes old records for good, instead of archiving them first.
	PurgeWithoutArchive bool `json:"purge_without_archive,omitempty"`
}

// EffectiveRetention returns the cluster's retention with every unset period at its default,
// and each period in slurmdbd's spelling (24months) or [Forever].
func (c Cluster) EffectiveRetention() Retention {
	r := c.Retention
	r.Jobs = cmp.Or(r.Jobs, "24months")
	r.Steps = cmp.Or(r.Steps, "6months")
	r.Events = cmp.Or(r.Events, "12months")
	r.Reservations = cmp.Or(r.Reservations, r.Jobs)
	r.Suspensions = cmp.Or(r.Suspensions, r.Jobs)
	r.Transactions = cmp.Or(r.Transactions, r.Jobs)
	r.Usage = cmp.Or(r.Usage, r.Jobs)
	return r
}

// Period is a length of time, such as "24 months", "90 days" or "forever".
type Period string

// Forever keeps records in the database without ever purging them.
const Forever Period = "forever"
