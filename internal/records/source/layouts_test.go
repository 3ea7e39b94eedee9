package source

import (
	"context"
	"strings"
	"testing"

	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
)

// withLayouts is a source that knows every cluster to have the queue "known".
type withLayouts struct{ Files }

func (withLayouts) Layouts(context.Context, usage.Period) (nodemap.Lookup, error) {
	return nodemap.History{{Groups: []nodemap.Group{{Queue: "known"}}}}.ForEveryCluster(), nil
}

func clusterFile(t *testing.T, queue string) string {
	t.Helper()
	const resources = "[{Name: c5, InstanceType: c5.large}]"
	return writeFile(t, "cluster.yaml", "Scheduling: {SlurmQueues: [{Name: "+queue+", ComputeResources: "+resources+"}]}\n")
}

func TestAClusterFileTakesThePlaceOfWhatTheSourceKnows(t *testing.T) {
	forAll, forHPC := clusterFile(t, "all"), "HPC="+clusterFile(t, "own")
	for why, c := range map[string]struct {
		from     Source
		files    []string
		hpc, lab string // the queue that each cluster is found to have
	}{
		"no file":                  {from: withLayouts{}, hpc: "known", lab: "known"},
		"a file for all":           {from: withLayouts{}, files: []string{forAll}, hpc: "all", lab: "all"},
		"a file for one":           {from: withLayouts{}, files: []string{forHPC}, hpc: "own", lab: "known"},
		"both":                     {from: Files{}, files: []string{forHPC, forAll}, hpc: "own", lab: "all"},
		"nothing known of another": {from: Files{}, files: []string{forHPC}, hpc: "own", lab: ""},
	} {
		lookup, err := Layouts(t.Context(), c.from, march, c.files, settings.Default())
		if err != nil {
			t.Fatalf("%s: %v", why, err)
		}
		for cluster, want := range map[string]string{"Hpc": c.hpc, "lab": c.lab} {
			got := ""
			if history := lookup(cluster); len(history) > 0 {
				got = history[0].Groups[0].Queue
			}
			expect.Equal(t, why+": the queue of "+cluster, got, want)
		}
	}
}

func TestLayoutsThatAreUnknownOrAmbiguousAreAnError(t *testing.T) {
	for want, files := range map[string][]string{
		"instance types are not known": nil,
		"given twice":                  {clusterFile(t, "a"), clusterFile(t, "b")},
	} {
		_, err := Layouts(t.Context(), Files{}, march, files, settings.Default())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}
