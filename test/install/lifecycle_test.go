//go:build journey

package install

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/moto"
	"pcluster-accounting/test/harness/tool"
)

// life is a user with an installed pcacct, the real cdk and pcluster, a project and an AWS account.
type life struct {
	t    *testing.T
	user user
	dir  string
	aws  *moto.Server
}

type parameters = map[string]any

// testLifecycle takes the unedited starter from an empty account to a running cluster, through changes, and back.
// Each step leaves the account as the next one needs it. internal/stack/lifecycle tests many more ways to fail.
func testLifecycle(t *testing.T, u user, quickStart string) {
	l := &life{t: t, user: u, dir: t.TempDir(), aws: moto.Start(t)}
	tools := t.TempDir()
	l.user.env = slices.Concat(u.env, l.aws.Env, []string{"HOME=" + u.home, "PATH=" + tools + ":" + u.path()})

	l.exits(2, quickStart, "there is no pcluster on your PATH", "To install")
	expect.NoError(t, os.Symlink(tool.Installed(t, "bin/pcluster"), filepath.Join(tools, "pcluster")))
	l.exits(2, quickStart, "Outcome: create", "zones: [", "add --yes")
	l.dir = filepath.Join(l.dir, "my-hpc")
	l.cannotStart()
	l.create()
	l.change()
	l.takeDown()
}

func (l *life) cannotStart() {
	expired := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "<ErrorResponse><Error><Code>ExpiredToken</Code><Message>expired</Message></Error></ErrorResponse>", http.StatusForbidden)
	}))
	defer expired.Close()
	l.exits(2, "AWS_ENDPOINT_URL="+expired.URL+" pcacct up --yes", "ExpiredToken", "Renew your credentials")
	l.exits(2, "sed s/3.16.1/3.14.2/ pcacct.yaml >older.yaml && pcacct up --yes --settings older.yaml",
		"needs pcluster 3.14.2, but the pcluster on your PATH is 3.16.1", "To install")
	l.exits(3, "pcacct plan --detailed-exit-code --format json", `"outcome": "create"`, `"bootstrap": true`)
	l.mustHaveStacks()
}

func (l *life) create() {
	l.killUp("$ cdk bootstrap", "$ cdk deploy")
	l.mustHaveStacks("CDKToolkit")
	l.killUp("$ cdk deploy", "$ pcacct render")
	l.killUp("$ pcacct preflight", "$ pcluster create-cluster")
	l.mustHaveStacks("CDKToolkit", "pcacct")

	const failure, cause = "/standin/hook-failure", "pcacct: error: the disk is full"
	l.aws.MustCall(l.t, "ssm", "put_parameter", parameters{"Name": failure, "Type": "String", "Value": cause}, nil)
	l.exits(1, "pcacct up --yes", "Failed to execute OnNodeConfigured", cause, "Fix: ", "pcacct down hpc")
	l.aws.MustCall(l.t, "ssm", "delete_parameter", parameters{"Name": failure}, nil)
	l.exits(0, "pcacct down --confirm hpc", "hpc is deleted")

	l.killUp("cluster.yaml", "$ pcluster describe-cluster")
	l.mustHaveStacks("CDKToolkit", "hpc", "pcacct")
	// With neither a terminal nor --yes, up could not change anything without failing.
	l.exits(0, "pcacct up", "Outcome: unchanged", "aws ssm start-session --region us-east-1 --target i-")
}

const (
	aLab = `    accounts:
      tree:
        - {name: physics, users: [alice], budget: {cpu_hours: 1000, per: month}}
`
	aQueue = `    - Name: training
      ComputeResources:
        - {Name: g6, InstanceType: g6.xlarge, MaxCount: 4}
`
)

func (l *life) change() {
	l.exits(0, "printf '"+aLab+"' >>pcacct.yaml && pcacct up --yes",
		"The account physics on hpc is added, with users alice.", "The budget of physics", "OnNodeUpdated", "Outcome: live update", "is up")
	said := l.exits(0, "printf %s '"+aQueue+"' >>cluster.base.yaml && "+l.typing("y", "pcacct up"),
		"Go ahead? [y/N]", "Stack\n  No changes.", "'Name': 'training'", "gres/gpu:l4", "Outcome: live update", "is up")
	if strings.Contains(said, "OnNodeUpdated") || strings.Contains(said, "$ cdk deploy") {
		l.t.Errorf("the added lab is delivered again:\n%s", said)
	}

	l.exits(1, "sed -i.old s/c6i.2xlarge/c6i.4xlarge/ cluster.base.yaml && pcacct up --yes", "Outcome: stop the fleet", "--kill-running-jobs")
	l.signalUp(syscall.SIGINT, "STOP_REQUESTED", "$ pcluster update-cluster", "--kill-running-jobs")
	l.mustHaveFleet("RUNNING")
	l.killUp("STOP_REQUESTED", "$ pcluster update-cluster", "--kill-running-jobs")
	l.mustHaveFleet("STOPPED")
	l.killUp("$ pcacct preflight", "START_REQUESTED", "--kill-running-jobs")
	l.exits(0, "pcacct up --yes --kill-running-jobs", "Outcome: unchanged", "Its compute fleet is STOPPED", "START_REQUESTED", "is up")

	l.exits(1, "sed -i.old s/m6i.large/m6i.xlarge/ cluster.base.yaml && pcacct up --yes --kill-running-jobs",
		"HeadNode.InstanceType  (needs a new cluster)", "Outcome: needs a new cluster")
}

