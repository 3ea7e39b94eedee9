//go:build lab

package lab_test

import (
	"io"
	"net/http"
	"testing"

	"pcluster-accounting/test/lab"
)

// The aws stand-in accepts what we thought the CLI accepts. This shows that the CLI does.
func TestWithTheRealAWSCLI(t *testing.T) {
	t.Parallel()
	l := lab.Boot(t, lab.Options{})
	l.Run("rm /usr/local/bin/aws")
	l.ServeAWS(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		script := map[string]string{http.MethodGet: `cat "$1"`, http.MethodPut: `install -D /dev/null "$1"; cat >"$1"`}[request.Method]
		body, err := io.ReadAll(request.Body)
		r := l.Feed(string(body), script, "/srv/s3"+request.URL.Path)
		if err != nil || script == "" || r.Code != 0 {
			w.WriteHeader(http.StatusForbidden)
		}
		_, _ = io.WriteString(w, r.Stdout) // the CLI reports a short answer
	}))
	succeeds(t, l.Create())

	seedOldJobs(l, 1)
	before := oldJobs(l)
	l.Run("sacctmgr -i archive dump")
	equal(t, "sacct after the purge", oldJobs(l), "")
	succeeds(t, l.RunTimer("upload-archives"))
	loadBack(t, l, archivesInBucket(l))
	equal(t, "sacct", oldJobs(l), before)
}
