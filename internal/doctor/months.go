package doctor

import (
	"time"

	"pcluster-accounting/internal/check"
	"pcluster-accounting/internal/closed"
	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/nodemap"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/usage"
)

// closedMonths needs no call to S3: the timer notes how far it has come once the bucket has the files.
func closedMonths(e *exam) (results, error) {
	if _, err := e.settings(); err != nil {
		return nil, err
	}
	s, err := project.LoadSettings(headnode.SettingsFile)
	if err != nil {
		return nil, err
	}
	layouts, err := nodemap.OfThisCluster(e.ctx, s)
	if err != nil {
		return nil, err
	}
	setUp := e.now
	if len(layouts) > 0 {
		setUp = layouts[0].Since
	}
	return only(judgeClosing(closed.LoadProgress(closed.ProgressFile).Until, setUp, e.now, s.Billing.Location()))
}

func judgeClosing(until, setUp, now time.Time, zone *time.Location) check.Result {
	const (
		twoTries = 2 * time.Hour
		patience = 7 * 24 * time.Hour
		fix      = "run `systemctl start pcacct-close.service`; if that fails, journalctl -u pcacct-close says why"
	)
	open := usage.Month(until, zone)
	if until.IsZero() {
		open = usage.Month(setUp, zone)
	}
	switch {
	case now.Sub(open.End) > patience:
		return fail("%s is not closed, so its jobs are in the database alone", open).WithFix(fix)
	case open.Start.Before(closed.Due(now.Add(-twoTries), zone)):
		return warn("%s is not closed yet", open).WithFix(fix)
	case !until.IsZero():
		return ok("every month before %s is closed", open)
	case now.Sub(setUp) > twoTries:
		return warn("pcacct close has never finished on this head node, so any earlier month is not closed").WithFix(fix)
	default:
		return ok("this head node is new, and closes any earlier months within the hour")
	}
}
