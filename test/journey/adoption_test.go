//go:build journey

package journey

import (
	"regexp"
	"strings"
	"testing"

	"pcluster-accounting/internal/project"
	"pcluster-accounting/test/harness/judge"
)

// runningCluster has a head node that is too small, no Region, hooks of its own and no accounting.
const runningCluster = `Image:
  Os: rhel8
HeadNode:
  InstanceType: t3.small
  Networking:
    SubnetId: subnet-12345678
  Ssh:
    KeyName: admin
  CustomActions:
    OnNodeConfigured:
      Script: https://example.org/configure.sh
    OnNodeUpdated:
      Script: https://example.org/update.sh
Scheduling:
  Scheduler: slurm
  SlurmQueues:
    - Name: gpu
      Networking:
        SubnetIds: [subnet-12345678]
      ComputeResources:
        - Name: g5
          InstanceType: g5.xlarge
`

func TestUpdatePoliciesAcceptAnAdoption(t *testing.T) {
	for _, version := range []string{"3.6.1", "3.11.1", "3.12.0", judge.Current} {
		t.Run(version, func(t *testing.T) {
			s := newSite(t, "")
			t.Parallel()
			running := s.path(project.BaseFile)
			write(t, running, runningCluster)
			render := func(cluster string, args ...string) string {
				write(t, s.path(project.SettingsFile), "clusters: [{name: hpc, "+cluster+"}]")
				return s.render(t, append(args, "--preview", "--pcluster-version", version)...)
			}
			want := func(step string, allowed bool, fleet judge.Fleet, from, to string) {
				t.Helper()
				if patch := judge.UpdateOn(t, version, fleet, from, to); patch.Allowed != allowed || len(patch.Changes) == 0 {
					t.Errorf("%s with the fleet %s: got %+v", step, fleet, patch)
				}
			}

			adopted := render("adopted: true")
			want("adding accounting", true, judge.Stopped, running, adopted)
			want("adding accounting", false, judge.Running, running, adopted)

			release := judge.UpdateOn(t, version, judge.Running, adopted, edited(t, adopted, "- preview\n", "- next\n"))
			warned := strings.Contains(s.pcacct(t, "validate", "--pcluster-version", version).Stderr, "--force-update")
			if overlooked := len(release.Changes) == 0; !release.Allowed || warned != overlooked {
				t.Errorf("a new release: warned %t, got %+v", warned, release)
			}

			// The same cluster, had it come with accounting.
			accounted := edited(t, running, "  SlurmQueues:", databaseOf(t, adopted)+"  SlurmQueues:")
			want("keeping its database", true, judge.Running, accounted, render("adopted: true", "--base", accounted))

			large := edited(t, running, "t3.small", "m6i.large")
			want("not adopted", false, judge.Stopped, large, render("", "--base", large))
		})
	}
}

// databaseOf returns the Database block of a rendered file, inside its SlurmSettings.
func databaseOf(t *testing.T, file string) string {
	block := regexp.MustCompile(`  SlurmSettings:\n    Database:\n(      .*\n)+`).FindString(read(t, file))
	if block == "" {
		t.Fatalf("%s has no database", file)
	}
	return block
}
