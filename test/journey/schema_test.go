//go:build journey

package journey

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pcluster-accounting/internal/project"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/judge"
)

func TestEachVersionsOwnSchemaAcceptsItsFile(t *testing.T) {
	s := newSite(t, "")
	expect.NoError(t, os.Remove(s.path(project.BaseFile))) // it names an operating system that older versions lack
	options := filepath.Join(t.TempDir(), project.SettingsFile)
	write(t, options, `
network: {compute_zones: 2, public_head_node: true, ssh_from: 203.0.113.0/24}
clusters: [{name: hpc, scaling: best-effort, logs: {compute_nodes: true}}]
`)
	for _, version := range judge.Versions(t) {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			plain := s.render(t, "--preview", "--pcluster-version", version)
			verdicts := judge.Schema(t, version, plain,
				s.render(t, "--preview", "--pcluster-version", version, "--settings", options),
				edited(t, plain, "PasswordSecretArn", "PasswordArn"))
			if verdicts[0].Error != "" || verdicts[1].Error != "" {
				t.Errorf("with the defaults: %s\nwith options: %s", verdicts[0].Error, verdicts[1].Error)
			}
			if !strings.Contains(verdicts[2].Error, "PasswordArn") {
				t.Errorf("want an unknown key to be refused, got %+v", verdicts[2])
			}
		})
	}
}

func TestAnOlderSchemaRefusesNewerKeys(t *testing.T) {
	newer := newSite(t, "").render(t, "--preview", "--pcluster-version", "3.16.1")
	refusal := judge.Schema(t, "3.7.2", newer)[0].Error
	if !strings.Contains(refusal, "ScalingStrategy") || !strings.Contains(refusal, "DatabaseName") {
		t.Errorf("got %q", refusal)
	}
}

func TestPclusterReadsTheUsersValuesUnchanged(t *testing.T) {
	s := newSite(t, "")
	base := s.path(project.BaseFile)
	write(t, base, read(t, base)+`DevSettings:
  Values: [3.10, "3.10", 010, "010", yes, "yes", "48:00:00", 2026-01-02, "=", ~, "caf\u00e9\t#"]
`)
	verdicts := judge.Read(t, base, s.render(t, "--preview"))
	values := func(v judge.Verdict) any {
		file, ok := v.Value.(map[string]any)
		if !ok || file["DevSettings"] == nil {
			t.Fatalf("got %+v", v)
		}
		return file["DevSettings"]
	}
	if diff := cmp.Diff(values(verdicts[0]), values(verdicts[1])); diff != "" {
		t.Error(diff)
	}
}
