package preflight

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pcluster-accounting/clusterconfig"
	"pcluster-accounting/internal/lists"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/settings"
)

const base = `
Image: {Os: alinux2023}
HeadNode:
  InstanceType: m7g.xlarge
  CustomActions:
    OnNodeConfigured: {Script: "s3://own/head.sh"}
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: batch
      CapacityType: SPOT
      CustomActions:
        OnNodeStart:
          Sequence: [{Script: "https://example.org/queue.sh"}]
      ComputeResources:
        - Name: either
          Instances: [{InstanceType: c7g.xlarge}, {InstanceType: m7g.xlarge}]
`

func TestNewPlanReadsTheRenderedFile(t *testing.T) {
	s := settings.Default()
	result, err := clusterconfig.Render(clusterconfig.Input{Settings: s, Base: []byte(base), BaseName: "base.yaml"})
	if err != nil {
		t.Fatal(err)
	}
	stack := outputs.Placeholders(s, "us-east-1")
	plan, err := NewPlan(s, "hpc", stack, result.YAML)
	if err != nil {
		t.Fatal(err)
	}
	fleets := []Fleet{
		{"the head node", []string{"m7g.xlarge"}, []string{stack[outputs.HeadNodeSubnetID]}, 1, 4, ""},
		{"either in queue batch", []string{"c7g.xlarge", "m7g.xlarge"}, []string{stack[outputs.ComputeSubnetIDs]}, 10, 4, "SPOT"},
	}
	if diff := cmp.Diff(fleets, plan.fleets()); diff != "" {
		t.Error(diff)
	}
	scripts := []string{"https://example.org/queue.sh", "s3://own/head.sh", "s3://preview-node-files/entry.sh"}
	if diff := cmp.Diff(scripts, lists.Distinct(plan.Scripts)); diff != "" {
		t.Error(diff)
	}
	if !slices.Contains(plan.StackFiles, "s3://preview-node-files/releases/preview/pcacct-linux-arm64") {
		t.Errorf("the head node's own binary is not among %q", plan.StackFiles)
	}
}
