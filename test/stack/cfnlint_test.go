//go:build journey

package stack_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"pcluster-accounting/settings"
)

func TestCfnLint(t *testing.T) {
	eachScenario(t, func(t *testing.T, s *settings.Settings, tpl *template) {
		path := filepath.Join(t.TempDir(), "template.json")
		if err := os.WriteFile(path, tpl.text, 0o600); err != nil {
			t.Fatal(err)
		}
		// W3005 is a DependsOn that a reference already implies, which CDK writes freely.
		// W3010 is a zone given by name, which is what network.zones is for.
		lint := exec.CommandContext(t.Context(), "../../.tools/bin/cfn-lint",
			"--regions", cmp.Or(s.Region, "us-east-1"), "--ignore-checks", "W3005", "W3010", "--template", path)
		if report, err := lint.CombinedOutput(); err != nil {
			t.Errorf("cfn-lint (installed by tools/install): %v\n%s", err, report)
		}
	})
}
