package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/cloud"
	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/cli"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/traces"
)

var (
	yes      = UpOptions{Yes: true}
	killJobs = UpOptions{Yes: true, KillJobs: true}
)

func TestUpAsksOnceAndThenHasNothingToDo(t *testing.T) {
	w := newWorld(t)
	w.answers = []string{"y"}
	w.up(UpOptions{}).mustSucceed("is not set up for the CDK", "$ cdk deploy", "$ pcluster create-cluster",
		"hpc is CREATE_IN_PROGRESS: 1 resource done, waiting for HeadNodeWaitCondition", "--target "+headNode, "sbatch")
	written, err := os.Stat(filepath.Join(w.dir, project.OutputsFile))
	expect.NoError(t, err)

	w.up(UpOptions{}).mustSucceed("Outcome: unchanged")
	w.mustHaveDone("bootstrap", "deploy", "create")
	if now, _ := os.Stat(filepath.Join(w.dir, project.OutputsFile)); !os.SameFile(now, written) {
		t.Error("the outputs file was written again")
	}
}

func TestUpChangesNothingWithoutConsent(t *testing.T) {
	w := newWorld(t)
	shown := w.up(UpOptions{})
	shown.mustNotRun("Outcome: create", "add --yes")
	if strings.Contains(shown.said, "/cdk-bootstrap/") {
		t.Errorf("cdk asks for what up offers to do:\n%s", shown.said)
	}
	w.answers = []string{""}
	w.up(UpOptions{}).mustNotRun("nothing was changed")
	w.mustHaveDone()

	w = newRunningWorld(t)
	w.addLab()
	w.changeQueue("update-needs-stop")
	w.up(yes).mustRefuse("--kill-running-jobs")
	w.updateAnswer = "update-needs-new-cluster"
	w.up(killJobs).mustRefuse("Outcome: needs a new cluster")
	w.mustHaveDone()
}

// journeys are the runs that are cut short at every call.
var journeys = map[string]struct {
	start func(*testing.T) *world
	want  []string
}{
	"a creation": {newWorld, []string{"bootstrap", "deploy", "create"}},
	"an update that stops the fleet": {
		func(t *testing.T) *world {
			w := newRunningWorld(t)
			w.addLab()
			w.changeQueue("update-needs-stop")
			return w
		},
		[]string{"deploy", fleetStopRequested, "update", fleetStartRequested},
	},
}

// cutShort runs a command in a new world for each call that it makes, and has cut act from that call on.
func cutShort(t *testing.T, start func(*testing.T) *world, cut func(cancel func()) error,
	command func(context.Context, *Operator) error, then func(*world)) {
	for last, isCut := 1, true; isCut; last++ {
		w, calls := start(t), 0
		ctx, cancel := context.WithCancel(t.Context())
		w.beforeCall = func() error {
			calls++
			if calls < last {
				return nil
			}
			return cut(cancel)
		}
		first := w.run(func(o *Operator) error { return command(ctx, o) })
		cancel()
		isCut, w.beforeCall = calls >= last, func() error { return nil }
		then(w)
		if t.Failed() || (!isCut && last < 8) {
			t.Fatalf("cut short at call %d with %v, after:\n%s", last, first.err, first.said)
		}
	}
}

var cuts = map[string]func(cancel func()) error{
	"killed":      func(func()) error { panic(errKilled) },
	"interrupted": func(cancel func()) error { cancel(); return nil },
	"expired":     func(func()) error { return errors.New("ExpiredToken") },
}

