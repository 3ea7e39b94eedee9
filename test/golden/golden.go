// Package golden compares a test's result with a snapshot that is kept in the repository.
package golden

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Check fails the test unless got equals the file at path.
//
// With UPDATE_SNAPSHOTS=1 it rewrites a file that differs and still fails, so that no automated
// run can approve a change.
func Check(t testing.TB, path string, got []byte) {
	t.Helper()
	want, err := os.ReadFile(path)
	switch {
	case err == nil && bytes.Equal(want, got):
	case os.Getenv("UPDATE_SNAPSHOTS") == "1":
		if err := write(path, got); err != nil {
			t.Errorf("cannot update the snapshot: %v", err)
			return
		}
		t.Errorf("updated %s: review the change, then run the test again", path)
	case err != nil:
		t.Errorf("%v; to create the snapshot, run with UPDATE_SNAPSHOTS=1", err)
	default:
		t.Errorf("%s differs (-snapshot +got); to accept this, run with UPDATE_SNAPSHOTS=1\n%s",
			path, cmp.Diff(strings.Split(string(want), "\n"), strings.Split(string(got), "\n")))
	}
}

func write(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}
