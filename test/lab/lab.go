//go:build lab

// Package lab runs a ParallelCluster head node for tests: real munge, MariaDB, slurmdbd, slurmctld
// and slurmd, in private namespaces on a copy-on-write root, so that no file or signal reaches the
// host. Only systemctl and aws are stand-ins. Run install.sh once, as root.
//
//	l := lab.Start(t, lab.Options{Slurm: lab.Slurm22})
//	id := l.As("alice").Submit("--gres=gpu:2", "--wrap=true")
//	l.AwaitJob(id, "COMPLETED")
//	report := l.Run("pcacct report --format json")
//
// A lab has the users ec2-user, alice, bob and carol, and one node, gpu-st-g5-1 in the partition
// gpu: a g5.12xlarge with 48 CPUs and 4 a10g GPUs. Its clock is the host's, in UTC.
package lab

import (
	"bufio"
	"bytes"
	"cmp"
	"os/exec"
	"strings"
	"testing"

	"pcluster-accounting/internal/pcluster"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/tool"
)

// Options describes a lab. The zero value is a cluster made from the default settings, on Slurm24.
type Options struct {
	// Slurm is the version to run.
	Slurm Version
	// Settings is pcacct.yaml. The lab is its first cluster.
	Settings string
	// Base is the cluster's base file, by default [Base]. It decides what is rendered, not which nodes the lab has.
	Base string
	// Stock makes a cluster that has accounting but was never rendered: no hooks and no Slurm
	// settings of ours, so no GPU tracking. pcacct is installed, and [Lab.Update] adopts the cluster.
	Stock bool
	// SlurmConf holds more lines for slurm.conf.
	SlurmConf []string
	// TLS makes the database refuse connections without it. Its CA is [DatabaseCA].
	TLS bool
	// StackName is the name given to pcluster create-cluster, by default the cluster's.
	StackName string
	// Proxy is the head node's HTTP proxy.
	Proxy string
}

// Lab is a running lab. Its methods fail the test that it was started in, or given with [Lab.In].
type Lab struct {
	*node
	t    testing.TB
	user string
}

// node is what the views of one lab share.
type node struct {
	pid      string
	options  Options
	settings *settings.Settings
	rendered pcluster.Config
	seeded   int
}

// Start creates a cluster in ParallelCluster's order: OnNodeStart, the daemons, OnNodeConfigured.
// The lab ends with the test.
func Start(t testing.TB, options Options) *Lab {
	t.Helper()
	l := Boot(t, options)
	l.must(l.Create())
	return l
}

// Boot starts the database and a head node on which nothing has run yet. [Lab.Create] does the rest of [Start].
func Boot(t testing.TB, options Options) *Lab {
	t.Helper()
	options.Slurm = cmp.Or(options.Slurm, Slurm24)
	options.Base = cmp.Or(options.Base, Base)
	l := &Lab{node: &node{options: options}, t: t, user: "root"}
	l.enterNamespaces(options.Slurm.tree(t))
	l.WriteFile("/etc/lab-environment", strings.Join(awsEnvironment, "\n"))
	if options.TLS {
		l.requireTLS()
	}
	l.Run("/lab/image.sh")
	l.Deploy(options.Settings)
	return l
}

// In returns the same lab for use in a subtest.
func (l *Lab) In(t testing.TB) *Lab { return &Lab{l.node, t, l.user} }

// As returns the same lab for running commands as another user.
func (l *Lab) As(user string) *Lab { return &Lab{l.node, l.t, user} }

// Cluster returns the settings of the lab's cluster, as last deployed.
func (l *Lab) Cluster() settings.Cluster { return l.settings.Clusters[0] }

// enterNamespaces starts the lab's first process. That ends, and every other process with it, when
// its stdin closes, so not even a killed test leaves a lab behind.
func (l *Lab) enterNamespaces(tree string) {
	l.t.Helper()
	cmd := exec.Command("unshare", "--mount", "--pid", "--net", "--uts", "--ipc", "--fork", "--kill-child",
		"bash", tool.InRepo(l.t, "test/lab/node/init.sh"), tree, l.t.TempDir())
	cmd.Env = []string{"PATH=" + systemPath}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdin, err := cmd.StdinPipe()
	l.check(err)
	stdout, err := cmd.StdoutPipe()
	l.check(err)
	l.check(cmd.Start())

	pid, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		l.t.Fatalf("setting up the namespaces (%v): %s", cmd.Wait(), &stderr)
	}
	l.pid = strings.TrimSpace(pid)
	l.t.Cleanup(func() {
		if l.t.Failed() {
			l.t.Log(l.Try("tail -n 12 /var/log/slurm*.log /var/log/lab/mariadb.service.out").Stdout)
		}
		l.check(stdin.Close())
		l.check(cmd.Wait())
	})
}

func (l *Lab) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}
