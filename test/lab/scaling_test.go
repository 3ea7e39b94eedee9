//go:build lab

package lab_test

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
	"pcluster-accounting/test/lab"
)

func strategyLines(l *lab.Lab) string {
	return l.Run(`grep -iE 'scaling_strategy|all_or_nothing' "$1"; stat -c '%U %a' "$1"`, lab.ResumeConf)
}

func TestScalingFollowsUpdates(t *testing.T) {
	t.Parallel()
	const ownerAndMode = "\npcluster-admin 644"

	t.Run("before 3.8, from the settings", func(t *testing.T) {
		t.Parallel()
		const version = "pcluster_version: 3.7.2"
		l := lab.Start(t, lab.Options{Settings: cluster(version)})
		expect.Equal(t, "at creation", strategyLines(l), "all_or_nothing_batch = True"+ownerAndMode)
		l.Run(`echo 'ALL_OR_NOTHING_BATCH: True' >>"$1"`, lab.ResumeConf)
		l.MustUpdate(cluster(version, "scaling: best-effort"))
		expect.Equal(t, "after an update", strategyLines(l), "all_or_nothing_batch = False"+ownerAndMode)
	})
	t.Run("from 3.8, from the cluster file", func(t *testing.T) {
		t.Parallel()
		l := lab.Start(t, lab.Options{Base: lab.Base + "  ScalingStrategy: best-effort\n"})
		expect.Equal(t, "at creation", strategyLines(l), "scaling_strategy = best-effort"+ownerAndMode)

		// A layout that we do not know fails no cluster.
		for _, file := range []string{"/opt/parallelcluster/shared/cluster-config.yaml", lab.ResumeConf} {
			l.Run(`mv "$1" /tmp/moved`, file)
			r := l.RunHook(lab.OnNodeConfigured)
			succeeds(t, r)
			expect.Contains(t, r.Stdout, "warning: nodes are launched as ParallelCluster set it up")
			l.Run(`mv /tmp/moved "$1"`, file)
		}
		expect.Equal(t, "with a file missing", strategyLines(l), "scaling_strategy = best-effort"+ownerAndMode)

		l.Run(`echo 'all_or_nothing_batch = True' >>"$1"`, lab.ResumeConf)
		l.SetBase(lab.Base)
		l.MustUpdate("")
		expect.Equal(t, "after an update", strategyLines(l), "scaling_strategy = all-or-nothing"+ownerAndMode)
	})
}

// Without the hook, 3.7 settles for one node, and later versions keep the strategy that they were created with.
func TestResumeProgramAsksForEveryNode(t *testing.T) {
	t.Parallel()
	for version, unhooked := range map[string]string{"3.7.2": "", "3.16.1": "  ScalingStrategy: best-effort\n"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			settings := cluster("pcluster_version: " + version)
			l := lab.Start(t, lab.Options{Settings: settings, Stock: true, Base: lab.Base + unhooked, SlurmConf: []string{
				"NodeName=cpu-dy-c6i-[1-24] State=CLOUD", "PartitionName=cpu Nodes=cpu-dy-c6i-[1-24]",
				"ResumeProgram=/bin/true", "SuspendProgram=/bin/true", "SuspendTime=600", "SuspendExcNodes=gpu-st-g5-1",
			}})
			resume := installResumeProgram(t, l, version)
			expect.Equal(t, "without the hook", resume(), "RunInstances from 1 to 24")
			l.SetBase(lab.Base)
			l.MustUpdate(settings)
			expect.Equal(t, "with the hook", resume(), "RunInstances from 24 to 24")
		})
	}
}

// installResumeProgram returns a function that has ParallelCluster's own program launch a job's
// 24 nodes, and describes the requests that reached EC2.
func installResumeProgram(t *testing.T, l *lab.Lab, version string) func() string {
	code := tool.MustRun(t, tool.Installed(t, "node-packages/"+version), nil, "tar", "-c", ".")
	succeeds(t, l.Feed(code.Stdout, "mkdir /opt/node; tar -x -C /opt/node"))
	l.WriteFile("/etc/parallelcluster/slurm_plugin/fleet-config.json",
		`{"cpu": {"c6i": {"Api": "run-instances", "CapacityType": "on-demand", "Instances": [{"InstanceType": "c6i.large"}]}}}`)
	l.WriteFile("/tmp/resume.json", `{"all_nodes_resume": "cpu-dy-c6i-[1-24]", "jobs": [{"job_id": 1, "partition": "cpu",
		"oversubscribe": "OK", "nodes_alloc": "cpu-dy-c6i-[1-24]", "nodes_resume": "cpu-dy-c6i-[1-24]"}]}`)

	requests := make(chan string, 100)
	l.ServeAWS(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests <- r.FormValue("Action") + " from " + r.FormValue("MinCount") + " to " + r.FormValue("MaxCount")
		http.Error(w, "<Response><Errors><Error><Code>InsufficientInstanceCapacity</Code></Error></Errors></Response>", http.StatusBadRequest)
	}))
	return func() string {
		l.Run(`date '+%F %T.%6N%:z' | install -D /dev/stdin /opt/slurm/etc/pcluster/.slurm_plugin/clustermgtd_heartbeat
			SLURM_RESUME_FILE=/tmp/resume.json PYTHONPATH=/opt/node python3 -m slurm_plugin.resume 'cpu-dy-c6i-[1-24]'`)
		var seen []string
		for len(requests) > 0 {
			seen = append(seen, <-requests)
		}
		return cmp.Or(strings.Join(slices.Compact(seen), "; "), l.ReadFile("/var/log/parallelcluster/slurm_resume.log"))
	}
}
