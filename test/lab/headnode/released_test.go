//go:build lab

package headnode_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/stack/release"
	"pcluster-accounting/test/golden"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
	"pcluster-accounting/test/lab"
)

const (
	released = "b522cd7"
	// frozenFiles is what that release's hooks write outside its own folder. The test with the real release holds it to that.
	frozenFiles = "testdata/" + released + ".txtar"
	// frozenSite has state that the release wrote.
	frozenSite = "test/released/testdata/" + released + "/site/"
)

// TestTheReleasedHeadNodeTakesThisRelease builds the old release from git's history, which a shallow clone lacks.
func TestTheReleasedHeadNodeTakesThisRelease(t *testing.T) {
	t.Parallel()
	if exec.Command("git", "cat-file", "-e", released+"^{commit}").Run() != nil {
		t.Skip("git does not have the commit " + released + ", so only the files that it leaves are tested")
	}
	hash, files := buildReleased(t, cluster(labs))
	l := lab.Boot(t, lab.Options{Settings: cluster(labs)})
	serveAWS(l)
	l.DeployRelease(hash, files)
	succeeds(t, l.Create())
	golden.Check(t, frozenFiles, []byte(l.Run(`cd /
		for file in etc/systemd/system/{pcacct-*.{service,timer},slurmdbd.service.d/pcacct.conf} etc/pcacct/node.env \
			opt/slurm/etc/pcacct_slurmdbd.conf; do
			echo "-- $file --"; cat "$file"
		done`)+"\n"))

	lastMonth := time.Now().AddDate(0, 0, -45)
	l.Seed(lab.Job{User: "alice", Account: "physics", CPUs: 4, Start: lastMonth, End: lastMonth.Add(time.Hour)})
	// Only the database knows of this job, so the old release must work out its budgets anew, and keep the result in its state.
	ended := time.Now().Add(-time.Minute)
	l.Seed(lab.Job{User: "bob", Account: "biology", CPUs: 30, Start: ended.Add(-time.Minute), End: ended})
	l.Run(`rm "$1"/accounts.json`, headnode.StateDir)
	l.WriteFile(headnode.ArchiveDir+"/hpc_job_table_archive_1_2", "stored by the old release")
	oldTimers := timers(l)
	for _, name := range []string{"upload-archives", "accounts", "password", "close", "weekly-report"} {
		succeeds(t, l.RunTimer(name))
	}
	figures := func() string {
		return l.Run(`pcacct report --closed="$1" --format=csv | cut -d, -f1-3
			pcacct accounts balance --format=json | grep -E '"(account|measure|start|end|budget|spent|left|reserved)":'`, l.Archive())
	}
	before := figures()
	expect.Contains(t, before, "physics", `"spent": 0.5,`)

	t.Run("the old timers work after a hook that got no further than installing pcacct", func(t *testing.T) {
		l := l.In(t)
		l.Deploy(cluster(labs))
		succeeds(t, l.RunHook(lab.OnNodeStart))
		for _, name := range slices.DeleteFunc(oldTimers, func(name string) bool { return name == "doctor" }) {
			succeeds(t, l.RunTimer(name))
		}
	})
	takesThisRelease(t, l)
	expect.Equal(t, "closed months and balances", figures(), before)
}

func TestAHeadNodeWithTheReleasedFilesTakesThisRelease(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{Stock: true})
	serveAWS(l)
	frozen, err := txtar.ParseFile(frozenFiles)
	expect.NoError(t, err)
	for _, file := range frozen.Files {
		l.WriteFile("/"+file.Name, string(file.Data))
	}
	copyInto(t, l, frozenSite+"head-node/var/lib/pcacct/nodes", headnode.StateDir+"/nodes")
	copyInto(t, l, frozenSite+"closed", l.Archive())
	l.Run(`install -d -o slurm -m 700 "$1"
		cd /opt/slurm/etc; chown slurm: pcacct_slurmdbd.conf; chmod 600 pcacct_slurmdbd.conf
		echo include pcacct_slurmdbd.conf >>slurmdbd.conf
		cd /etc/systemd/system; systemctl daemon-reload; systemctl enable --now pcacct-*.timer`, headnode.ArchiveDir)
	l.RestartDaemon(lab.Slurmdbd)
	takesThisRelease(t, l)
}

