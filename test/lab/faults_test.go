//go:build lab

package lab_test

import (
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

var shorterSteps = cluster("retention: {steps: 3 months}")

// shortenWait makes the hooks give up on slurmdbd sooner than they would on a real node.
func shortenWait(l *lab.Lab) {
	l.Run("echo 'export PCACCT_SLURMDBD_WAIT=15' >>/etc/parallelcluster/cfnconfig")
}

// allRecorded waits until each job is in the database, complete and under its user's name.
func allRecorded(l *lab.Lab, ids []string) {
	l.AwaitOutput(strconv.Itoa(len(ids)),
		`sacct -nPX -j "$1" -o User,JobName,Partition,State | grep -cx 'ec2-user|wrap|gpu|COMPLETED'`, strings.Join(ids, ","))
}

// fillUp puts a copy of a folder on a disk that is full, until the test ends.
func fillUp(t *testing.T, l *lab.Lab, folder string) {
	l.Run(`copy=$(mktemp -d); cp -a "$1/." "$copy"
		mount -t tmpfs -o size=1m lab "$1"; cp -a "$copy/." "$1"; ! cat /dev/zero >"$1/filler"`, folder)
	t.Cleanup(func() { l.Run(`umount --lazy "$1"`, folder) })
}

func TestFailedUpdatesChangeNothing(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{})
	state := func(l *lab.Lab) string {
		return l.Run("sha256sum /opt/slurm/etc/*.conf /usr/local/bin/pcacct; cat /var/log/lab/starts")
	}
	fails := func(t *testing.T, l *lab.Lab, causes ...string) {
		t.Helper()
		before := state(l)
		failsWith(t, l.RunHook(lab.OnNodeUpdated), causes...)
		expect.Equal(t, "files and starts", state(l), before)
	}
	l.Deploy(shorterSteps)

	t.Run("the bucket is unreachable", func(t *testing.T) {
		l.In(t).CutOffS3()
		fails(t, l.In(t), "Could not connect", "cannot read s3://"+lab.FilesBucket)
	})
	for _, file := range []string{"SHA256SUMS", "head-node.tar", "stack.env"} {
		t.Run(file+" is cut short", func(t *testing.T) {
			l.In(t).TruncateS3(file)
			fails(t, l.In(t), "Try again")
		})
	}
	t.Run("the binary is cut short", func(t *testing.T) {
		l.In(t).Run("echo older >>/usr/local/bin/pcacct")
		l.In(t).TruncateS3("pcacct-linux")
		fails(t, l.In(t), "does not match its checksum, so it was not installed")
	})
	succeeds(t, l.RunHook(lab.OnNodeStart))
	t.Run("slurmdbd rejects a setting", func(t *testing.T) {
		// Validation lets no such period through, so it stands for one that this slurmdbd alone refuses.
		const stricter = `#!/bin/sh
			sed -i s/StepAfter=3months/StepAfter=1year/ "${SLURM_CONF%/*}/pcacct_slurmdbd.conf"
			exec /opt/slurm/sbin/slurmdbd "$@"`
		l.In(t).Feed(stricter, "install /dev/stdin /usr/local/sbin/slurmdbd")
		defer l.In(t).Run("rm /usr/local/sbin/slurmdbd")
		fails(t, l.In(t), "slurmdbd rejects the new configuration", "1year")
	})
	t.Run("the user has an ArchiveScript", func(t *testing.T) {
		l.In(t).Run("sed -i '1i ArchiveScript=/bin/true' /opt/slurm/etc/slurmdbd.conf")
		defer l.In(t).Run("sed -i 1d /opt/slurm/etc/slurmdbd.conf")
		fails(t, l.In(t), "sets ArchiveScript")
	})
	t.Run("the archive folder is unwritable", func(t *testing.T) {
		l.In(t).Run(`mount --bind -o ro "$1" "$1"`, archiveDir)
		defer l.In(t).Run(`umount "$1"`, archiveDir)
		fails(t, l.In(t), "the user slurm cannot write in "+archiveDir)
	})
	t.Run("there is no room to note what to go back to", func(t *testing.T) {
		fillUp(t, l.In(t), "/var/lib/pcacct")
		fails(t, l.In(t), "slurmdbd-working.conf", "no space left")
	})
	t.Run("there is no room for the new lines", func(t *testing.T) {
		l := l.In(t)
		fillUp(t, l, "/opt/slurm/etc")
		before := l.Run("sha256sum /opt/slurm/etc/*.conf")
		failsWith(t, l.RunHook(lab.OnNodeUpdated), "pcacct_slurmdbd.conf", "no space left", "slurmdbd runs again as it did before")
		expect.Equal(t, "files", l.Run("sha256sum /opt/slurm/etc/*.conf"), before)
	})

	runsJobs(l)
	expect.Equal(t, "steps after the failures", dbdSetting(l, "PurgeStepAfter"), "6 months*")
	succeeds(t, l.RunHook(lab.OnNodeUpdated))
	expect.Equal(t, "steps once nothing is wrong", dbdSetting(l, "PurgeStepAfter"), "3 months*")
}

