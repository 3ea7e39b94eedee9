//go:build lab

package released

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"pcluster-accounting/test/harness/expect"
)

// The invoice needs the node records that the release wrote. The plan and the balance need its accounts state: since
// that was written, a user has left a group and the counters have grown.
func TestHeadNodeStateIsKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		moveToThisMonth(t, filepath.Join(release, "site/head-node/var/lib/pcacct/accounts.json"))
		checkJSON(t, release, "head-node-commands.txt", "run-on-head-node.sh")
	})
}

// moveToThisMonth changes only dates. The state of a past month would rightly be worked out anew.
func moveToThisMonth(t *testing.T, path string) {
	now := time.Now().UTC()
	state := regexp.MustCompile(`"\d{4}-\d\d"`).ReplaceAllString(read(t, path), now.Format(`"2006-01"`))
	state = regexp.MustCompile(`"\d{4}-01-01T`).ReplaceAllString(state, now.Format(`"2006`)+"-01-01T")
	expect.NoError(t, os.WriteFile(path, []byte(state), 0o600))
}
