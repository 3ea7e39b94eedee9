package accounts

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/settings"
)

// world is what the stand-ins for Slurm's commands and getent print. They change nothing.
type world struct {
	// associations has account|user|parent and then, optionally, the columns from Fairshare on.
	associations []string
	defaults     string
	qos          string
	sshare       string
	squeue       string
	sacct        string    // a script
	getent       string    // the cases of a script, on "DATABASE KEY"
	refuse       string    // a pattern of the sacctmgr calls that fail, or reconfigure
	copyHas      [2]string // in slurmctld's copy of the associations, the second text in place of the first
	ledger       ledger
}

var stock = []string{"root||", "root|root|", "pcdefault||root", "pcdefault|slurm|", "pcdefault|ec2-user|"}

// manager returns a manager in that world at noon on 10 May 2026, and the file where its edits are logged.
func (w world) manager(t *testing.T, accounts string) (m Manager, log string) {
	t.Helper()
	dir := t.TempDir()
	var rows, known string
	for _, line := range append(w.associations, stock...) {
		f := strings.SplitN(line+strings.Repeat("|", 9-strings.Count(line, "|")), "|", 3)
		rows += "hpc|" + f[0] + "|" + f[1] + "||" + f[2] + "\n"
		user := f[1]
		if user != "" {
			user += "(5)"
		}
		known += "ClusterName=hpc Account=" + f[0] + " UserName=" + user + " Partition=\n"
	}
	log = filepath.Join(dir, "log")
	for name, script := range map[string]string{
		"scontrol": `case "$*" in *assoc_mgr*) printf '` + strings.Replace(known, w.copyHas[0], w.copyHas[1], 1) + `';;
			reconfigure) echo "$*" >>` + log + `; [ "$*" != "` + w.refuse + `" ];; *) echo ClusterName = hpc; esac`,
		"systemctl": `echo "$*" >>` + log,
		"sshare":    "printf '" + w.sshare + "'",
		"squeue":    "printf '" + w.squeue + "'",
		"sacct":     w.sacct,
		"getent":    `case "$2 $3" in ` + w.getent + ` *) exit 2; esac`,
		"sacctmgr": `case "$*" in *"show associations"*) printf '` + rows + `';; *"show users"*) printf '` + w.defaults + `';;
			*"show qos"*) printf '` + w.qos + `';; *show*) ;;
			*"` + cmp.Or(w.refuse, "nothing") + `"*) echo "$*" >>` + log + `; echo no >&2; exit 1;; *) echo "$*" >>` + log + `; esac`,
		"slurm.conf": "",
		"log":        "",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
	s, err := settings.Parse("pcacct.yaml", []byte("clusters: [{name: hpc, accounts: {"+accounts+"}}]"))
	if err != nil {
		t.Fatal(err)
	}
	m = Manager{
		Declared: *s.Clusters[0].Accounts, Now: time.Date(2026, 5, 10, 12, 0, 0, 0, time.UTC), DefaultUser: "ec2-user",
		LedgerFile: filepath.Join(dir, "ledger"), SlurmConf: filepath.Join(dir, "slurm.conf"),
	}
	w.ledger.Version = ledgerVersion
	if err := w.ledger.write(m.LedgerFile); err != nil {
		t.Fatal(err)
	}
	return m, log
}

func (w world) wantPlan(t *testing.T, accounts string, want ...string) *Plan {
	t.Helper()
	m, _ := w.manager(t, accounts)
	plan, err := m.Plan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range plan.Changes {
		got = append(got, strings.ReplaceAll(c.String(), "\n   ", ""))
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	return plan
}
