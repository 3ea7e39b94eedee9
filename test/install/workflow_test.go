//go:build journey

package install

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/manual"
	"pcluster-accounting/test/harness/tool"
)

// testWorkflow sets a repository up as the manual says, and runs the commands of its workflow.
func testWorkflow(t *testing.T, developer user, downloads string) {
	server := httptest.NewServer(http.FileServer(http.Dir(downloads)))
	defer server.Close()
	checksum, archive, _ := strings.Cut(strings.TrimSpace(developer.run(t, downloads, "cat SHA256SUMS")), "  ")
	variables := map[string]string{"PCACCT_URL": server.URL + "/" + archive, "PCACCT_SHA256": checksum}

	dir := t.TempDir()
	setUp := manual.Read(t, "docs/guides/ci.md").Script(t, "setting-it-up", "snapshots.sh")
	developer.run(t, dir, "git init --quiet && pcacct init\n"+setUp+"git commit --quiet --message Start")
	if result := runWorkflow(t, dir, variables); result.ExitCode != 0 {
		t.Fatalf("the workflow fails on fresh snapshots:\n%s%s", result.Stdout, result.Stderr)
	}

	developer.run(t, dir, "sed -i.old 's/backup_days: 14/backup_days: 21/' pcacct.yaml && git commit --quiet --all --message Change")
	stale := runWorkflow(t, dir, variables)
	expect.Contains(t, stale.Stdout, `"BackupRetentionPeriod": 21`)

	variables["PCACCT_SHA256"] = strings.Repeat("0", len(checksum))
	otherArchive := runWorkflow(t, dir, variables)
	expect.Contains(t, otherArchive.Stdout, "pcacct.tar.gz: FAILED")
	if stale.ExitCode == 0 || otherArchive.ExitCode == 0 {
		t.Errorf("stale snapshots exit %d, and a wrong checksum %d; want both to fail", stale.ExitCode, otherArchive.ExitCode)
	}
}

// runWorkflow runs the steps that have commands on a new runner, up to the first that fails.
func runWorkflow(t *testing.T, repository string, variables map[string]string) (result tool.Result) {
	t.Helper()
	var workflow struct {
		Jobs map[string]struct {
			Steps []struct {
				Run string
				Env map[string]string
			}
		}
	}
	text, err := os.ReadFile(filepath.Join(repository, ".github/workflows/pcacct.yml"))
	expect.NoError(t, err)
	expect.NoError(t, yaml.Unmarshal(text, &workflow))

	runner, workspace, temp := newUser(t), t.TempDir(), t.TempDir()
	runner.run(t, workspace, `git clone --quiet "$FROM" . && touch "$TEMP/path"`, "FROM="+repository, "TEMP="+temp)
	for _, step := range workflow.Jobs["snapshots"].Steps {
		env := []string{"RUNNER_TEMP=" + temp, "GITHUB_PATH=" + temp + "/path"}
		for name, value := range step.Env {
			env = append(env, name+"="+variables[strings.TrimSuffix(strings.TrimPrefix(value, "${{ vars."), " }}")])
		}
		result = runner.try(t, workspace, `while read -r dir; do PATH=$dir:$PATH; done <"$GITHUB_PATH"`+"\n"+step.Run, env...)
		if result.ExitCode != 0 {
			break
		}
	}
	return result
}
