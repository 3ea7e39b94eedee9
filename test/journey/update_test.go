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
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/judge"
	"pcluster-accounting/test/harness/tool"
)

// updates has pcluster judge, for a running cluster, the update that a new version of pcacct brings.
// The lifecycle journey in test/install makes a user's everyday changes.
func updates(t *testing.T, s *site) {
	current := s.render(t)
	settings := s.path(project.SettingsFile)
	original := read(t, settings)
	write(t, settings, read(t, edited(t, settings, "jobs: 24 months", "jobs: 36 months")))
	if stale := tool.Run(t, s.dir, s.env, pcacct(t), "render"); stale.ExitCode != 1 || !strings.Contains(stale.Stderr, "cdk deploy") {
		t.Errorf("want render to ask for a deployment, got %+v", stale)
	}
	write(t, settings, original)

	s.app = appWithEditedScript(t)
	s.deploy(t)
	patch := judge.Update(t, current, s.render(t))
	if !patch.Allowed || !slices.ContainsFunc(patch.Changes, func(change string) bool { return strings.Contains(change, "OnNodeUpdated") }) {
		t.Errorf("after editing a script, want an allowed change of OnNodeUpdated, got %+v", patch)
	}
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
	expect.NoError(t, err)
	expect.NoError(t, os.WriteFile(overlay, replacements, 0o644))
	return program(t, "pcacct-stack-edited", "-overlay", overlay, ".")
}