func (l *life) takeDown() {
	var stacks map[string]map[string]string
	expect.NoError(l.t, json.Unmarshal([]byte(l.user.run(l.t, l.dir, "cat cdk-outputs.json")), &stacks))
	outputs := stacks["pcacct"]
	for _, event := range []string{"applied", "checked"} {
		l.aws.MustCall(l.t, "s3", "put_object", parameters{
			"Bucket": outputs["ArchiveBucket"], "Key": "clusters/hpc/head-nodes/hpc/" + event + ".json",
			"Body": fmt.Sprintf(`{"version": 1, "time": "2026-01-01T00:00:00Z", "release": %q, "warned": 2}`, outputs["Release"]),
		}, nil)
	}
	l.exits(0, "pcacct status", "pcacct is available", "UPDATE_COMPLETE  RUNNING  3.16.1   current  0 fail, 2 warn")
	l.exits(2, "pcacct report", "s3://"+outputs["ArchiveBucket"]+"/ holds no closed month")

	l.exits(0, l.typing("hpc", "pcacct down"), "/home, with every user's files", "its records are in the archive bucket", "hpc is deleted")
	l.mustHaveStacks("CDKToolkit", "pcacct")
	l.exits(1, "pcacct up --yes", "would repeat its job ids")
}

// exits runs a script that must end with that code and say those things, and returns all that it said.
func (l *life) exits(code int, script string, says ...string) string {
	l.t.Helper()
	result := l.user.try(l.t, l.dir, script)
	said := strings.ReplaceAll(result.Stdout+result.Stderr, "\r", "")
	if result.ExitCode != code {
		l.t.Fatalf("%s\nexited %d, want %d:\n%s", script, result.ExitCode, code, said)
	}
	for _, text := range says {
		expect.Contains(l.t, said, text)
	}
	return said
}

// typing returns a script that runs a command on a terminal, and types one line.
func (l *life) typing(line, command string) string {
	const onTerminal = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))"
	return fmt.Sprintf("echo %s | '%s' -c '%s' %s", line, tool.Installed(l.t, "moto/bin/python"), onTerminal, command)
}

func (l *life) killUp(done, next string, flags ...string) {
	l.t.Helper()
	l.signalUp(syscall.SIGKILL, done, next, flags...)
}

// signalUp runs pcacct up until it has shown one step and then shows the next, and signals it with all that it has
// started. Nothing reads its output after that, as when Ctrl-C ends a tee too.
func (l *life) signalUp(signal syscall.Signal, done, next string, flags ...string) {
	l.t.Helper()
	cmd := exec.Command(filepath.Join(l.user.home, ".local/bin/pcacct"), append([]string{"up", "--yes"}, flags...)...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = l.dir, l.user.env, &syscall.SysProcAttr{Setpgid: true}
	talk, err := cmd.StderrPipe()
	expect.NoError(l.t, err)
	expect.NoError(l.t, cmd.Start())
	said := ""
	for lines := bufio.NewScanner(talk); lines.Scan(); said += lines.Text() + "\n" {
		if strings.Contains(said, done) && strings.Contains(lines.Text(), next) {
			expect.NoError(l.t, syscall.Kill(-cmd.Process.Pid, signal))
			expect.NoError(l.t, talk.Close())
			_ = cmd.Wait() // it cannot have succeeded
			return
		}
	}
	l.t.Fatalf("up ended (%v) without showing %q and then %q:\n%s", cmd.Wait(), done, next, said)
}

func (l *life) mustHaveFleet(status string) {
	l.t.Helper()
	key := parameters{"Id": parameters{"S": "COMPUTE_FLEET"}}
	expect.Contains(l.t, l.aws.Call(l.t, "dynamodb", "get_item", parameters{"TableName": "parallelcluster-hpc", "Key": key}).Stdout, status)
}

func (l *life) mustHaveStacks(want ...string) {
	l.t.Helper()
	var found struct{ Stacks []struct{ StackName string } }
	l.aws.MustCall(l.t, "cloudformation", "describe_stacks", nil, &found)
	var names []string
	for _, stack := range found.Stacks {
		names = append(names, stack.StackName)
	}
	slices.Sort(names)
	if !slices.Equal(names, want) {
		l.t.Fatalf("the account has the stacks %v, want %v", names, want)
	}
}
