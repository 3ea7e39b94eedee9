//go:build journey

package journey

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/manual"
	"pcluster-accounting/test/harness/tool"
)

// manualsDryRun runs the preflight page's dry run as it is written, on a file that was rendered from the unedited starter.
func manualsDryRun(t *testing.T, s *site, file string) {
	folder := t.TempDir()
	expect.NoError(t, os.Symlink(file, filepath.Join(folder, "cluster.yaml")))
	script := `PATH=$1:$PATH` + "\n"
	for _, code := range manual.Read(t, "docs/reference/preflight.md").Code {
		if code.Language == "sh" && strings.Contains(code.Text, "--dryrun") {
			script += code.Text
		}
	}
	said := tool.Run(t, folder, s.env, "bash", "-c", script, "bash", filepath.Dir(tool.Installed(t, "bin/pcluster"))).Stdout
	if !strings.Contains(said, "Request would have succeeded") {
		t.Error(said)
	}
	if strings.Count(said, `"level"`) != 1 || !strings.Contains(said, "KeyPairValidator") {
		t.Errorf("the missing key pair should be pcluster's only remark:\n%s", said)
	}
}
