//go:build lab

package accounts_test

import (
	"testing"
	"time"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

// Each of these users is declared before they exist, and each finds slurmctld's copy wrong in another way.
func TestAUserWhoIsCreatedLaterCanSubmit(t *testing.T) {
	t.Parallel()
	lab.EachVersion(t, func(t *testing.T, slurm lab.Version) {
		start := time.Date(2024, 3, 5, 9, 0, 0, 0, time.UTC)
		l := lab.Start(t, lab.Options{
			Slurm: slurm, Clock: start, Settings: declaring("enforce: true\ntree: [{name: lab, users: [dave, erin, fred]}]"),
		})
		create := func(user string) {
			l.AwaitDaemon(lab.Slurmctld) // scontrol reconfigure returns before slurmctld has looked up its users
			l.Run(`useradd "$1"`, user)
		}
		awaitID := func(records, user string) {
			l.AwaitSuccess(`scontrol show assoc_mgr flags="$1" | grep "UserName=$2($(id -u "$2"))"`, records, user)
		}
		applyLetsIn := func(user string) {
			expect.Contains(t, l.As(user).Try("sbatch --wrap=true").Stderr, "Invalid account")
			expect.Contains(t, l.RunTimer("accounts").Stderr, "slurmctld did not know "+user+";")
			l.As(user).Submit("--wrap=true")
		}

		l.AwaitSuccess("scontrol update PartitionName=gpu State=DOWN") // it takes jobs, but starts none
		create("dave")
		applyLetsIn("dave")

		// A change to the tree gives the id to the association, but not to the user.
		create("erin")
		l.Run("sacctmgr -i add account other")
		awaitID("assoc", "erin")
		applyLetsIn("erin")

		// The hourly lookup gives the id to both, but leaves the user with no default account.
		create("fred")
		l.MoveClock(start.Add(90 * time.Minute))
		awaitID("users", "fred")
		applyLetsIn("fred")

		expect.Equal(t, "the plan at the end", l.Run("pcacct accounts plan"), "No changes.")
		expect.Equal(t, "the closed queue", l.Run("sinfo -h -p gpu -o %a"), "down")
	})
}

// Since 23.02 slurmdbd passes a change on only if slurmctld has come back to it after its restart.
func TestAnApplyMakesUpForWhatSlurmctldMissed(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{Settings: declaring("enforce: true\ntree: [{name: lab, users: [alice]}]")})
	l.AwaitDaemon(lab.Slurmctld)
	l.StopDaemon(lab.Slurmdbd)
	l.Run("kill -STOP $(pgrep -xo slurmctld)")
	l.StartDaemon(lab.Slurmdbd)
	l.Run("sacctmgr -i add user bob Account=lab; kill -CONT $(pgrep -xo slurmctld)")
	l.WriteFile("/tmp/settings.yaml", declaring("enforce: true\ntree: [{name: lab, users: [bob]}]"))
	expect.Contains(t, l.Try("pcacct accounts apply --settings /tmp/settings.yaml").Stderr, "slurmctld did not know bob in lab;")
	l.As("bob").Submit("--wrap=true")
}