func TestARerunFinishesAnUpThatWasCutShortAnywhere(t *testing.T) {
	up := func(ctx context.Context, o *Operator) error { return o.Up(ctx, "", killJobs) }
	for name, journey := range journeys {
		for how, cut := range cuts {
			t.Run(name+", "+how, func(t *testing.T) {
				t.Parallel()
				cutShort(t, journey.start, cut, up, func(w *world) {
					wasStopped := slices.Contains(w.changes, fleetStopRequested)
					if how == "interrupted" && wasStopped && w.fleet[0] != fleetRunning {
						t.Errorf("the fleet was left %s", w.fleet[0])
					}
					if how == "interrupted" && wasStopped && !slices.Contains(w.changes, "update") {
						w.changes = w.changes[:1] // the fleet runs again, so the rerun stops it again
					}
					w.up(killJobs).mustSucceed()
					w.mustHaveDone(journey.want...)
					if _, err := os.Stat(filepath.Join(w.dir, project.OutputsFile)); err != nil || w.fleet[0] != fleetRunning {
						t.Errorf("the fleet is %s, and the outputs file: %v", w.fleet[0], err)
					}
				})
			})
		}
	}
}

func TestAFailedUpdateShowsItsCauseAndStartsTheFleet(t *testing.T) {
	w := newRunningWorld(t)
	w.changeQueue("update-needs-stop")
	w.failingAction = "update-cluster"
	w.up(killJobs).mustRefuse("was rolled back", "HeadNodeWaitCondition CREATE_FAILED", "pcacct: error: there is no room")
	w.mustHaveDone(fleetStopRequested, "update", fleetStartRequested)
}

func TestTheEndOfTheLastUpdateIsNotTakenForThatOfThisOne(t *testing.T) {
	w := newRunningWorld(t)
	w.stacks["hpc"].Status = "UPDATE_COMPLETE"
	w.changeQueue("update-accepted")
	w.isSlow, w.failingAction = true, "update-cluster"
	w.up(yes).mustRefuse("was rolled back")
}

func TestUpOutlastsABriefLossOfTheNetwork(t *testing.T) {
	w := newRunningWorld(t)
	w.changeQueue("update-needs-stop")
	lost := 3
	w.beforeCall = func() error {
		if w.stacks["hpc"].IsBusy() && lost > 0 {
			lost--
			return errors.New("no such host")
		}
		return nil
	}
	w.up(killJobs).mustSucceed("is up")
	w.mustHaveDone(fleetStopRequested, "update", fleetStartRequested)
}

func TestARerunWaitsForABootstrapThatHasBegun(t *testing.T) {
	w := newWorld(t)
	w.isBootstrapped, w.stacks[toolkitStack] = true, &stack{} // its parameter is made before its roles
	w.stacks[toolkitStack].begin("CREATE_IN_PROGRESS", "CREATE_COMPLETE")
	w.up(yes).mustSucceed("CDKToolkit is CREATE_IN_PROGRESS")
	w.mustHaveDone("deploy", "create")
}

func TestUpDeletesNoStorage(t *testing.T) {
	const scratch = "SharedStorage: [{Name: scratch, MountDir: /scratch, StorageType: Efs, EfsSettings: {%s}}]\n"
	without := func(details string) *world {
		w := newRunningWorld(t)
		w.runningFile, w.updateAnswer = fmt.Appendf(w.runningFile, scratch, details), "update-removes-storage"
		return w
	}
	w := without("Encrypted: true")
	w.up(killJobs).mustRefuse("would delete /scratch, the Efs storage scratch")
	w.runningFile = []byte("<Error>AccessDenied</Error>")
	w.up(killJobs).mustRefuse("removes shared storage")
	w.mustHaveDone()

	without("DeletionPolicy: Retain").up(killJobs).mustSucceed("is up")
	without("FileSystemId: fs-1").up(killJobs).mustSucceed("is up")
}

func TestTheEntryOfAClusterStaysUntilItIsDeleted(t *testing.T) {
	w := newRunningWorld(t)
	w.edit(project.SettingsFile, "name: hpc", "name: renamed")
	plan := func(o *Operator) error {
		_, err := o.Plan(t.Context(), "")
		return err
	}
	w.run(plan).mustRefuse("the cluster hpc still exists", "pcacct down hpc")
	delete(w.stacks, "hpc")
	w.run(plan).mustSucceed()
}

