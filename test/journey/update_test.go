//go:build journey

package journey

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/internal/project"
	"pcluster-accounting/test/harness/judge"
	"pcluster-accounting/test/harness/tool"
)

const anotherGPUQueue = `    - Name: training
      ComputeResources:
        - Name: g6
          InstanceType: g6.xlarge
          MaxCount: 4
`

// updates makes everyday changes, and has pcluster judge each step for a running cluster.
func updates(t *testing.T, s *site) {
	current := s.render(t)
	step := func(name string, changes ...string) {
		t.Helper()
		next := s.render(t)
		patch := judge.Update(t, current, next)
		for _, key := range changes {
			if !patch.Allowed || !slices.ContainsFunc(patch.Changes, func(change string) bool { return strings.Contains(change, key) }) {
				t.Errorf("after %s, want an allowed change of %s, got %+v", name, key, patch)
			}
		}
		current = next
	}

	settings := s.path(project.SettingsFile)
	write(t, settings, read(t, edited(t, settings, "jobs: 24 months", "jobs: 36 months")))
	if stale := tool.Run(t, s.dir, s.env, pcacct(t), "render"); stale.ExitCode != 1 || !strings.Contains(stale.Stderr, "cdk deploy") {
		t.Errorf("want render to ask for a deployment, got %+v", stale)
	}
	s.deploy(t)
	step("changing retention", "OnNodeUpdated")

	s.app = appWithEditedScript(t)
	s.deploy(t)
	step("editing a script", "OnNodeUpdated")

	base := s.path(project.BaseFile)
	write(t, base, read(t, base)+anotherGPUQueue)
	step("adding a GPU queue", "SlurmQueues", "CustomSlurmSettings")
	s.mustPassPreflight(t, "hpc")
	s.mustPassDryRun(t, "hpc", current)

	if patch := judge.Update(t, current, edited(t, current, "entry.sh", "entry-2.sh")); patch.Allowed {
		t.Errorf("the judge allows the head node's script to move: %+v", patch)
	}
}

// appWithEditedScript builds the CDK program with one line added to a script, leaving the checkout alone.
func appWithEditedScript(t *testing.T) string {
	dir := t.TempDir()
	script, changed, overlay := tool.InRepo(t, "scripts/head/run.sh"), filepath.Join(dir, "run.sh"), filepath.Join(dir, "overlay.json")
	write(t, changed, read(t, script)+"echo edited\n")
	replacements, err := json.Marshal(map[string]any{"Replace": map[string]string{script: changed}})
	must(t, err)
	must(t, os.WriteFile(overlay, replacements, 0o644))
	return program(t, "pcacct-stack-edited", "-overlay", overlay, ".")
}
