//go:build journey

package journey

import (
	"path/filepath"
	"strings"
	"testing"

	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/test/harness/judge"
	"pcluster-accounting/test/harness/moto"
)

// TestDefaults takes the files that pcacct init writes through a cluster's life. Its steps share
// one deployment, and each leaves it as the next one needs it.
func TestDefaults(t *testing.T) {
	s := newSite(t, "")
	t.Parallel()
	s.bootstrap(t)
	s.deploy(t)
	file := s.render(t)
	s.mustPassPreflight(t, "hpc")
	s.mustPassDryRun(t, "hpc", file)

	t.Run("the manual's dry run passes", func(t *testing.T) { manualsDryRun(t, s, file) })
	t.Run("the dry run can fail", func(t *testing.T) { dryRunControls(t, s, withKeyPair(t, file)) })
	t.Run("updates", func(t *testing.T) { updates(t, s) })
	t.Run("preflight can fail", func(t *testing.T) { preflightControls(t, s) })
}

// TestOtherSettings makes the same journey for every cluster of each folder in testdata.
func TestOtherSettings(t *testing.T) {
	files, err := filepath.Glob(filepath.Join("testdata", "*", project.SettingsFile))
	if err != nil || len(files) == 0 {
		t.Fatalf("found no settings in testdata: %v", err)
	}
	t.Parallel()
	for _, file := range files {
		folder := filepath.Dir(file)
		t.Run(filepath.Base(folder), func(t *testing.T) {
			s := newSite(t, folder)
			s.bootstrap(t)
			s.deploy(t)
			for _, cluster := range s.settings(t).Clusters {
				s.mustPassPreflight(t, cluster.Name)
				s.mustPassDryRun(t, cluster.Name, s.render(t, cluster.Name))
			}
			if filepath.Base(folder) == "two-clusters" {
				t.Run("the bill is exported", func(t *testing.T) { billExport(t, s) })
				t.Run("a warning reaches only its lab", func(t *testing.T) { warnings(t, s) })
			}
		})
	}
}

func dryRunControls(t *testing.T, s *site, file string) {
	for _, mistake := range []struct{ old, replacement, validator string }{
		{"AccountingStorageTRES", "SlurmctldParameters", "CustomSlurmSettingsValidator"},
		{s.output(t, outputs.DatabaseClientSecurityGroup), "sg-0123456789abcdef0", "SecurityGroupsValidator"},
		{"entry.sh", "missing.sh", "UrlValidator"}, // only a warning
	} {
		accepted, said := judge.DryRun(t, s.env, "hpc", edited(t, file, mistake.old, mistake.replacement))
		if accepted || !strings.Contains(said, mistake.validator) {
			t.Errorf("with %s, want a refusal by %s, got:\n%s", mistake.replacement, mistake.validator, said)
		}
	}
}

func TestAResourceThatMotoWouldSkipFailsTheDeployment(t *testing.T) {
	result := moto.Start(t).Call(t, "cloudformation", "create_stack", map[string]any{
		"StackName": "unknown", "TemplateBody": `{"Resources": {"Thing": {"Type": "AWS::Braket::Thing"}}}`,
	})
	if !strings.Contains(result.Stderr, "no model of AWS::Braket::Thing") {
		t.Errorf("got %+v", result)
	}
}
