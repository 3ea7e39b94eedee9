//go:build lab

// Package headnode_test follows a head node through reboots and updates, and looks at it as its users do.
package headnode_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/test/lab"
)

const (
	rates = "billing: {rates: [{instance_type: g5.12xlarge, hourly: 4.8}]}\n"
	// Carol coordinates physics, without being one of its users.
	labs = `accounts: {tree: [
      {name: physics, users: [alice], coordinators: [carol], budget: {cpu_hours: 7001, per: year}},
      {name: biology, users: [bob], budget: {cpu_hours: 9002, per: year}},
      {name: office, users: [carol]}]}`
)

// cluster returns a pcacct.yaml with rates, whose one cluster has these lines.
func cluster(lines ...string) string {
	return rates + "clusters:\n  - " + strings.Join(append([]string{"name: hpc"}, lines...), "\n    ") + "\n"
}

// serveAWS answers the doctor's metrics and the question for the database's password.
func serveAWS(l *lab.Lab) {
	l.ServeAWS(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/PutMetricData") {
			w.Header().Set("Smithy-Protocol", "rpc-v2-cbor")
			return
		}
		fmt.Fprint(w, `{"SecretString": "LabPassword1"}`)
	}))
}

// timers names those that are installed.
func timers(l *lab.Lab) []string {
	return strings.Fields(l.Run(`cd /etc/systemd/system; ls pcacct-*.timer | sed 's/^pcacct-//; s/\.timer$//'`))
}

// mondayAgo returns the start of the week that lies so many weeks before the present one.
func mondayAgo(weeks int) time.Time {
	// Weeks since Go's zero time begin on Mondays. For an hour after its end, a week is not reported yet.
	return time.Now().UTC().Add(-time.Hour).Truncate(7*24*time.Hour).AddDate(0, 0, -7*weeks)
}

func succeeds(t *testing.T, r lab.Result) {
	t.Helper()
	if r.Code != 0 {
		t.Error(r)
	}
}
