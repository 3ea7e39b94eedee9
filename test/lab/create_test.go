//go:build lab

package lab_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

func TestNewCluster(t *testing.T) {
	t.Parallel()
	lab.EachVersion(t, func(t *testing.T, slurm lab.Version) {
		l := lab.Start(t, lab.Options{Slurm: slurm})

		t.Run("GPU jobs are accounted, plain and typed", func(t *testing.T) { gpusAreAccounted(t, l.In(t)) })
		t.Run("every kind of record is archived and then purged", func(t *testing.T) {
			kept := map[string]string{"Job": "24", "Step": "6", "Event": "12", "Resv": "24", "Suspend": "24", "TXN": "24", "Usage": "24"}
			for kind, months := range kept {
				expect.Equal(t, kind, dbdSetting(l.In(t), "Purge"+kind+"After"), months+" months*")
			}
			expect.Equal(t, "the archive folder", l.In(t).Run(`stat -c '%U %a' "$1"`, dbdSetting(l.In(t), "ArchiveDir")), "slurm 700")
		})
		t.Run("any user can run pcacct on the settings", func(t *testing.T) {
			l.In(t).As("alice").Run("PATH=/usr/bin pcacct validate --settings /etc/pcacct/pcacct.yaml")
		})
		t.Run("systemd accepts the units", func(t *testing.T) {
			const verify = "cd /etc/systemd/system; systemd-analyze verify --man=no pcacct-*.{service,timer} slurmdbd.service 2>&1"
			expect.Equal(t, "complaints", l.In(t).Run(verify), "")
			expect.Contains(t, l.In(t).ReadFile("/etc/systemd/system/pcacct-upload-archives.timer"), "\nPersistent=true\n")
		})
		t.Run("a second run changes no file and restarts nothing", func(t *testing.T) {
			l := l.In(t)
			before := footprint(l)
			for _, hook := range []lab.Hook{lab.OnNodeStart, lab.OnNodeConfigured, lab.OnNodeUpdated} {
				succeeds(t, l.RunHook(hook))
			}
			expect.Equal(t, "files and starts", footprint(l), before)
		})
		t.Run("only the update hook applies a changed setting", func(t *testing.T) { updateApplies(t, l.In(t)) })
		t.Run("slurmdbd comes back after a crash", func(t *testing.T) {
			l := l.In(t)
			l.Run(`pid=$(pgrep -x slurmdbd); kill -KILL "$pid"; tail --pid="$pid" -s 0.1 -f /dev/null`)
			l.AwaitDaemon(lab.Slurmdbd)
		})
	})
}

func gpusAreAccounted(t *testing.T, l *lab.Lab) {
	user := l.As("ec2-user")
	for _, id := range []string{user.Submit("--gres=gpu:1", "--wrap=sleep 2"), user.Submit("--gres=gpu:a10g:1", "--wrap=sleep 2")} {
		l.AwaitJob(id, "COMPLETED")
		expect.Contains(t, l.Run(`sacct -nPX -j "$1" -o AllocTRES`, id), "gres/gpu=1", "gres/gpu:a10g=1")
	}
	seconds := l.Run(`sacct -a -nPX -o ElapsedRaw | awk '{ sum += $1 } END { print sum }'`)
	hour := time.Now().Truncate(time.Hour)
	l.Roll(hour.Add(-time.Hour), hour.Add(time.Hour))
	for _, tres := range []string{"gres/gpu", "gres/gpu:a10g"} {
		// sreport can drop the unfinished hour from a longer period, so each hour is asked for alone.
		used := l.Run(`for start in $(($2 - 3600)) "$2"; do
				sreport -nP -t seconds --tres="$1" cluster UserUtilizationByAccount format=Used \
					start="$(date -d "@$start" +%FT%T)" end="$(date -d "@$((start + 3600))" +%FT%T)"
			done | awk '{ sum += $1 } END { print sum }'`, tres, fmt.Sprint(hour.Unix()))
		expect.Equal(t, "sreport's "+tres, used, seconds)
	}
}

func updateApplies(t *testing.T, l *lab.Lab) {
	const ownLine = "# mine\nDebugLevel=verbose"
	l.Run(`echo "$1" >>/opt/slurm/etc/slurmdbd.conf`, ownLine)
	changed := cluster("retention: {steps: 90 days, events: forever, jobs: 36 months}", "logs: {keep: 9, size: 1G}")
	l.Deploy(changed)
	expect.Equal(t, "steps after the deployment", dbdSetting(l, "PurgeStepAfter"), "6 months*")

	said := l.MustUpdate(changed)
	expect.Equal(t, "steps", dbdSetting(l, "PurgeStepAfter"), "90 days*")
	expect.Equal(t, "events", dbdSetting(l, "PurgeEventAfter"), "NONE")
	expect.Equal(t, "jobs", dbdSetting(l, "PurgeJobAfter"), "36 months*")
	expect.Contains(t, said, "PurgeStepAfter is shortened from 6months to 90days. Take a database snapshot first")
	if count := strings.Count(said, "snapshot"); count != 1 {
		t.Errorf("one period was shortened, but the hook warned of %d:\n%s", count, said)
	}
	expect.Contains(t, l.ReadFile("/opt/slurm/etc/slurmdbd.conf"), ownLine)
	expect.Contains(t, l.ReadFile("/etc/logrotate.d/parallelcluster_slurmctld_log_rotation"), "rotate 9\n", "size 1G\n")
	expect.Contains(t, l.ReadFile("/etc/pcacct/pcacct.yaml"), "90 days")
}

func TestNameGuard(t *testing.T) {
	t.Parallel()
	l := lab.Boot(t, lab.Options{Settings: "clusters: [{name: hpc}, {name: other}]"})
	for name, cause := range map[string]string{
		"hpc-copy": "this cluster is named hpc-copy, but its file was rendered for hpc",
		"other":    "pcacct render other",
	} {
		l.SetStackName(name)
		failsWith(t, l.Create(), cause)
	}

	// The cluster has its own name, but was never deployed.
	l.SetStackName("hpc")
	l.Run(`rm "$1"`, "/srv/s3/"+lab.FilesBucket+"/clusters/hpc/current")
	failsWith(t, l.Create(), "Check that pcacct.yaml declares the cluster hpc")
	expect.Equal(t, "services started", l.Run("cat /var/log/lab/starts"), "")
}
