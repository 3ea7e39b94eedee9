//go:build lab

package lab_test

import (
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

// An adopted cluster has had neither OnNodeStart nor OnNodeConfigured, and may have capitals in its name.
func TestAdoption(t *testing.T) {
	t.Parallel()
	const (
		keepAll  = "clusters: [{name: Physics, adopted: true}]"
		forever  = "clusters: [{name: Physics, adopted: true, retention: {jobs: forever}}]"
		purge    = "clusters: [{name: Physics, adopted: true, retention: {jobs: 24 months, steps: 6 months}}]"
		headNode = "HeadNode: {InstanceType: m6i.large, Networking: {SubnetId: subnet-00000000000000000}}\n"
	)
	l := lab.Start(t, lab.Options{Stock: true, Settings: keepAll, Base: headNode + lab.Base})
	l.Run("printf 'PurgeJobAfter=48months\n' >>/opt/slurm/etc/slurmdbd.conf")
	l.RestartDaemon(lab.Slurmdbd)
	own := l.ReadFile("/opt/slurm/etc/slurmdbd.conf")

	t.Run("with nothing to purge, slurmdbd is left alone", func(t *testing.T) {
		l := l.In(t)
		pid := l.Run("pgrep -x slurmdbd")
		expect.Contains(t, l.MustUpdate(keepAll), "warning: PurgeJobAfter=48months in /opt/slurm/etc/slurmdbd.conf goes on deleting")
		expect.Equal(t, "slurmdbd.conf", l.ReadFile("/opt/slurm/etc/slurmdbd.conf"), own)
		expect.Equal(t, "slurmdbd's pid", l.Run("pgrep -x slurmdbd"), pid)
		l.Run(`test ! -e "$1"`, archiveDir)
		succeeds(t, l.RunTimer("upload-archives"))
		id := l.As("ec2-user").Submit("--gres=gpu:1", "--wrap=true")
		l.AwaitJob(id, "COMPLETED")
		expect.Contains(t, l.Run(`sacct -nPX -j "$1" -o AllocTRES`, id), "gres/gpu=1")
	})
	t.Run("forever is refused while a line of the user's purges", func(t *testing.T) {
		l := l.In(t)
		failsWith(t, l.Update(forever), "keeps records forever that PurgeJobAfter=48months")

		defer l.WriteFile("/opt/slurm/etc/slurmdbd.conf", own)
		l.Run("cd /opt/slurm/etc; sed -i 's/^PurgeJobAfter.*/Include site.conf/' slurmdbd.conf; echo 'purgejobafter = 3' >site.conf")
		failsWith(t, l.RunHook(lab.OnNodeUpdated), "keeps records forever that PurgeJobAfter=3")
		l.Run("sed -i 's/^/#/' /opt/slurm/etc/site.conf")
		succeeds(t, l.RunHook(lab.OnNodeUpdated))
	})
	t.Run("the settings outrank the user's line until they are withdrawn", func(t *testing.T) {
		l := l.In(t)
		expect.Contains(t, l.MustUpdate(purge),
			"PurgeJobAfter in /opt/slurm/etc/slurmdbd.conf gives way", "shortened from 48months", "shortened from forever")
		expect.Equal(t, "jobs", dbdSetting(l, "PurgeJobAfter"), "24 months*")
		l.MustUpdate(keepAll)
		expect.Equal(t, "jobs", dbdSetting(l, "PurgeJobAfter"), "48 months")
		expect.Equal(t, "slurmdbd.conf", l.ReadFile("/opt/slurm/etc/slurmdbd.conf"), own)
	})
	t.Run("with an external slurmdbd there is nothing to archive", func(t *testing.T) {
		l := l.In(t)
		l.Run(": >/opt/slurm/etc/slurm_parallelcluster_slurmdbd.conf") // as ParallelCluster writes it then
		expect.Contains(t, l.MustUpdate(purge), "slurmdbd runs on another host")
		expect.Equal(t, "slurmdbd.conf", l.ReadFile("/opt/slurm/etc/slurmdbd.conf"), own)
		expect.Equal(t, "units", l.Run("find /etc/systemd/system -name 'pcacct-upload-archives.*'"), "")
	})
}
