package lifecycle

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pcluster-accounting/internal/cloud"
	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/internal/stack/release"
	"pcluster-accounting/test/harness/expect"
)

// The files in testdata are what the CDK CLI 2.1149.0 and pcluster 3.16.1 answered on moto. Only the head node's id
// and the signed address of the cluster's file were replaced, and the manifest and Node's warnings were cut.
// update-shrinks-3.6.1 is from that version. It and update-removes-storage come from pcluster's code, called without AWS.

var errExit1 = errors.New("exit status 1")

func (w *world) recorded(name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	expect.NoError(w.t, err)
	return string(text)
}

func (w *world) runTool(cmd *exec.Cmd) error {
	if err := w.beforeCall(); err != nil {
		return err
	}
	args := cmd.Args
	if w.missing[args[0]] {
		return exec.ErrNotFound
	}
	var said string
	var err error
	switch args[0] {
	case "cdk":
		said, err = w.cdk(args[1], w.versions["cdk"])
	case "npx":
		said, err = w.cdk(args[3], "")
	case "pcluster":
		said, err = w.pcluster(args[1:], w.versions["pcluster"])
	case "uvx":
		said, err = w.pcluster(args[slices.Index(args, "pcluster")+1:], "")
	}
	_, _ = io.WriteString(cmd.Stdout, said)
	return err
}

func (w *world) cdk(action, version string) (string, error) {
	switch action {
	case "--version":
		return strings.Replace(w.recorded("cdk-version.txt"), "2.1149.0", cmp.Or(version, "2.1149.0"), 1), nil
	case "diff":
		return w.diff(), nil
	case "bootstrap":
		w.isBootstrapped = true
	case "deploy":
		if toolkit := w.stacks[toolkitStack]; !w.isBootstrapped || w.failingAction == action || (toolkit != nil && toolkit.IsBusy()) {
			return "it went wrong", errExit1
		}
		w.deploy()
	}
	w.changes = append(w.changes, action)
	return "", nil
}

// synthesize returns the real release of today's settings, and the outputs that deploying it gives.
func (w *world) synthesize() (*release.Release, map[string]string) {
	s, err := project.LoadSettings(filepath.Join(w.dir, project.SettingsFile))
	expect.NoError(w.t, err)
	for _, arch := range []string{"amd64", "arm64"} {
		expect.NoError(w.t, os.WriteFile(filepath.Join(w.buckets, release.BinaryName(arch)), []byte(arch), 0o644))
	}
	current, err := release.New(s, w.buckets)
	expect.NoError(w.t, err)
	values := outputs.Placeholders(s, region)
	values[outputs.Release], values[outputs.SettingsDigest] = current.Hash, outputs.Digest(s)
	values[outputs.ArchiveBucket], values[outputs.DatabaseIdentifier] = "archive", "pcacct"
	return current, values
}

func (w *world) diff() string {
	_, values := w.synthesize()
	declared := map[string]any{}
	for name, value := range values {
		declared[name] = map[string]any{"Value": map[string]string{"Ref": name}}
		if name == outputs.Release || name == outputs.SettingsDigest {
			declared[name] = map[string]any{"Value": value}
		}
	}
	template, err := json.Marshal(map[string]any{"Outputs": declared})
	expect.NoError(w.t, err)
	assembly := store.Folder(filepath.Join(w.dir, "cdk.out"))
	expect.NoError(w.t, assembly.Write(w.t.Context(), "pcacct.template.json", template))
	expect.NoError(w.t, assembly.Write(w.t.Context(), "manifest.json", []byte(w.recorded("manifest.json"))))
	if deployed := w.stacks["pcacct"]; deployed != nil && deployed.Outputs[outputs.Release] == values[outputs.Release] {
		return w.recorded("diff-none.txt")
	}
	if !w.isBootstrapped {
		return w.recorded("not-bootstrapped.txt") + w.recorded("diff-lab.txt")
	}
	return w.recorded("diff-lab.txt")
}

// deploy leaves no outputs file, as if cdk were killed at its very end.
func (w *world) deploy() {
	current, values := w.synthesize()
	for key, content := range current.Files {
		expect.NoError(w.t, store.Folder(filepath.Join(w.buckets, values[outputs.NodeFilesBucket])).Write(w.t.Context(), key, content))
	}
	w.stacks["pcacct"] = &stack{Stack: cloud.Stack{Status: "UPDATE_COMPLETE", Outputs: values}}
}

