package closed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/lists"
	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/closed/format"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
)

// Closer closes the months of one cluster.
type Closer struct {
	Cluster string // its name in Slurm
	Source  source.Reader
	Nodes   nodemap.History
	Store   store.Store
	// FromFirstJob says that the source has no jobs from before the period that is closed.
	FromFirstJob bool
	// Final says that the cluster is about to be deleted, so that reports do not look for later months.
	Final bool
	// Closed, if set, is told of each month once it is stored.
	Closed func(Summary)
}

// Summary describes a month that has just been stored.
type Summary struct {
	Period usage.Period
	Jobs   int64
	Level  trust.Level
	// Notes tell what was mended, and what the month no longer holds.
	Notes []string
}

// DamageError names closed months that are damaged and cannot be mended. Every other month is closed.
type DamageError struct{ error }

// Close closes each month from the one in which a period starts, the last only as far as the period's end. A month
// that is closed is checked, and stays as it is unless it is damaged. One that fails does not hold up the others.
func (c Closer) Close(ctx context.Context, p usage.Period) error {
	names, err := c.Store.List(ctx)
	if err != nil {
		return err
	}
	var failures, damage []error
	var previousEnd time.Time
	months := monthsIn(names)
	zone := p.Location()
	if c.FromFirstJob {
		damage, failures = c.checkOlderMonths(ctx, names, p.Start.In(zone).Format(usage.MonthLayout))
	}
	for month := usage.Month(p.Start, zone); month.Start.Before(p.End); month = usage.Month(month.End, zone) {
		m := c.newManifest(month, previousEnd, p.End, months)
		months = append(months, m.Month)
		previousEnd, err = c.closeMonthInTurn(ctx, m, names)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if _, isDamage := errors.AsType[DamageError](err); isDamage {
			damage = append(damage, err)
		} else if err != nil {
			failures = append(failures, fmt.Errorf("cannot close %s: %w", m.Month, err))
		}
	}
	switch {
	case failures == nil && damage != nil:
		return DamageError{errors.Join(damage...)}
	case damage != nil:
		return fmt.Errorf("%w\n%s", errors.Join(failures...), errors.Join(damage...).Error())
	default:
		return errors.Join(failures...)
	}
}

// checkOlderMonths looks at the closed months from before the source's first. It cannot mend them, but someone can
// restore them, if they are told.
func (c Closer) checkOlderMonths(ctx context.Context, names []string, first string) (damage, failures []error) {
	for _, month := range monthsIn(names) {
		if month >= first {
			break
		}
		found, err := inspect(ctx, c.Store, format.MonthFolder(month), names)
		if err != nil {
			failures = append(failures, fmt.Errorf("cannot check %s: %w", month, err))
		} else if found.isClosed() && found.damage() != nil {
			damage = append(damage, found.cannotMend("the database no longer has its jobs"))
		}
	}
	return damage, failures
}

// monthsIn returns the months, such as 2026-03, that have a manifest or runs among the files of a cluster's store.
func monthsIn(names []string) (months []string) {
	for _, name := range names {
		month := path.Base(strings.TrimSuffix(strings.TrimSuffix(name, format.ManifestFile), format.RunsFile))
		if name == format.MonthFolder(month)+format.ManifestFile || name == format.MonthFolder(month)+format.RunsFile {
			months = append(months, month)
		}
	}
	return lists.Distinct(months)
}

// newManifest starts a month where the one before it ended, if that is known, so that a change of the
// billing time zone leaves neither a gap nor an overlap.
func (c Closer) newManifest(month usage.Period, previousEnd, until time.Time, knownMonths []string) Manifest {
	m := Manifest{
		Cluster: c.Cluster, Month: month.Start.Format(usage.MonthLayout), Timezone: month.Location().String(),
		Start: cmp.Or(previousEnd, month.Start).In(month.Location()), End: month.End,
		Partial: until.Before(month.End), Final: c.Final && !until.After(month.End), FromFirstJob: c.FromFirstJob,
	}
	if m.Partial {
		m.End = until.In(month.Location())
	}
	m.Nodes = c.Nodes.Before(m.End)
	known := lists.Distinct(knownMonths)
	m.EarlierMonths = slices.DeleteFunc(known, func(name string) bool { return name >= m.Month })
	return m
}

// closeMonthInTurn starts again, from what the other has stored, if another closing of the month comes between.
func (c Closer) closeMonthInTurn(ctx context.Context, m Manifest, names []string) (time.Time, error) {
	const mostTries = 5
	for try := 1; ; try++ {
		end, err := c.closeMonth(ctx, m, names)
		if !errors.Is(err, store.ErrChanged) || try == mostTries {
			return end, err
		}
		names, err = c.Store.List(ctx)
		if err != nil {
			return time.Time{}, err
		}
	}
}

// closeMonth closes a month unless it is closed already, and returns when it ends. names lists the store's files.
func (c Closer) closeMonth(ctx context.Context, m Manifest, names []string) (time.Time, error) {
	found, err := inspect(ctx, c.Store, format.MonthFolder(m.Month), names)
	if err != nil {
		return time.Time{}, err
	}
	if found.fullest != nil && found.fullest.Cluster != c.Cluster {
		return time.Time{}, fmt.Errorf("%s belongs to the cluster %s; close %s into a folder of its own",
			found.path(format.ManifestFile), found.fullest.Cluster, c.Cluster)
	}
	w := &monthWriter{Closer: c, found: found}
	isOvertaken := m.Partial && found.ofRuns != nil && found.ofRuns.End.After(m.End)
	if !found.isClosed() && !isOvertaken {
		return m.End, w.write(ctx, m)
	}
	if found.fullest == nil {
		return time.Time{}, DamageError{fmt.Errorf("%w; restore its earlier version, or remove it to close the month again", found.damage())}
	}
	old := *found.fullest
	switch {
	case old.Partial && !old.End.After(m.End):
		return m.End, w.write(ctx, m)
	case found.ofRuns == nil:
		return old.End, w.write(ctx, old)
	default:
		return old.End, w.mend(ctx)
	}
}