func TestTheFleetIsStoppedOnlyWhenAllElseIsReady(t *testing.T) {
	w := newRunningWorld(t)
	w.addLab()
	w.changeQueue("update-needs-stop")
	w.failingAction = "deploy"
	w.up(killJobs).mustNotRun("it went wrong", "the cluster was not touched")
	w.failingAction, w.failsCheck = "", true
	w.up(killJobs).mustRefuse("it is stopped", "preflight failed")
	w.mustHaveDone("deploy")
}

func TestWithoutTheFlagAStoppedFleetStaysStopped(t *testing.T) {
	w := newRunningWorld(t)
	w.fleet = []string{fleetStopped}
	w.changeQueue("update-needs-stop")
	w.up(yes).mustSucceed("Its compute fleet is STOPPED", "--status START_REQUESTED")
	w.mustHaveDone("update")
}

func TestWhatOnlyTheDeploymentRevealsStillNeedsTheFlag(t *testing.T) {
	w := newRunningWorld(t)
	w.edit(project.SettingsFile, "clusters:\n", "clusters:\n  - name: second\n") // its policies do not exist yet
	w.updateAnswer = "update-needs-stop"
	w.up(yes).mustRefuse("Outcome: live update", "checked again once", "With the stack deployed", "--kill-running-jobs")
	w.mustHaveDone("deploy")
}

func TestAFailedCreationShowsItsCauseUntilItIsDeleted(t *testing.T) {
	w := newWorld(t)
	w.failingAction = "create-cluster"
	for range 2 {
		failed := w.up(yes)
		failed.mustRefuse("Failed to execute OnNodeConfigured", "pcacct: error: there is no room", "Fix: do as", "pcacct down hpc")
		if strings.Contains(failed.said, "cancelled") {
			t.Errorf("a cancelled resource is shown as a cause:\n%s", failed.said)
		}
	}
	w.failingAction = ""
	w.down(DownOptions{Confirm: "hpc"}).mustSucceed()
	w.up(yes).mustSucceed("is up")
	w.mustHaveDone("bootstrap", "deploy", "create", "delete", "create")
}

func TestALogIsShownFromItsErrorAndWithoutSignatures(t *testing.T) {
	lines := slices.Repeat([]string{"noise"}, 100)
	lines[50], lines[51] = "ERROR: Access denied for user", "cfn-signal 'https://waitcondition.example/x?X-Amz-Signature=secret'"
	shown := newWorld(t).run(func(o *Operator) error { o.quote("Log", aroundTheError(lines)); return nil })
	shown.mustSay("Access denied", "https://waitcondition.example/x?...")
	if strings.Contains(shown.said, "secret") || strings.Count(shown.said, "\n") > 25 {
		t.Error(shown.said)
	}
}

func TestASuccessorIsCreatedWithoutRollback(t *testing.T) {
	w := newWorld(t)
	w.edit(project.SettingsFile, "    logs:", "    predecessors: [{name: hpc, pcluster_version: 3.16.1}]\n    logs:")
	traces.Month(t, w.archive(), time.Now(), true)
	w.up(yes).mustSucceed("--rollback-on-failure false")
}