func (w *world) pcluster(args []string, version string) (string, error) {
	flag := func(name string) string { return args[slices.Index(args, name)+1] }
	switch action := args[0]; {
	case action == "version":
		return strings.Replace(w.recorded("version.json"), "3.16.1", cmp.Or(version, "3.16.1"), 1), nil
	case action == "describe-cluster":
		return w.describe(), nil
	case action == "list-cluster-log-streams":
		return w.recorded("log-streams.json"), nil
	case action == "get-cluster-log-events" && !slices.Contains(args, "--next-token"):
		return `{"events": [], "prevToken": "b/1"}`, nil
	case action == "get-cluster-log-events":
		return w.recorded("log-events.json"), nil
	case w.stacks["hpc"] != nil && w.stacks["hpc"].IsBusy():
		w.t.Errorf("pcluster refuses %s while the cluster is %s", action, w.stacks["hpc"].Status)
		return "", errExit1
	case action == "update-compute-fleet":
		w.requestFleet(flag("--status"))
		return w.recorded("fleet.json"), nil
	case action == "delete-cluster" && w.stacks["hpc"].Status == "ROLLBACK_COMPLETE": // it is gone at once
		w.changes = append(w.changes, "delete")
		delete(w.stacks, "hpc")
		return `{"message": "Cluster 'hpc' does not exist or belongs to an incompatible ParallelCluster major version."}`, errExit1
	case action == "delete-cluster":
		w.changes = append(w.changes, "delete")
		w.stacks["hpc"].begin("DELETE_IN_PROGRESS", map[bool]string{true: "DELETE_FAILED"}[w.failingAction == action])
		return w.recorded("deleted.json"), nil
	default:
		file, err := os.ReadFile(filepath.Join(w.dir, flag("--cluster-configuration")))
		expect.NoError(w.t, err)
		return w.createOrUpdate(action, file, slices.Contains(args, "--dryrun"))
	}
}

func (w *world) describe() string {
	status := w.fleet[0]
	if len(w.fleet) > 1 {
		w.fleet = w.fleet[1:]
	}
	if w.stacks["hpc"].Status == "ROLLBACK_COMPLETE" {
		return w.recorded("described-failed.json")
	}
	described := w.recorded("described.json")
	if w.headNodeState == "" {
		described = strings.Replace(described, `"headNode"`, `"unseen"`, 1)
	}
	return strings.NewReplacer(`"RUNNING"`, `"`+status+`"`, `"running"`, `"`+w.headNodeState+`"`, "SIGNED-ADDRESS", w.web+"/?Signature=x").
		Replace(described)
}

func (w *world) requestFleet(request string) {
	course := map[string][]string{
		fleetStopRequested:  {fleetStopRequested, "STOPPING", fleetStopped},
		fleetStartRequested: {fleetStartRequested, "STARTING", fleetRunning},
	}[request]
	if slices.Contains(course, w.fleet[0]) {
		return
	}
	if len(w.fleet) > 1 {
		w.t.Errorf("%s while the fleet is %s", request, w.fleet[0])
	}
	w.fleet = course
	w.changes = append(w.changes, request)
}

func (w *world) createOrUpdate(action string, file []byte, isDryRun bool) (string, error) {
	isCreation := action == "create-cluster"
	switch {
	case bytes.Contains(file, []byte("Nonsense")):
		return w.recorded("invalid.json"), errExit1
	case isCreation && w.stacks["hpc"] != nil && w.stacks["hpc"].Exists():
		w.t.Error("the cluster is created twice")
		return "", errExit1
	case isCreation && isDryRun:
		return w.recorded("create-accepted.json"), errExit1
	case isCreation:
		w.stacks["hpc"] = &stack{Stack: cloud.Stack{Created: time.Now().Add(-time.Hour), Tags: map[string]string{versionTag: "3.16.1"}}}
		w.fleet = []string{fleetRunning}
		w.begin(action, file, "CREATE", "ROLLBACK_COMPLETE")
		return w.recorded("created.json"), nil
	case bytes.Equal(file, w.runningFile):
		return w.recorded("update-no-changes.json"), errExit1
	case w.updateAnswer == "update-needs-new-cluster" || (w.updateAnswer != "update-accepted" && w.fleet[0] != fleetStopped):
		return w.recorded(w.updateAnswer + ".json"), errExit1
	case isDryRun:
		return w.recorded("update-accepted.json"), errExit1
	default:
		w.begin(action, file, "UPDATE", updateRolledBack)
		return w.recorded("updated.json"), nil
	}
}

func (w *world) begin(action string, file []byte, operation, failedStatus string) {
	w.changes = append(w.changes, strings.ToLower(operation))
	s := w.stacks["hpc"]
	s.begin(operation+"_IN_PROGRESS", operation+"_COMPLETE")
	if w.failingAction != action {
		w.runningFile = file
		return
	}
	s.next = failedStatus
	s.events = append(s.events,
		cloud.StackEvent{Resource: "HeadNodeWaitCondition", Status: "CREATE_FAILED", Reason: "Failed to execute OnNodeConfigured script 1"},
		cloud.StackEvent{Resource: "Dashboard", Status: "CREATE_FAILED", Reason: "Resource creation cancelled"})
}
