//go:build lab

package lab_test

import (
	"strings"
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

// cluster returns a pcacct.yaml whose one cluster has these lines.
func cluster(lines ...string) string {
	return "clusters:\n  - " + strings.Join(append([]string{"name: hpc"}, lines...), "\n    ") + "\n"
}

// failsWith checks stdout, since that is all that ParallelCluster logs of a hook.
func failsWith(t *testing.T, r lab.Result, causes ...string) {
	t.Helper()
	if r.Code == 0 {
		t.Fatalf("want a failure from %s", r)
	}
	expect.Contains(t, r.Stdout, causes...)
}

func succeeds(t *testing.T, r lab.Result) {
	t.Helper()
	if r.Code != 0 {
		t.Fatal(r)
	}
}

// footprint changes if any file that a hook could own is rewritten, or any daemon or timer restarted.
func footprint(l *lab.Lab) string {
	return l.Run(`find /etc /opt /usr/local/bin /usr/bin/pcacct /var/lib/pcacct ! -type d ! -name .lock -printf '%p %i %C@\n' | sort
		cat /var/log/lab/starts; systemctl show --property=Id,InvocationID 'pcacct-*.timer' | sort`)
}

// dbdSetting returns what the running slurmdbd says of a key. A star after a period means "archived first".
func dbdSetting(l *lab.Lab, key string) string {
	return l.Run(`sacctmgr show config | sed -n "s/^$1 *= //p"`, key)
}

// runsJobs shows that the cluster still runs a job and records it.
func runsJobs(l *lab.Lab) {
	l.AwaitJob(l.As("ec2-user").Submit("--wrap=true"), "COMPLETED")
}
