//go:build lab

package invoice_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/fakebill"
	"pcluster-accounting/test/lab"
)

const twoLabs = `billing:
  owners: [{account: it, queue: gpu}]
  shared_costs: absorbed
clusters:
- name: hpc
  accounts:
    tree: [{name: physics, users: [alice]}, {name: biology, users: [bob]}]
`

// The bill has no tags, so only the head node's record can join it to the jobs.
func TestTheBillIsJoinedToTheInstancesThatRan(t *testing.T) {
	t.Parallel()
	start := time.Now().UTC().Truncate(time.Hour).Add(-3 * time.Hour)
	end := start.Add(2 * time.Hour)
	l := lab.Start(t, lab.Options{Settings: twoLabs, Dynamic: true, Clock: start.Add(40 * time.Minute)})
	bootRunAndStop(l)
	l.MoveClock(time.Now())
	l.Run("pcacct close --final")

	var rows []fakebill.Row
	want, jobs := map[string]float64{}, jobsBySacct(t, l, start)
	for i, instance := range l.Instances() {
		if instance.Ended.IsZero() {
			instance.Ended = end
		}
		instance.Launched, instance.Ended = instance.Launched.Truncate(time.Second), instance.Ended.Truncate(time.Second)
		hourly := float64(100 * (i + 1)) // so that a second costs some cents, and no two instances the same
		rows = append(rows, fakebill.Instance{ID: instance.ID, Type: instance.Type, From: instance.Launched, To: instance.Ended}.Spot(hourly)...)
		for account, part := range partsBySecond(instance, jobs) {
			want[account] += part * hourly * instance.Ended.Sub(instance.Launched).Hours()
		}
	}
	expect.Equal(t, "instances, the static node's included", len(l.Instances()), 4)
	l.WriteFile("/tmp/bill.csv", string(fakebill.CSV(rows)))

	var invoice struct {
		Rows []struct{ Account, Total, Boot, Basis string }
	}
	output := l.Run(`pcacct invoice --closed="$1" --aws-bill=/tmp/bill.csv --start="$2" --end="$3" --format=json`,
		l.Archive(), start.Format(time.RFC3339), end.Format(time.RFC3339))
	if err := json.Unmarshal([]byte(output), &invoice); err != nil || len(invoice.Rows) != 3 {
		t.Fatalf("%v in:\n%s", err, output)
	}
	for _, row := range invoice.Rows {
		total, _ := strconv.ParseFloat(row.Total, 64)
		if math.Abs(total-want[row.Account]) > 0.006 || row.Basis != "exact" || (row.Boot == "0.00") != (row.Account == "it") {
			t.Errorf("got %+v, want an exact total of %.3f, in:\n%s", row, want[row.Account], output)
		}
	}
}

// bootRunAndStop has two labs share one instance across the hour, and each have another to itself.
func bootRunAndStop(l *lab.Lab) {
	const first, second = "cpu-dy-c5-1", "cpu-dy-c5-2"
	submit := func(user, node string, cpus int) string {
		return l.As(user).Submit("--partition=cpu", "--nodelist="+node, fmt.Sprint("--cpus-per-task=", cpus), "--mem=100M",
			"--time=120", "--wrap=sleep 9999")
	}
	runFor := func(length time.Duration, started []string, ended ...string) {
		for _, node := range started {
			l.AwaitBoot(node)
		}
		l.AwaitOutput("", "squeue -h -t CONFIGURING,PENDING")
		l.MoveClock(l.Now().Add(length))
		l.Run(`scancel "$@"`, ended...)
		for _, job := range ended {
			l.AwaitJob(job, "CANCELLED")
		}
	}
	long, short, alone := submit("alice", first, 8), submit("bob", first, 4), submit("bob", second, 2)
	runFor(12*time.Minute, []string{first, second}, short, alone)
	runFor(15*time.Minute, nil, long)
	l.MoveClock(l.Now().Add(4 * time.Minute))
	l.PowerDown(first)
	runFor(7*time.Minute, []string{first}, submit("alice", first, 1))
	l.PowerDown(first)
	l.AwaitNode(second, "POWERED_DOWN")
}

type job struct {
	account, node    string
	cpus, start, end int64
}

func jobsBySacct(t *testing.T, l *lab.Lab, since time.Time) []job {
	var jobs []job
	const sacct = `SLURM_TIME_FORMAT=%s sacct -anPX --delimiter=' ' -S "$1" -E now -o Account,NodeList,AllocCPUS,Start,End`
	for line := range strings.Lines(l.Run(sacct, since.Format(time.DateOnly))) {
		var j job
		if _, err := fmt.Sscan(line, &j.account, &j.node, &j.cpus, &j.start, &j.end); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// partsBySecond divides each second in which an instance had jobs among them by CPUs, and returns each account's part
// of all those seconds. An instance that had none is its owner's.
func partsBySecond(instance lab.Instance, jobs []job) map[string]float64 {
	parts, busy := map[string]float64{}, 0.0
	for second := instance.Launched.Unix(); second < instance.Ended.Unix(); second++ {
		held, all := map[string]float64{}, 0.0
		for _, j := range jobs {
			if j.node == instance.Node && j.start <= second && second < j.end {
				held[j.account] += float64(j.cpus)
				all += float64(j.cpus)
			}
		}
		for account, cpus := range held {
			parts[account] += cpus / all
			busy += cpus / all
		}
	}
	if busy == 0 {
		return map[string]float64{"it": 1}
	}
	for account := range parts {
		parts[account] /= busy
	}
	return parts
}
