package stack_test

import (
	"strings"
	"testing"

	"pcluster-accounting/settings"
)

func TestASuccessorHasItsPredecessorsArchives(t *testing.T) {
	s := settings.Default()
	successor := settings.DefaultCluster("next")
	successor.Predecessors = []settings.Predecessor{{Name: "hpc", PclusterVersion: successor.PclusterVersion}}
	s.Clusters = append(s.Clusters, successor)
	tpl := synthesize(t, s)

	policy := tpl.get(t, "NodeFilesNextHeadNodePolicy").property("PolicyDocument")
	if !strings.Contains(policy, "s3:prefix=[clusters/hpc/*]") || strings.Count(policy, "clusters/hpc/*") != 2 {
		t.Errorf("the successor's policy is %s", policy)
	}
	if table := tpl.get(t, "RunsTable").property("TableInput"); !strings.Contains(table, "projection.archive.values=hpc ") {
		t.Errorf("the table is %s", table)
	}
}
