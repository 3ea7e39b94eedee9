//go:build lab

package accounts_test

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

// The queue has a cheaper type of GPU too, of which the lab has no node.
const ownPartitions = lab.Base + `        - {Name: g4, InstanceType: g4dn.12xlarge}
  SlurmSettings:
    CustomSlurmSettings:
      - {PartitionName: own, Nodes: "gpu-st-g5-[1-1]"}
      - {NodeSet: newer, Feature: g5.12xlarge}
      - {partitionname: by-feature, nodes: newer}
      - {PartitionName: alias, Nodes: gpu_nodes}
`

func TestAPartitionOfTheBasesOwnSpendsAsItsQueueDoes(t *testing.T) {
	t.Parallel()
	settings := declaring("enforce: true\ndefault_time: 2\ntree: [{name: physics, users: [alice], budget: {money: 10, per: year}}]")
	settings = strings.Replace(settings, "rates: [", "rates: [{instance_type: g4dn.12xlarge, hourly: 2.4}, ", 1)
	l := lab.Start(t, lab.Options{Settings: settings, Base: ownPartitions})
	alice := l.As("alice")
	const hourly = 2.4 // for two of the node's four GPUs, at 4.80 an hour
	want := 0.0
	for _, partition := range []string{"gpu", "own", "by-feature", "alias"} {
		job := alice.Submit("--partition="+partition, "--gres=gpu:2", "--wrap=sleep 2")
		l.AwaitJob(job, "COMPLETED")
		expect.Equal(t, partition, l.Run(`sacct -nPX -j "$1" -o Timelimit,AllocTRES | cut -d, -f1`, job), "00:02:00|billing=240000")
		seconds, _ := strconv.ParseFloat(l.Run(`sacct -nPX -j "$1" -o ElapsedRaw`, job), 64)
		want += hourly * seconds / 3600
	}
	l.Await("the budget has spent the cost of all four jobs", func() bool {
		return math.Abs(balance(t, l, "physics", "money").Spent-want) < 0.0002
	})
	awaitHeld(l, alice.Submit("--partition=own", "--gres=gpu:4", "--time=3:00:00", "--wrap=true"), "AssocGrpBillingMinutes")

	expect.Equal(t, "the doctor", diagnosis(t, l), "ok: Slurm has the 1 account that the settings declare\n")
	l.Run("scontrol create PartitionName=unseen Nodes=gpu-st-g5-1 Hidden=YES")
	expect.Contains(t, diagnosis(t, l), "warn: jobs in unseen are almost free", "warn: a job in unseen that names no time limit")
}
