//go:build lab

package upgrade_test

import (
	"strings"
	"testing"
	"time"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

// slurmctld's counters stay on the old head node, and the successor's start from zero. The successor's node has
// the old one's name, but a dearer type.
func TestAnUpgradeRefillsNoBudget(t *testing.T) {
	t.Parallel()
	const accounts = "accounts: {enforce: true, tree: [{name: physics, users: [alice], budget: {cpu_hours: 100, money: 9, per: year}}]}"
	const billing = "billing: {rates: [{instance_type: g5.12xlarge, hourly: 60}, {instance_type: g5.24xlarge, hourly: 600}]}\n"
	a := lab.Start(t, lab.Options{Stock: true, Settings: "clusters: [" + old + "]"})
	end := time.Now().Add(-time.Minute)
	a.Seed(lab.Job{User: "alice", Account: "physics", Start: end.Add(-time.Minute), End: end, CPUs: 48})
	a.MustUpdate(billing + "clusters: [{name: hpc, pcluster_version: 3.14.2, " + accounts + "}]")
	a.Run(retire)

	b := a.BootSuccessor(lab.Options{
		Settings: billing + "clusters: [{name: hpc-2, predecessors: [" + old + "], " + accounts + "}]",
		Base:     strings.Replace(lab.Base, "g5.12xlarge", "g5.24xlarge", 1),
	})
	// As when slurmctld had counted the job itself.
	b.SQL("UPDATE " + b.Table("assoc") + " SET grp_tres_mins = '1=6000' WHERE acct = 'physics' AND user = ''")
	if r := b.Create(); r.Code != 0 {
		t.Fatal(r)
	}
	left := b.Run("sacctmgr -nP show associations cluster=hpc account=physics format=GrpTRESMins | grep .")
	expect.Equal(t, "what is left after a minute that cost 1", left, "billing=48000000,cpu=5952")
	b.AwaitJob(b.As("alice").Submit("--time=1", "--wrap=true"), "COMPLETED")
	if r := b.As("bob").Try("sbatch --wrap=true"); r.Code == 0 {
		t.Errorf("bob has no account, but %s", r)
	}
}
