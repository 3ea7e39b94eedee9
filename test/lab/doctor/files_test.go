//go:build lab

package doctor_test

import (
	"testing"

	"pcluster-accounting/test/lab"
)

func TestFiles(t *testing.T) {
	t.Parallel()
	lab.EachVersion(t, func(t *testing.T, slurm lab.Version) {
		l := lab.Boot(t, lab.Options{Slurm: slurm})
		l.Run(`mount -t tmpfs -o size=32m,mode=755 logs /var/log; mkdir /var/log/lab
			mount -t tmpfs -o size=32m,mode=700,uid=slurm state /var/spool/slurm.state`)
		if r := l.Create(); r.Code != 0 {
			t.Fatal(r)
		}
		p := attach(t, l)
		p.step("rotation rules", rotationRules)
		p.step("stranded logs", strandedLogs)
		p.step("log levels", logLevels)
		p.step("disk space", diskSpace)
		p.step("archives", archives)
		p.step("scaling", scaling)
		p.step("password", password)
		p.step("completion file", completionFile)
	})
}

func rotationRules(p patient) {
	const rule = "/etc/logrotate.d/parallelcluster_slurmctld_log_rotation"
	ours := p.ReadFile(rule)

	p.Run(`sed -i 's|^/var/log/slurmctld.log|/var/log/slurm/*.log|' "$1"`, rule)
	p.finds("warn log-rotation").says("no rule rotates /var/log/slurmctld.log").clears()
	p.Run("logrotate --force /etc/logrotate.conf; test -f /var/log/slurmctld.log.1")
	p.isWell("open-logs")

	p.WriteFile(rule, ours)
	p.finds("warn log-rotation").says("remove the rule in /etc/logrotate.d/slurmctld")
	if r := p.Try("logrotate --debug /etc/logrotate.conf"); r.Code == 0 {
		p.t.Errorf("logrotate sees no duplicate: %s", r)
	}
	p.Run("mv /etc/logrotate.d/slurmctld{,.disabled}; logrotate --debug /etc/logrotate.conf")
	p.isWell("log-rotation")

	p.Run(`sed -i s/SIGUSR2/SIGHUP/ "$1"`, rule)
	p.finds("warn log-rotation").says("reread its whole configuration", rule, "`pkill -x --signal SIGUSR2 slurmctld || true`")
	p.Run(`sed -i 's/pkill .*/pkill -x --signal SIGUSR2 slurmctld || true/; s/create 0640.*/nocreate/' "$1"`, rule)
	p.finds("warn log-rotation").says("makes no new file", "`create 640 slurm root`")
	p.Run(`sed -i 's/nocreate/create 640 slurm root/' "$1"`, rule)
	p.isWell("log-rotation")
}

func strandedLogs(p patient) {
	p.Run("mv /var/log/slurmctld.log{,.old}")
	p.finds("warn open-logs").says("slurmctld writes to /var/log/slurmctld.log.old").clears()
	p.Run("rm /var/log/slurmdbd.log")
	p.finds("warn open-logs").says("slurmdbd writes to /var/log/slurmdbd.log (deleted)").clears()
}

func logLevels(p patient) {
	p.Run("scontrol setdebug debug2")
	p.finds("warn log-level").says("slurmctld logs at debug2").clears()
	p.setSlurmdbd("DebugLevel=debug")
	p.RestartDaemon(lab.Slurmdbd)
	p.finds("warn log-level").says("slurmdbd logs at debug").clears()
}

func diskSpace(p patient) {
	const fill = `fallocate -l $(($(df -k --output=avail "$1" | tail -n 1) - $2))K "$1/ballast"`
	p.Run(fill, "/var/log", "2400")
	p.finds("warn disk-space").says("/var/log, which holds the daemons' logs")
	p.Run("rm /var/log/ballast")
	p.Run(fill, "/var/spool/slurm.state", "700")
	p.finds("fail disk-space").says("slurmctld's state")
	p.Run("rm /var/spool/slurm.state/ballast")
	p.isWell("disk-space")
}

func archives(p patient) {
	const dir = "/var/spool/slurm/archive"
	p.Run(`chown root "$1"`, dir)
	p.finds("fail archive-dir").says("cannot write").clears()
	p.Run(`chmod 700 "${1%/*}"`, dir)
	p.finds("fail archive-dir").says("chmod o+x /var/spool/slurm").clears()
	p.Run(`rmdir "$1"`, dir)
	p.finds("fail archive-dir").says("does not exist").clears()

	p.WriteFile(dir+"/hpc_job_table_archive_old", "records")
	p.isWell("archive-upload")
	p.Run(`touch -d '2 hours ago' "$1"/*`, dir)
	p.finds("fail archive-upload").says("hpc_job_table_archive_old").clears()

	p.setSlurmdbd("ArchiveScript=/bin/true")
	p.RestartDaemon(lab.Slurmdbd)
	scripted := p.finds("fail archive-dir").says("remove ArchiveScript")
	p.Run("sed -i /^ArchiveScript/d /opt/slurm/etc/slurmdbd.conf")
	scripted.clears()

	p.setSlurmdbd("ArchiveJobs=no")
	p.setSlurmdbd("ArchiveDir=/tmp")
	p.RestartDaemon(lab.Slurmdbd)
	found := p.finds("fail purge, warn archive-dir").says("jobs after 24 months", "sacct may lack those before")
	found.follow()
	p.finds("warn archive-dir").says("/tmp").clears()
}

func scaling(p patient) {
	p.Run(`echo 'all_or_nothing_batch = True' >>"$1"`, lab.ResumeConf)
	p.finds("warn scaling").says("does nothing").clears()
	p.Run(`sed -i 's/all-or-nothing/best-effort/' "$1"`, lab.ResumeConf)
	p.finds("warn scaling").says("launched best-effort").clears().says("launched all-or-nothing")
	p.Run(`echo 'Scaling_Strategy: all-or-nothing' >>"$1"`, lab.ResumeConf)
	p.finds("fail scaling").says("twice").clears()
}

func password(p patient) {
	setSecret := func(text string) {
		p.aws.Lock()
		defer p.aws.Unlock()
		p.aws.secret = text
	}
	setSecret(labPassword + "Rotated")
	p.finds("fail password").says("differs from the secret", "pcacct-password.timer", "put that in the secret")
	setSecret(labPassword)
	p.isWell("password")
}

func completionFile(p patient) {
	p.Run("install -d -o slurm -m 755 /srv/history /srv/history/jobs")
	p.configure("JobCompType=jobcomp/filetxt", "JobCompLoc=/srv/history/jobs/done")
	p.As("alice").Run("cat /srv/history/jobs/done")
	found := p.finds("warn completion-file")
	p.Run("chmod 750 /srv/history")
	p.isWell("completion-file").says("the mode of /srv/history keeps")
	p.Run("chmod 751 /srv/history")
	p.finds("warn completion-file")
	found.clears()
}
