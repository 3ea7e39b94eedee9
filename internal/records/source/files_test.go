package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/test/harness/expect"
)

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestARunInAFileAndOnStandardInputCountsOnce(t *testing.T) {
	path := writeFile(t, "jobs.psv", header+oneHourJob)
	total, verdict := sum(t, Files{Paths: []string{path, "-"}, Stdin: strings.NewReader(header + oneHourJob)}, march)
	expect.Equal(t, "the total", total, usage.Amount{Jobs: 1, CPUSeconds: 2 * hour, GPUSeconds: hour})
	expect.Equal(t, "the sources", verdict.Sources, []string{"jobs.psv", "standard input"})
}

func TestFilesAreReadInTheirOwnZone(t *testing.T) {
	path := writeFile(t, "jobs.psv", header+job(1, "COMPLETED", "2025-04-01T00:00:00", "2025-04-01T01:00:00", hour))
	total, _ := sum(t, Files{Paths: []string{path}}, march)
	expect.Equal(t, "March's jobs, in UTC", total.Jobs, 0)
	total, _ = sum(t, Files{Paths: []string{path}, Zone: time.FixedZone("east", 2*hour)}, march)
	expect.Equal(t, "March's jobs, two hours east", total.Jobs, 1)
}

func TestAMissingFileIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "none.psv")
	_, err := Files{Paths: []string{path}}.Read(t.Context(), Request{}, func(*usage.Run) {})
	if err == nil || !strings.Contains(err.Error(), "cannot read "+path) {
		t.Errorf("the error is %v", err)
	}
}