// takesThisRelease updates a head node that has the old release's files.
func takesThisRelease(t *testing.T, l *lab.Lab) {
	const waiting = "hpc_job_table_archive_3_4"
	l.WriteFile(headnode.ArchiveDir+"/"+waiting, "not uploaded yet")
	l.WriteFile("/tmp/kept", l.Run(`find "$@" -type f -exec sha256sum {} + | grep -v /head-nodes/`,
		headnode.StateDir, headnode.ArchiveDir, l.Archive(), "/opt/slurm/etc/pcacct_slurmdbd.conf", headnode.SlurmdbdConf)+"\n")
	slurmdbd := l.Run("systemctl show --property=MainPID slurmdbd")

	l.MustUpdate(cluster(labs))

	l.Run("sha256sum --check --quiet /tmp/kept")
	expect.Equal(t, "slurmdbd, which had no cause to restart", l.Run("systemctl show --property=MainPID slurmdbd"), slurmdbd)
	expect.Equal(t, "services that this release did not write",
		l.Run("grep -L '^# Written by pcacct' /etc/systemd/system/pcacct-*.service || true"), "")
	expect.Equal(t, "units that systemd has in an older form",
		l.Run(`systemctl show --property=NeedDaemonReload,LoadState 'pcacct-*' | grep -E '=(yes|not-found)' || true`), "")
	expect.Equal(t, "links to units that are gone", l.Run("find /etc/systemd/system -xtype l -name 'pcacct-*'"), "")
	l.Roll(time.Now().Add(-4*time.Hour), time.Now()) // as slurmdbd would have, had the cluster really been there
	for _, name := range timers(l) {
		succeeds(t, l.RunTimer(name))
	}
	expect.Equal(t, "the archive that waited", l.Run(`cat "$1/archives/$2".*`, l.Archive(), waiting), "not uploaded yet")
	expect.Contains(t, l.As("alice").Run("/opt/slurm/bin/pcacct accounts balance"), "physics")
}

func copyInto(t *testing.T, l *lab.Lab, from, to string) {
	folder := tool.InRepo(t, from)
	expect.NoError(t, filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		l.WriteFile(to+strings.TrimPrefix(path, folder), string(content))
		return err
	}))
}

// buildReleased returns what the old release's cdk deploy puts in the node files bucket.
func buildReleased(t *testing.T, settings string) (hash string, files map[string][]byte) {
	source, binaries := t.TempDir(), t.TempDir()
	env := append(os.Environ(), "CGO_ENABLED=0")
	tool.MustRun(t, tool.InRepo(t, "."), env, "sh", "-c", `git archive "$0" | tar -x -C "$1"`, released, source)
	expect.NoError(t, os.CopyFS(filepath.Join(source, "cmd/assemble"), os.DirFS("testdata/assemble")))
	for _, goarch := range []string{"amd64", "arm64"} {
		expect.NoError(t, os.WriteFile(filepath.Join(binaries, release.BinaryName(goarch)), []byte("never downloaded"), 0o600))
	}
	own := filepath.Join(binaries, release.BinaryName(runtime.GOARCH))
	expect.NoError(t, os.Remove(own))
	tool.MustRun(t, source, env, "go", "build", "-ldflags=-s -w", "-o", own, "./cmd/pcacct")
	printed := tool.MustRun(t, source, env, "go", "run", "./cmd/assemble", settings, binaries, lab.ArchiveBucket)
	r := expect.JSON[release.Release](t, printed.Stdout)
	return r.Hash, r.Files
}
