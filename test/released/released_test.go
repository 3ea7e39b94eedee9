package released

import (
	"encoding/json"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
)

// program is today's pcacct.
var program string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "released")
	if err != nil {
		log.Fatal(err)
	}
	program = filepath.Join(dir, "pcacct")
	if said, err := exec.Command("go", "build", "-o", program, "../../cmd/pcacct").CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, said)
	}
	m.Run()
	if err := os.RemoveAll(dir); err != nil {
		log.Fatal(err)
	}
}

// eachRelease runs a check on a copy of each release's folder.
func eachRelease(t *testing.T, check func(t *testing.T, release string)) {
	dependOnSource(t)
	for _, folder := range glob(t, "testdata/*") {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			release := t.TempDir()
			expect.NoError(t, os.CopyFS(release, os.DirFS(folder)))
			check(t, release)
		})
	}
}

// dependOnSource lists the source's folders, since go test reuses a result unless something that the test read has changed.
func dependOnSource(t *testing.T) {
	for _, folder := range []string{"clusterconfig", "cmd", "constructs", "internal", "scripts", "settings", "test/released"} {
		expect.NoError(t, filepath.WalkDir(tool.InRepo(t, folder), func(_ string, _ fs.DirEntry, err error) error { return err }))
	}
}

func pcacct(t *testing.T, dir string, args ...string) tool.Result {
	t.Helper()
	return pcacctThrough(t, "run.sh", dir, args...)
}

func pcacctThrough(t *testing.T, script, dir string, args ...string) tool.Result {
	t.Helper()
	return tool.Run(t, dir, os.Environ(), tool.InRepo(t, "test/released/site/"+script), append([]string{program}, args...)...)
}

// glob fails if nothing matches, so that a missing folder cannot pass for a kept promise.
func glob(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	expect.NoError(t, err)
	return string(content)
}

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

func parseJSON(t *testing.T, text string) map[string]any {
	t.Helper()
	var document map[string]any
	expect.NoError(t, json.Unmarshal([]byte(text), &document))
	return document
}
