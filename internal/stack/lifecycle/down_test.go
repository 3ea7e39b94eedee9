package lifecycle

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/cloud"
	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/traces"
)

var confirmed = DownOptions{Confirm: "hpc"}

func (w *world) note(event headnode.Event, status headnode.Status) {
	status.InstanceID = headNode
	traces.Note(w.t, w.archive(), "hpc", event, status)
}

// retiresBy sets what the head node does before its retire script succeeds.
func (w *world) retiresBy(store func()) {
	w.onRetire = func() cloud.Command {
		store()
		return cloud.Command{Status: "Success"}
	}
}

func newRetirableWorld(t *testing.T) *world {
	w := newRunningWorld(t)
	w.retiresBy(func() { w.note(headnode.Retired, headnode.Status{Time: time.Now()}) })
	return w
}

func TestDownHasTheNameTypedFirst(t *testing.T) {
	w := newRetirableWorld(t)
	w.down(DownOptions{}).mustNotRun("/home", "--confirm hpc")
	w.answers = []string{"yes", "hpc"}
	w.down(DownOptions{}).mustNotRun(`"yes" is not the cluster's name`)
	w.mustHaveDone()

	done := w.down(DownOptions{})
	done.mustSucceed("its records are in the archive bucket", "hpc is deleted")
	w.down(DownOptions{}).mustSucceed("There is no cluster hpc")
	w.mustHaveDone("retire", "delete")
	if strings.Contains(done.said, "Signature") {
		t.Errorf("the signed address was shown:\n%s", done.said)
	}
}

func TestARerunFinishesADownThatWasCutShortAnywhere(t *testing.T) {
	down := func(ctx context.Context, o *Operator) error { return o.Down(ctx, "", confirmed) }
	for _, cut := range cuts {
		cutShort(t, newRetirableWorld, cut, down, func(w *world) {
			w.down(confirmed).mustSucceed()
			w.changes = slices.Compact(w.changes) // retiring twice does no harm
			w.mustHaveDone("retire", "delete")
		})
	}
}

func TestDownKeepsAClusterWithoutProof(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*world)
		says   string
	}{
		"no SSM agent":    {func(*world) {}, "Systems Manager cannot reach"},
		"nothing arrives": {func(w *world) { w.retiresBy(func() {}) }, "does not show that its records have arrived"},
		"a stopped node":  {func(w *world) { w.headNodeState = "stopped" }, "start-instances"},
		"a dead SSM agent": {
			func(w *world) {
				w.onRetire = func() cloud.Command { return cloud.Command{Status: "InProgress", IsUndelivered: true} }
			},
			"Systems Manager cannot reach",
		},
		"a broken stack whose head node is not seen": {
			func(w *world) { w.stacks["hpc"].Status, w.headNodeState = "UPDATE_ROLLBACK_FAILED", "" }, "does not show",
		},
		"a month that was closed as final before the node stopped": {
			func(w *world) {
				traces.Month(t, w.archive(), time.Now(), true)
				w.headNodeState = "stopped"
			},
			"start-instances",
		},
		"a job runs": {
			func(w *world) {
				w.onRetire = func() cloud.Command { return cloud.Command{Status: "Failed", Output: "2 jobs still wait or run"} }
			},
			"2 jobs still wait or run",
		},
		"only the predecessor's proof": {
			func(w *world) {
				w.retiresBy(func() {})
				traces.Month(t, w.archive(), time.Now().Add(-2*time.Hour), true)
				traces.Note(t, w.archive(), "hpc", headnode.Retired, headnode.Status{InstanceID: "i-earlier"})
			},
			"does not show",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRunningWorld(t)
			test.change(w)
			w.down(confirmed).mustRefuse(test.says)
			w.changes = slices.DeleteFunc(w.changes, func(change string) bool { return change == "retire" })
			w.mustHaveDone()
			w.down(DownOptions{Confirm: "hpc", SkipRetire: true}).mustSucceed("NOT be retired")
			w.mustHaveDone("delete")
		})
	}
}

func TestDownLeavesAnotherProjectsClusterAtWork(t *testing.T) {
	w := newRetirableWorld(t)
	delete(w.stacks, "pcacct")
	w.down(confirmed).mustRefuse("another project's")
	w.mustHaveDone()
}

func TestAHeadNodeOfTheFirstReleaseProvesItByItsFinalMonth(t *testing.T) {
	w := newRunningWorld(t)
	w.retiresBy(func() { traces.Month(t, w.archive(), time.Now(), true) })
	w.down(confirmed).mustSucceed("hpc is deleted")
}

func TestAClusterThatWasRetiredEarlierIsDeletedWithItsHeadNodeOff(t *testing.T) {
	w := newRetirableWorld(t)
	w.down(DownOptions{Confirm: "hpc", RetireOnly: true}).mustSucceed("Nothing is deleted")
	w.mustHaveDone("retire")
	w.headNodeState, w.versions = "stopped", map[string]string{"pcluster": "3.17.0"}
	w.failingAction = "delete-cluster"
	w.down(confirmed).mustRefuse("DELETE_FAILED")
	w.failingAction = ""
	w.down(confirmed).mustSucceed("$ pcluster delete-cluster")
	w.mustHaveDone("retire", "delete", "delete")
}

func TestDownNamesTheStorageOfTheRunningCluster(t *testing.T) {
	w := newRunningWorld(t)
	w.runningFile = append(w.runningFile, `SharedStorage:
  - {Name: scratch, MountDir: scratch, StorageType: FsxLustre, FsxLustreSettings: {StorageCapacity: 1200}}
  - {Name: kept, MountDir: /kept, StorageType: Ebs, EbsSettings: {DeletionPolicy: Retain}}
  - {Name: homes, MountDir: /home, StorageType: Efs, EfsSettings: {FileSystemId: fs-1}}
`...)
	w.down(DownOptions{}).mustNotRun("every other node\n  /scratch, the FsxLustre storage scratch\nThe stack")
	w.runningFile = []byte("<Error>AccessDenied</Error>")
	w.down(DownOptions{}).mustNotRun("/home", "any shared storage")
}

func TestStatus(t *testing.T) {
	status := func(w *world) result {
		return w.run(func(o *Operator) error {
			found, err := o.Status(t.Context(), "")
			expect.NoError(t, err)
			return found.WriteText(o.Out)
		})
	}
	status(newWorld(t)).mustSucceed("pcacct is not deployed", "does not exist")

	w := newRunningWorld(t)
	status(w).mustSucceed("Database  pcacct is available", "CREATE_COMPLETE  RUNNING  3.16.1   not reported  not reported  none")

	w.note(headnode.Applied, headnode.Status{Release: w.stacks["pcacct"].Outputs[outputs.Release]})
	w.note(headnode.Checked, headnode.Status{Time: time.Now().Add(-3 * time.Hour), Failed: 1, Warned: 2})
	traces.Month(t, w.archive(), time.Date(2026, 2, 10, 0, 0, 0, 0, time.UTC), false)
	traces.Month(t, w.archive(), time.Date(2026, 3, 10, 0, 0, 0, 0, time.UTC), false)
	status(w).mustSucceed("current  1 fail, 2 warn, 3 hours ago  2026-03")

	w.edit(project.SettingsFile, "backup_days: 14", "backup_days: 21")
	status(w).mustSucceed("the settings have changed since")
	w.deploy()
	w.missing = map[string]bool{"pcluster": true, "uvx": true}
	status(w).mustSucceed("unknown  3.16.1   behind", "there is no pcluster on your PATH")
	w.mustHaveDone()
}
