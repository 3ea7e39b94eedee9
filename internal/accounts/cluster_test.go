package accounts

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/fakeslurm"
)

// cluster is what the fake Slurm and getent answer. Edits are accepted, but change no answer.
type cluster struct {
	// associations has account|user|parent and then, optionally, the columns from Fairshare on.
	associations []string
	// defaults has a line of user|account for each user.
	defaults            string
	qos, sshare, squeue string
	// waiting is what squeue says of the pending jobs.
	waiting string
	// sacct holds the jobs by the month that is asked for, such as 2026-04.
	sacct map[string]string
	// getent holds the entries that exist, by a question such as "passwd bob".
	getent      entries
	getentFails bool
	// refuse makes the edits fail whose command line has this text.
	refuse string
	state  state
}

type entries map[string]string

// initialAssociations are those of a new ParallelCluster cluster.
var initialAssociations = []string{"root||", "root|root|", "pcdefault||root", "pcdefault|slurm|", "pcdefault|ec2-user|"}

const showAssocMgr = "scontrol show assoc_mgr flags=assoc,users"

// tables returns the associations as sacctmgr prints them, and as slurmctld prints its copy.
func (c cluster) tables() (database, controller string) {
	controller = "UserName=anyone(5) DefAccount=root DefWckey=\n" // every user has the id 5
	for _, line := range slices.Concat(c.associations, initialAssociations) {
		const columns = 10
		padded := line + strings.Repeat("|", columns-1-strings.Count(line, "|"))
		fields := strings.SplitN(padded, "|", 3)
		account, user, rest := fields[0], fields[1], fields[2]
		database += fmt.Sprintf("hpc|%s|%s||%s\n", account, user, rest)
		if user != "" {
			user += "(5)"
		}
		controller += fmt.Sprintf("ClusterName=hpc Account=%s UserName=%s Partition=\n", account, user)
	}
	return database, controller
}

func (c cluster) start(t *testing.T) *fakeslurm.Slurm {
	fake := fakeslurm.New(t)
	associations, controllerCopy := c.tables()
	for pattern, output := range map[string]string{
		"scontrol show config":                "ClusterName = hpc\nSLURM_VERSION = 24.11.5\n",
		showAssocMgr:                          controllerCopy,
		"scontrol * show partitions":          "",
		"scontrol reconfigure":                "",
		"systemctl restart slurmctld.service": "",
		"sacctmgr * show associations *":      associations,
		"sacctmgr * show accounts *":          "",
		"sacctmgr * show users *":             c.defaults,
		"sacctmgr * show qos *":               c.qos,
		"sacctmgr --immediate *":              "",
		"sshare *":                            c.sshare,
		"squeue * --Format=TimeLimit:*":       c.squeue,
		"squeue * --Format=Reason:*":          c.waiting,
		"sacctmgr show config":                "SlurmDBD configuration:\nPurgeJobAfter = 3 months\n",
		"sacct * --state=RUNNING --format=*":  "",
	} {
		fake.Answer(pattern, output)
	}
	for month, jobs := range c.sacct {
		fake.Answer("sacct * --starttime="+month+"-01T00:00:00 *", jobs)
	}
	if c.refuse != "" {
		fake.Fail("sacctmgr --immediate *"+c.refuse+"*", 1, "no")
	}
	const getentNotFound = 2
	fake.Fail("getent *", getentNotFound, "")
	if c.getentFails {
		fake.Fail("getent *", 1, "")
	}
	for question, entry := range c.getent {
		fake.Answer("getent -- "+question, entry+"\n")
	}
	return fake
}

const rates = "billing: {rates: [{instance_type: c6i.4xlarge, hourly: 0.8}]}\n"

// manager returns a manager of the cluster at noon on 10 May 2026. accounts is the inside of the accounts key.
func (c cluster) manager(t *testing.T, accounts string) (Manager, *fakeslurm.Slurm) {
	t.Helper()
	s, err := settings.Parse("pcacct.yaml", []byte(rates+"clusters: [{name: hpc, accounts: {"+accounts+"}}]"))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	m := Manager{
		Declared:    *cmp.Or(s.Clusters[0].Accounts, &settings.Accounts{}),
		Now:         time.Date(2026, 5, 10, 12, 0, 0, 0, time.UTC),
		DefaultUser: "ec2-user",
		StateFile:   filepath.Join(dir, "accounts.json"),
		SlurmConf:   filepath.Join(dir, "slurm.conf"),
		Currency:    "USD",
		all:         s,
	}
	if err := os.WriteFile(m.SlurmConf, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	c.state.Version = stateVersion
	if err := c.state.write(m.StateFile); err != nil {
		t.Fatal(err)
	}
	return m, c.start(t)
}

func (c cluster) wantPlan(t *testing.T, accounts string, want ...string) *Plan {
	t.Helper()
	m, _ := c.manager(t, accounts)
	return wantChanges(t, m, want...)
}

// wantChanges checks a plan's changes, each written on one line.
func wantChanges(t *testing.T, m Manager, want ...string) *Plan {
	t.Helper()
	plan, err := m.Plan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, change := range plan.Changes {
		got = append(got, strings.ReplaceAll(change.String(), "\n   ", ""))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	return plan
}
