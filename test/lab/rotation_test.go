//go:build lab

package lab_test

import (
	"strings"
	"testing"

	"pcluster-accounting/internal/stack/release"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

const schedulerLog = `  SlurmSettings:
    CustomSlurmSettings:
      - SlurmSchedLogFile: /var/spool/slurm.state/sched.log
      - SlurmSchedLogLevel: "1"
`

func TestLogRotation(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]lab.Options{
		"a file for each rule":    {Slurm: lab.Slurm24, Settings: cluster("logs: {keep: 2, compute_nodes: true}")},
		"one file for every rule": {Slurm: lab.Slurm22, Settings: cluster("logs: {keep: 2, compute_nodes: true}", "pcluster_version: 3.6.1")},
		"no rules": {
			Slurm: lab.Slurm24, Settings: cluster("logs: {keep: 2}"), Base: "Monitoring: {Logs: {Rotation: {Enabled: false}}}\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options.Base += lab.Base + schedulerLog
			l := lab.Start(t, options)
			succeeds(t, l.RunComputeHook())
			logsRotate(t, l)
			if name != "no rules" {
				expect.Contains(t, l.Run("logrotate --debug /etc/logrotate.conf 2>&1"), "considering log /var/log/supervisord.log")
			}
		})
	}
}

func logsRotate(t *testing.T, l *lab.Lab) {
	owners := map[string]string{
		"/var/log/slurmctld.log": "slurm", "/var/log/slurmdbd.log": "slurm",
		"/var/spool/slurm.state/sched.log": "slurm", "/var/log/slurmd.log": "root",
	}
	// A running job has a slurmstepd, which holds slurmd's log open too.
	l.AwaitJob(l.As("alice").Submit("--wrap=sleep 600"), "RUNNING")
	const deletedLogs = `{ lsof +L1 2>/dev/null || true; } | grep -oE '/\S*slurm\S*\.log\S*' | sort -u || true`
	decoy := l.Run("exec 3>/var/log/slurm-decoy.log; rm /var/log/slurm-decoy.log; " + deletedLogs)
	expect.Equal(t, "a log deleted on purpose", decoy, "/var/log/slurm-decoy.log")
	for range 3 {
		expect.Equal(t, "logrotate's complaints", l.Run("logrotate --force /etc/logrotate.conf 2>&1"), "")
		expect.Equal(t, "deleted logs still open", l.Run(deletedLogs), "")
		runsJobs(l)
		l.Run("sacctmgr -i reconfigure") // slurmdbd is otherwise silent
		for log := range owners {
			l.AwaitSuccess(`test -s "$1"`, log)
		}
	}
	for log, owner := range owners {
		expect.Equal(t, log, l.Run(`stat -c '%U %a' "$1"`, log), owner+" 640")
		expect.Equal(t, "old logs", l.Run(`gzip --test "$1".*; echo "$1".*`, log), log+".1.gz "+log+".2.gz")
	}
}

func TestRotationLeavesOtherRulesAlone(t *testing.T) {
	t.Parallel()
	settings := cluster("logs: {compute_nodes: true}")
	l := lab.Start(t, lab.Options{Settings: settings})

	t.Run("a user's own rule is not duplicated", func(t *testing.T) {
		l := l.In(t)
		l.WriteFile("/etc/logrotate.d/site", "/var/log/slurmc*.log {\n  weekly\n  copytruncate\n}\n")
		expect.Contains(t, l.MustUpdate(settings), "/var/log/slurmctld.log keeps the rule that it already has")
		l.Run("logrotate --force /etc/logrotate.conf")
	})
	t.Run("nor is one in logrotate.conf itself", func(t *testing.T) {
		l := l.In(t)
		l.Run(`printf '/var/log/slurmdbd.log {\n  weekly\n  copytruncate\n}\n' >>/etc/logrotate.conf`)
		expect.Contains(t, l.MustUpdate(settings), "/var/log/slurmdbd.log keeps the rule that it already has")
		l.Run("logrotate --force /etc/logrotate.conf")
	})
	t.Run("nor is one for a log that is yet to be written", func(t *testing.T) {
		l := l.In(t)
		l.Run("rm /var/log/slurmd.log; cp -a /etc/logrotate.d /tmp/rules")
		defer l.Run("rm /etc/logrotate.d/site-slurmd; cp -a /tmp/rules/. /etc/logrotate.d")
		l.WriteFile("/etc/logrotate.d/site-slurmd", "/var/log/slurmd.l* {\n  weekly\n  missingok\n}\n")
		expect.Contains(t, l.RunComputeHook().Stdout, "/var/log/slurmd.log keeps the rule that it already has")
	})
	t.Run("a compute node starts even if its rule cannot be written", func(t *testing.T) {
		l := l.In(t)
		l.Run("mount --bind -o ro /etc/logrotate.d /etc/logrotate.d")
		r := l.RunComputeHook()
		succeeds(t, r)
		expect.Contains(t, r.Stdout, "cannot write", "slurmd.log keeps the rotation that it had")
		if strings.Contains(l.ReadFile("/etc/logrotate.d/parallelcluster_slurmd_log_rotation"), "pcacct") {
			t.Error("the rule was written after all")
		}
	})
}

func TestJobCompletionRecords(t *testing.T) {
	t.Parallel()
	lab.EachVersion(t, func(t *testing.T, slurm lab.Version) {
		// The hardest case: slurmctld gets the setting before any hook of ours has ever run.
		l := lab.Start(t, lab.Options{Slurm: slurm, Stock: true})
		l.MustUpdate(cluster("logs: {job_completions: true, keep: 100}"))
		for range 3 { // so that two rotations have records, however few a busy machine fits in
			l.As("ec2-user").Submit("--array=1-10", "--wrap=sleep 0.$((SLURM_ARRAY_TASK_ID - 1))")
			l.Await("the jobs have ended, under constant rotation", func() bool {
				l.Run("logrotate --force /etc/logrotate.conf")
				return l.Run("squeue -h") == ""
			})
		}

		const file = release.JobCompletionsFile
		l.Run(`test -e "$1".2.gz`, file)
		expect.Equal(t, "records, and jobs with one",
			l.Run(`zcat -f "$1"* | wc -l; zcat -f "$1"* | cut -d ' ' -f 1 | sort -u | wc -l`, file), "30\n30")
		expect.Equal(t, "the folder", l.Run(`stat -c '%U %a' "${1%/*}"`, file), "slurm 700")
		expect.Contains(t, l.As("alice").Try(`cat "$1"`, file).Stderr, "Permission denied")
	})
}
