//go:build lab

package lab_test

import (
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

// The aws stand-in accepts what we thought the CLI accepts. This shows that the CLI does.
func TestWithTheRealAWSCLI(t *testing.T) {
	t.Parallel()
	l := lab.Boot(t, lab.Options{})
	l.Run("rm /usr/local/bin/aws")
	succeeds(t, l.Create())

	seedOldJobs(l, 1)
	before := oldJobs(l)
	l.Run("sacctmgr -i archive dump")
	expect.Equal(t, "sacct after the purge", oldJobs(l), "")
	succeeds(t, l.RunTimer("upload-archives"))
	loadBack(t, l, archivesInBucket(l))
	expect.Equal(t, "sacct", oldJobs(l), before)
}
