package slurm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// replay is a stand-in that prints some columns of recorded output, from a line on.
func replay(t *testing.T, recorded, lines, columns string) string {
	file := filepath.Join(t.TempDir(), "recorded")
	if err := os.WriteFile(file, []byte(recorded), 0o600); err != nil {
		t.Fatal(err)
	}
	return "awk -F'|' -v OFS='|' '" + lines + " { print " + columns + " }' '" + file + "'"
}

func TestRecordedTables(t *testing.T) {
	eachRelease(t, func(t *testing.T, recorded func(string) string) {
		text := recorded("sacct-stubs-and-runaway.psv")
		standIns(t, map[string]string{
			"sacct":   replay(t, text, "NR > 1", "$4, $3, $6, $9, $10, $11, 60, 2, $5"),
			"sinfo":   replay(t, recorded("sinfo.psv"), "NR > 1", "$1, $3, $4, $5"),
			"sreport": replay(t, recorded("sreport-cluster-utilization.psv"), `$2 == "cpu"`, "$2, $3, $4, $5, $8"),
		})
		jobs, err := Client{}.Attributions(t.Context(), time.Now(), time.Now())
		stubs := slices.DeleteFunc(jobs, func(job Attribution) bool { return !job.Stub || job.Eligible || !job.HasAccount })
		if err != nil || len(stubs) != strings.Count(text, "|allocation|") {
			t.Errorf("stubs: got %v, %v", stubs, err)
		}
		nodes, err := Client{}.Nodes(t.Context())
		if err != nil || len(nodes) != 1 || !nodes[0].Is("mixed") || nodes[0].Reason != "" || !slices.Equal(nodes[0].GPUs, []string{"a10g"}) {
			t.Errorf("nodes: got %v, %v", nodes, err)
		}
		if totals, err := (Client{}).Utilization(t.Context(), time.Now(), time.Now()); err != nil || len(totals) != 1 || totals[0].Allocated == 0 || totals[0].Idle < 5*totals[0].Allocated {
			t.Errorf("utilization: got %v, %v", totals, err)
		}
	})
}

func TestGPUTypes(t *testing.T) {
	for gres, want := range map[string][]string{
		"(null)": nil, "shard:8,efa:1": nil, "gpu:a100:0": nil, "gpumem:40": nil,
		"gpu:4": {""}, "gpu:no_consume:2": {""}, "gpu:2(S:0,1)": {""},
		"gpu:a100:4(S:0,1),gpu:1g.10gb:7(S:0-1),shard:a100:16": {"a100", "1g.10gb"},
	} {
		if got := gpuTypes(gres); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", gres, got)
		}
	}
}

// TestOtherSitesOutput reads the folder that PCACCT_CORPUS names.
func TestOtherSitesOutput(t *testing.T) {
	read := func(pattern string) string {
		files, _ := filepath.Glob(filepath.Join(os.Getenv("PCACCT_CORPUS"), "slurm", pattern))
		if len(files) == 0 {
			t.Skip("PCACCT_CORPUS names no folder with", pattern)
		}
		text, err := os.ReadFile(files[0])
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	config := parseConfig(read("other/*scontrol-show-config*"))
	if config.Get("ClusterName") == "" || !config.Has("AccountingStorageEnforce", "limits") || !config.Has("AccountingStorageTRES", "gres/gpu") {
		t.Errorf("got %v", config)
	}
	for pattern, script := range map[string][2]string{
		"sinfo/*sample-sinfo-output*": {"NR > 1", "$12, $17, $28, $26"},
		"sinfo/*for-structured*":      {"NF", "$1, $6, $2, $7"},
	} {
		standIns(t, map[string]string{"sinfo": replay(t, read(pattern), script[0], script[1])})
		nodes, err := Client{}.Nodes(t.Context())
		if err != nil || len(nodes) < 3 || slices.ContainsFunc(nodes, func(n Node) bool { return len(n.GPUs) != 1 || n.GPUs[0] == "" }) {
			t.Errorf("%s: want typed GPUs on every node, got %v, %v", pattern, nodes, err)
		}
	}
}