func TestDatabaseCertificate(t *testing.T) {
	t.Parallel()
	withCA := func(pem string) string { return "database: {ca_bundle: " + strconv.Quote(pem) + "}" }
	l := lab.Boot(t, lab.Options{})
	l.Deploy(withCA(lab.UnrelatedCA(t) + l.ReadFile(lab.DatabaseCA)))
	succeeds(t, l.Create())
	expect.Contains(t, l.Try("mysql --ssl-mode=DISABLED -h db -u clusteradmin -pLabPassword1 2>&1").Stdout, "insecure transport")
	trusted := dbdSetting(l, "StorageParameters")
	expect.Contains(t, trusted, "SSL_CA=/etc/pcacct/")
	jobs := []string{l.As("ec2-user").Submit("--wrap=sleep 5")}

	// slurmdbd accepts the line, and only its connection fails: this is the change that has to be undone.
	shortenWait(l)
	before := l.Run("cat /opt/slurm/etc/*slurmdbd.conf")
	failsWith(t, l.Update(withCA(lab.UnrelatedCA(t))),
		"slurmdbd does not answer with the new configuration", "TLS/SSL error", "slurmdbd runs again")
	expect.Equal(t, "the configuration", l.Run("cat /opt/slurm/etc/*slurmdbd.conf"), before)
	expect.Equal(t, "the running slurmdbd's CA", dbdSetting(l, "StorageParameters"), trusted)
	allRecorded(l, jobs)
}

func TestDatabaseDownForAMinute(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{})
	shortenWait(l)
	user := l.As("ec2-user")
	jobs := []string{user.Submit("--wrap=sleep 20")}
	l.AwaitJob(jobs[0], "RUNNING")

	l.StopDaemon(lab.Database)
	back := time.Now().Add(time.Minute)
	jobs = append(jobs, user.Submit("--wrap=true"), user.Submit("--gres=gpu:1", "--wrap=sleep 5"))
	failsWith(t, l.Update(shorterSteps), "slurmdbd does not answer with the new configuration", "check the database")
	jobs = append(jobs, user.Submit("--wrap=true"))
	l.AwaitOutput("", "squeue -h")
	time.Sleep(time.Until(back))
	l.StartDaemon(lab.Database)

	allRecorded(l, jobs)
	expect.Equal(t, "steps", dbdSetting(l, "PurgeStepAfter"), "6 months*")
}

// killingWrapper stands in front of the commands by which a hook changes things. Just before and just
// after each of them, it kills the whole hook, unless it has killed it at that point before. The files that pcacct
// itself writes in between are covered by the same test in internal/headnode/setup.
const killingWrapper = `#!/bin/bash
trip() {
	[[ $(ps -o sid= -p $$) -eq $(cat /run/lab/hook) ]] && ! grep -qxF "$1" /run/lab/kills || return 0
	echo "$1" >>/run/lab/kills
	kill -KILL 0
}
[[ $* != *is-active* && $* != */tmp/* ]] || exec "/usr/bin/${0##*/}" "$@"
trip "before ${0##*/} $*"
"/usr/bin/${0##*/}" "$@" || exit
trip "after ${0##*/} $*"
`

