//go:build lab

package lab_test

import (
	"fmt"
	"testing"
	"time"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

// The tests in this file are of the lab itself: other tests prove nothing unless these hold.

func TestTheLabCannotActOnItsHost(t *testing.T) {
	t.Parallel()
	l := lab.Boot(t, lab.Options{})
	for _, machine := range []*lab.Lab{l, l.LoginNode()} {
		expect.Equal(t, "the first process", machine.Run("cat /proc/1/comm /proc/1/cgroup | grep -vE '^[1-9]'"), "systemd\n0::/init.scope")
		expect.Equal(t, "network devices", machine.Run("ip -brief link | grep -v DOWN | cut -d ' ' -f 1"), "lo")
		expect.Contains(t, machine.Run("findmnt -no OPTIONS /proc/sys"), "ro,")
		const bootTimeAndModule = 1<<22 | 1<<25 | 1<<16
		for _, process := range []string{"1", "self"} {
			held := machine.Run(`echo $((0x$(awk '/^CapBnd/ { print $2 }' "/proc/$1/status") & $2))`, process, fmt.Sprint(bootTimeAndModule))
			expect.Equal(t, "capabilities of "+process, held, "0")
		}
	}
}

func TestALoginNodeHasOnlyWhatIsShared(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{})
	shared := []string{"/opt/slurm/mark", "/home/alice/mark", "/opt/parallelcluster/shared_login_nodes/mark"}
	l.Run(`touch "$@" /{etc,opt,opt/parallelcluster/shared,usr/local/bin,var/lib,tmp}/mark`, shared...)
	login := l.LoginNode()
	expect.Equal(t, "the head node's files", login.Run("find /etc /home /opt /tmp /usr/local /var -name mark | sort"),
		l.Run(`printf '%s\n' "$@" | sort`, shared...))
	expect.Equal(t, "credentials", login.Run("echo ${AWS_ACCESS_KEY_ID:-}"), "")
	user := login.As("ec2-user")
	user.AwaitJob(user.Submit("--wrap=true"), "COMPLETED")
}

// The tests in the folder boots have such nodes on every version. There, 26.05 does not keep the type of a node that powers up.
func TestNodesPowerUpAndDown(t *testing.T) {
	t.Parallel()
	const boots, noCapacity, neverBoots = "cpu-dy-c5-1", "cpu-dy-c5-2", "cpu-dy-c5-3"
	start := time.Now().UTC().AddDate(0, 0, -2).Truncate(24 * time.Hour).Add(11 * time.Hour)
	l := lab.Start(t, lab.Options{Dynamic: true, Clock: start})
	l.SetLaunch(noCapacity, lab.NoCapacity)
	l.SetLaunch(neverBoots, lab.NeverBoots)
	submit := func(node string) string {
		return l.As("ec2-user").Submit("--partition=cpu", "--nodelist="+node, "--no-requeue", "--wrap=true")
	}
	ran, refused, stuck := submit(boots), submit(noCapacity), submit(neverBoots)
	l.AwaitBoot(boots)
	l.AwaitJob(ran, "COMPLETED")
	whileUp := l.Run(`scontrol show node "$1"`, boots)
	l.AwaitJob(refused, "NODE_FAIL")
	l.AwaitNode(noCapacity, "DOWN")
	l.PowerDown(noCapacity)

	l.MoveClock(start.Add(15 * time.Minute))
	l.AwaitNode(boots, "POWERED_DOWN")
	l.AwaitNode(neverBoots, "POWERING_UP")
	l.MoveClock(start.Add(65 * time.Minute))
	l.AwaitJob(stuck, "NODE_FAIL")
	l.AwaitOutput("2", `grep -c Terminating "$1"`, lab.ClustermgtdLog)

	instances := map[string]lab.Instance{}
	for _, instance := range l.Instances() {
		instances[instance.Node] = instance
	}
	if len(instances) != 3 || !instances["gpu-st-g5-1"].Ended.IsZero() {
		t.Fatalf("want the static node's instance, running, and two more: %v", instances)
	}
	for node, want := range map[string]time.Duration{boots: 15 * time.Minute, neverBoots: 65 * time.Minute} {
		instance := instances[node]
		if life := instance.Ended.Sub(instance.Launched); (life - want).Abs() > 4*time.Minute {
			t.Errorf("%s ran for %v, want about %v", node, life, want)
		}
		expect.Contains(t, l.ReadFile(lab.ResumeLog), fmt.Sprintf(`"('%s', EC2Instance(id='%s', `, node, instance.ID),
			instance.Launched.Format("launch_time=datetime.datetime(2006, 1, 2, 15, 4"))
	}
	known := l.Run(`sacctmgr -nP show instances Start="$1" format=NodeName,InstanceId`, start.Format(time.DateOnly))
	expect.Contains(t, known, boots+"|"+instances[boots].ID, neverBoots+"|"+instances[neverBoots].ID)
	expect.Contains(t, whileUp, "InstanceId="+instances[boots].ID, "InstanceType=c5.4xlarge")
}
