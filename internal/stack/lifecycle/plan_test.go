package lifecycle

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/cli"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/traces"
)

func TestEachOutcome(t *testing.T) {
	for says, test := range map[string]struct {
		change func(*world)
		want   Outcome
	}{
		"match your files":            {func(*world) {}, Unchanged},
		"It does not exist":           {func(w *world) { delete(w.stacks, "hpc") }, Create},
		"physics on hpc is added":     {(*world).addLab, LiveUpdate},
		"(needs the fleet stopped)":   {func(w *world) { w.changeQueue("update-needs-stop") }, StopFleet},
		"InstanceType  (needs a new ": {func(w *world) { w.changeQueue("update-needs-new-cluster") }, NewCluster},
		"pcluster_version  (needs a ": {func(w *world) { w.stacks["hpc"].Tags[versionTag] = "3.14.2" }, NewCluster},
		"from 32\n    to   8":         {func(w *world) { w.changeQueue("update-shrinks-3.6.1") }, StopFleet},
		"--force-update true": {
			func(w *world) {
				traces.Note(t, w.archive(), "hpc", headnode.Applied, headnode.Status{Release: "older"})
			}, Unchanged,
		},
	} {
		w := newRunningWorld(t)
		test.change(w)
		plan, shown := w.plan()
		shown.mustSucceed(says)
		w.mustHaveDone()
		if plan.Outcome != test.want || !strings.HasSuffix(shown.said, outcomeWords[test.want]+"\n") {
			t.Errorf("want it to end in %s, got:\n%s", test.want, shown.said)
		}
	}
}

func TestSettingsAreComparedWithThoseThatTheHeadNodeRuns(t *testing.T) {
	w := newRunningWorld(t)
	traces.Note(t, w.archive(), "hpc", headnode.Applied, headnode.Status{Release: w.stacks["pcacct"].Outputs[outputs.Release]})
	w.addLab()
	w.deploy()
	_, shown := w.plan()
	shown.mustSucceed("Stack\n  No changes.", "The account physics on hpc is added, with users alice.")
}

// The refusals are from pcluster's config/update_policy.py.
func TestRefusalsAreReadFromTheirWords(t *testing.T) {
	for refusal, want := range map[string][2]Outcome{ // without login nodes, and with
		"All compute nodes must be stopped or QueueUpdateStrategy must be set":                {StopFleet, StopFleet},
		"The update is not supported when compute or login nodes are running":                 {StopFleet, ""},
		"The update is not supported when login nodes are running":                            {"", ""},
		"All login and compute nodes must be stopped":                                         {StopFleet, ""},
		"Update actions are not currently supported for the 'Os' parameter":                   {NewCluster, NewCluster},
		"The /home directory cannot be changed during an update":                              {NewCluster, NewCluster},
		"To perform this update action, the head node must be in a stopped state. Stop the c": {"", ""},
	} {
		if got := [2]Outcome{remedy(refusal, false), remedy(refusal, true)}; got != want {
			t.Errorf("%s: got %q, want %q", refusal, got, want)
		}
	}
}

func TestOnlyLoginNodesThatRunAreCounted(t *testing.T) {
	for described, want := range map[string]cli.LoginNodes{
		`{"status": "active", "healthyNodes": 1, "unhealthyNodes": 1}`:                 2,
		`[{"poolName": "a", "healthyNodes": 2}, {"poolName": "b", "healthyNodes": 1}]`: 3,
		`[{"poolName": "a", "healthyNodes": 0, "unhealthyNodes": 0}]`:                  0,
	} {
		var got cli.LoginNodes
		if err := json.Unmarshal([]byte(described), &got); err != nil || got != want {
			t.Errorf("%s: got %d (%v), want %d", described, got, err, want)
		}
	}
}

func TestAClusterNewerThanItsSettingsIsDescribedByItsOwnPcluster(t *testing.T) {
	w := newRunningWorld(t)
	w.edit(project.SettingsFile, "3.16.1", "3.14.2")
	_, shown := w.plan()
	shown.mustSucceed("$ pcluster describe-cluster", "Outcome: needs a new cluster")
}

func TestDifferencesInWords(t *testing.T) {
	parse := func(text string) *settings.Settings {
		s, err := settings.Parse("pcacct.yaml", []byte(text))
		expect.NoError(t, err)
		return s
	}
	got := differences(parse(`
billing: {rates: [{instance_type: c6i.2xlarge, hourly: 0.34}]}
clusters:
  - name: hpc
    accounts:
      tree:
        - {name: physics, users: [alice, bob], qos: [normal, long], budget: {cpu_hours: 1000000, per: month}}
        - {name: history}
      qos: [{name: long}]
`), parse(`
database: {backup_days: 21}
billing: {rates: [{instance_type: c6i.2xlarge, hourly: 0.36}, {instance_type: c6i.2xlarge, purchase: spot, hourly: 0.10, from: 2026-03-01}]}
clusters:
  - name: hpc
    accounts:
      tree:
        - {name: chemistry, users: [carol], shares: 2}
        - {name: physics, users: [alice, dave], qos: [long, normal], budget: {cpu_hours: 2000000, gpu_hours: 5, per: month}}
      qos: [{name: long}]
`))
	want := []string{
		"The stack changes: database.backup_days goes from 14 to 21.",
		"The on-demand rate of c6i.2xlarge changes: hourly goes from 0.34 to 0.36.",
		"The spot rate of c6i.2xlarge from 2026-03-01 is added, with hourly 0.10.",
		"The account chemistry on hpc is added, with shares 2; users carol.",
		"The account physics on hpc changes: qos goes from normal, long to long, normal; users gains dave; users loses bob.",
		"The budget of physics on hpc changes: cpu_hours goes from 1000000 to 2000000; gpu_hours goes from unset to 5.",
		"The account history on hpc is no longer in the settings.",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", strings.Join(got, "\n"))
	}
}

func TestZonesAreCheckedBeforeTheFirstDeployment(t *testing.T) {
	w := newWorld(t)
	w.zonesOf = map[string][]string{"g5.xlarge": {"us-east-1a", "us-east-1c"}}
	_, shown := w.plan()
	shown.mustSucceed("will be in us-east-1a", "zones: [us-east-1a, us-east-1c]")

	w.zonesOf = map[string][]string{"g5.xlarge": {"us-east-1c"}, "c6i.2xlarge": {"us-east-1a"}}
	w.up(yes).mustRefuse("no zone of us-east-1 offers every", "c6i.2xlarge is in us-east-1a; g5.xlarge is in us-east-1c")

	const proposed = "zones: [us-east-1c, us-east-1a]"
	delete(w.zonesOf, "c6i.2xlarge")
	w.up(yes).mustRefuse("us-east-1a does not offer g5.xlarge", proposed)
	w.mustHaveDone()
	w.edit(project.SettingsFile, "network:\n", "network:\n  "+proposed+"\n")
	w.up(yes).mustSucceed("is up")
}

func TestAQueueThatStaysInOneZoneNeedsItsTypeInTheFirst(t *testing.T) {
	w := newWorld(t)
	w.edit(project.SettingsFile, "network:\n", "network:\n  compute_zones: 2\n")
	w.zonesOf = map[string][]string{"g5.xlarge": {"us-east-1b"}}
	w.edit(project.BaseFile, "- Name: gpu\n", "- Name: gpu\n      Networking: {PlacementGroup: {Enabled: true}}\n")
	w.up(yes).mustRefuse("us-east-1a does not offer g5.xlarge", "zones: [us-east-1b, us-east-1a]")
}
