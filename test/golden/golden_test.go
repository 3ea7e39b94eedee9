package golden_test

import (
	"path/filepath"
	"testing"

	"pcluster-accounting/test/golden"
)

type recorder struct {
	testing.TB
	failed bool
}

func (r *recorder) Errorf(string, ...any) { r.failed = true }

func TestOnlyAnUnchangedSnapshotPasses(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "snapshot.txt")
	for _, step := range []struct {
		name, update, got string
		fails             bool
	}{
		{"missing", "", "one", true},
		{"created", "1", "one", true},
		{"equal", "", "one", false},
		{"different", "", "two", true},
		{"left alone by a failure", "1", "one", false},
		{"updated", "1", "two", true},
		{"equal after the update", "", "two", false},
	} {
		t.Setenv("UPDATE_SNAPSHOTS", step.update)
		r := &recorder{TB: t}
		golden.Check(r, path, []byte(step.got))
		if r.failed != step.fails {
			t.Errorf("%s: failed = %v, want %v", step.name, r.failed, step.fails)
		}
	}
}
