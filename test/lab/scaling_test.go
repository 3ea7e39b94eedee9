//go:build lab

package lab_test

import (
	"testing"

	"pcluster-accounting/test/lab"
)

func strategyLines(l *lab.Lab) string {
	return l.Run(`grep -iE 'scaling_strategy|all_or_nothing' "$1"; stat -c '%U %a' "$1"`, lab.ResumeConf)
}

func TestScalingFollowsUpdates(t *testing.T) {
	t.Parallel()
	const ownerAndMode = "\npcluster-admin 644"

	t.Run("before 3.8, from the settings", func(t *testing.T) {
		const version = "pcluster_version: 3.7.2"
		l := lab.Start(t, lab.Options{Settings: cluster(version)})
		equal(t, "at creation", strategyLines(l), "all_or_nothing_batch = True"+ownerAndMode)
		l.Run(`echo 'ALL_OR_NOTHING_BATCH: True' >>"$1"`, lab.ResumeConf)
		l.MustUpdate(cluster(version, "scaling: best-effort"))
		equal(t, "after an update", strategyLines(l), "all_or_nothing_batch = False"+ownerAndMode)
	})
	t.Run("from 3.8, from the cluster file", func(t *testing.T) {
		l := lab.Start(t, lab.Options{Base: lab.Base + "  ScalingStrategy: best-effort\n"})
		equal(t, "at creation", strategyLines(l), "scaling_strategy = best-effort"+ownerAndMode)
		l.Run(`echo 'all_or_nothing_batch = True' >>"$1"`, lab.ResumeConf)
		l.SetBase(lab.Base)
		l.MustUpdate("")
		equal(t, "after an update", strategyLines(l), "scaling_strategy = all-or-nothing"+ownerAndMode)
	})
}