func TestHookKilledAtEveryChange(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{Stock: true, Settings: cluster("pcluster_version: 3.6.1")})
	l.WriteFile("/usr/local/sbin/mv", killingWrapper)
	l.Run("cd /usr/local/sbin; chmod +x mv; ln -s mv systemctl; rm ../bin/pcacct; touch /run/lab/kills")

	var jobs []string
	for {
		r := l.Try(`setsid --fork --wait bash -ec 'echo $$ >/run/lab/hook; eval "$0"' "$1"`, l.HookScript(lab.OnNodeUpdated))
		if r.Code == 0 {
			break
		}
		expect.Equal(t, "kills, after "+r.String(), l.Run("wc -l </run/lab/kills"), strconv.Itoa(len(jobs)+1))
		if t.Failed() {
			return
		}
		// slurmdbd runs, could start again from the files as they are, and logrotate has no complaint.
		l.AwaitDaemon(lab.Slurmdbd)
		l.Run("slurmdbd -V; logrotate --debug /etc/logrotate.conf")
		jobs = append(jobs, l.As("ec2-user").Submit("--wrap=true"))
	}
	t.Logf("killed at %d points", len(jobs))

	expect.Contains(t, l.ReadFile("/run/lab/kills"),
		"before systemctl restart slurmdbd", "after systemctl restart slurmdbd", "before mv -T /usr/local/bin/pcacct")
	expect.Equal(t, "jobs", dbdSetting(l, "PurgeJobAfter"), "24 months*")
	expect.Equal(t, "scaling", strategyLines(l), "all_or_nothing_batch = True\npcluster-admin 644")
	leftovers := l.Run("find /etc /opt /usr/local /var/lib/pcacct -name '*.pcacct~' -o -name '*-working.conf' -o -name current.new")
	expect.Equal(t, "leftovers", leftovers, "")
	succeeds(t, l.RunTimer("upload-archives"))
	before := footprint(l)
	succeeds(t, l.RunHook(lab.OnNodeUpdated))
	expect.Equal(t, "files and starts", footprint(l), before)
	allRecorded(l, jobs)
}

func TestSettingsStayText(t *testing.T) {
	t.Parallel()
	const hostile = "a' b\" $(touch /tmp/ran) `touch /tmp/ran` \\\n; touch /tmp/ran; %h"
	quoted := strconv.Quote(hostile)
	for _, line := range []string{"scaling: %s", "database_name: %s", "logs: {size: %s}", "logs: {keep: %s}", "retention: {jobs: %s}"} {
		if _, err := settings.Parse("pcacct.yaml", []byte(cluster(strings.Replace(line, "%s", quoted, 1)))); err == nil {
			t.Errorf("%s accepts %s", line, quoted)
		}
	}
	if _, err := settings.Parse("pcacct.yaml", []byte("clusters: [{name: "+quoted+"}]")); err == nil {
		t.Errorf("name accepts %s", quoted)
	}

	const oddLog = "/tmp/it's;$(date).log"
	l := lab.Boot(t, lab.Options{
		Settings: cluster("base: " + quoted),
		Base:     lab.Base + "  SlurmSettings: {CustomSlurmSettings: [{SlurmSchedLogFile: " + strconv.Quote(oddLog) + "}]}\n",
	})
	r := l.Create()
	succeeds(t, r)
	expect.Contains(t, r.Stdout, oddLog+" is not rotated")
	installed, err := settings.Parse("pcacct.yaml", []byte(l.ReadFile("/etc/pcacct/pcacct.yaml")))
	if err != nil {
		t.Fatal(err)
	}
	expect.Equal(t, "the setting on the head node", installed.Clusters[0].Base, hostile)
	l.Run("logrotate --force /etc/logrotate.conf; test ! -e /tmp/ran")
}

func TestBinaryFitsTheNode(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{})
	expect.Contains(t, l.Try("ldd /usr/local/bin/pcacct 2>&1").Stdout, "not a dynamic executable")

	other := map[string][2]string{"amd64": {"aarch64", "arm64"}, "arm64": {"x86_64", "amd64"}}[runtime.GOARCH]
	l.Run(`printf '#!/bin/sh\necho %s\n' "$1" | install /dev/stdin /usr/local/sbin/uname`, other[0])
	succeeds(t, l.RunHook(lab.OnNodeStart))
	expect.Equal(t, "the binary", l.Run("/usr/local/bin/pcacct"), "pcacct for "+other[1])
}