func TestWhatUpRefuses(t *testing.T) {
	deleted := func(w *world) { delete(w.stacks, "hpc") }
	for says, change := range map[string]func(*world){
		"would repeat its job ids": func(w *world) { deleted(w); traces.Month(t, w.archive(), time.Now(), false) },
		"must not be created again": func(w *world) {
			deleted(w)
			w.edit(project.SettingsFile, "clusters:\n", "clusters:\n  - {name: hpc-2, predecessors: [{name: hpc, pcluster_version: 3.16.1}]}\n")
		},
		"hpc is retired": func(w *world) {
			traces.Note(t, w.archive(), "hpc", headnode.Retired, headnode.Status{InstanceID: headNode, Time: time.Now()})
		},
		"bootstrapQualifier": func(w *world) {
			w.addLab()
			w.isBootstrapped, w.stacks[toolkitStack] = false, &stack{Stack: cloud.Stack{Status: "CREATE_COMPLETE"}}
		},
		"set adopted: true":               func(w *world) { delete(w.stacks, "pcacct") },
		"start-instances":                 func(w *world) { w.headNodeState = "stopped" },
		"is not a cluster":                func(w *world) { w.stacks["hpc"].Tags = nil },
		"When the first deployment fails": func(w *world) { w.stacks["pcacct"].Status = "ROLLBACK_COMPLETE" },
		"continue-update-rollback":        func(w *world) { w.stacks["hpc"].Status = "UPDATE_ROLLBACK_FAILED" },
		"Unknown field":                   func(w *world) { w.edit(project.BaseFile, "Image:", "Nonsense: 1\nImage:") },
		"was deployed to account 111122223333": func(w *world) {
			w.stacks = nil
			w.edit(project.OutputsFile, account+":policy/parallelcluster-preview-hpc-head", "111122223333:policy/head")
		},
	} {
		w := newRunningWorld(t)
		change(w)
		w.up(killJobs).mustRefuse(says)
		w.mustHaveDone()
	}
}

func TestUpKeepsAClusterFileOfTheUsers(t *testing.T) {
	w := newWorld(t)
	expect.NoError(t, os.Rename(filepath.Join(w.dir, project.BaseFile), filepath.Join(w.dir, "cluster.yaml")))
	w.up(yes).mustNotRun("cluster.yaml is a file of yours")
	w.mustHaveDone()
}

func TestTheRightToolsAreFound(t *testing.T) {
	w := newWorld(t)
	w.versions = map[string]string{"cdk": "2.999.0", "pcluster": "3.16.0"}
	w.missing = map[string]bool{"node": true, "npx": true, "uvx": true}
	w.up(yes).mustNotRun("need Node.js", "https://nodejs.org/dist/")
	w.missing["node"] = false
	w.up(yes).mustNotRun("the cdk on your PATH is 2.999.0", "npm install --global aws-cdk@2.1149.0")
	w.missing["npx"] = false
	w.up(yes).mustNotRun("needs pcluster 3.16.1, but the pcluster on your PATH is 3.16.0", "astral.sh/uv/install.sh")
	w.mustHaveDone()

	w.missing = map[string]bool{"cdk": true, "pcluster": true}
	w.edit(project.SettingsFile, "3.16.1", `"3.16"`)
	w.up(yes).mustSucceed("$ npx --yes aws-cdk@2.1149.0 deploy", "--from 'aws-parallelcluster==3.16.*'")
	w.up(yes).mustSucceed("aws-parallelcluster==3.16.1") // an update needs the cluster's own patch
}

func TestThePinnedCDKIsTheOneThatIsTested(t *testing.T) {
	text, err := os.ReadFile("../../../package.json")
	expect.NoError(t, err)
	if _, version, _ := strings.Cut(cli.CDKPackage, "@"); !strings.Contains(string(text), `"aws-cdk": "`+version+`"`) {
		t.Errorf("package.json does not pin %s", cli.CDKPackage)
	}
}

func TestAnAdoptedClusterIsUpdatedAfterTheFirstDeployment(t *testing.T) {
	w := newRunningWorld(t)
	delete(w.stacks, "pcacct")
	w.edit(project.SettingsFile, "    logs:", "    adopted: true\n    logs:")
	w.edit(project.BaseFile, "m6i.large\n", "m6i.large\n  Networking: {SubnetId: subnet-00000000000000000}\n")
	w.updateAnswer = "update-needs-stop"
	w.up(yes).mustRefuse("Outcome: stop the fleet")
	w.up(killJobs).mustSucceed("is up")
	w.mustHaveDone("deploy", fleetStopRequested, "update", fleetStartRequested)
}
