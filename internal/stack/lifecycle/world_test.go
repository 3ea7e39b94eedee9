package lifecycle

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/cloud"
	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/cli"
	"pcluster-accounting/internal/stack/preflight"
	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/internal/ui/problem"
	"pcluster-accounting/test/harness/expect"
)

const (
	account  = "000000000000" // that of the placeholder outputs
	region   = "us-east-1"
	headNode = "i-0123456789abcdef0"
)

// world is a project's folder and an AWS account. Its cdk and pcluster are in tools_test.go.
type world struct {
	t            *testing.T
	dir, buckets string
	web          string // serves the running cluster's file

	isBootstrapped bool
	stacks         map[string]*stack
	fleet          []string // its status now, and at each later look
	runningFile    []byte
	headNodeState  string
	zonesOf        map[string][]string // unless a type is listed, every zone offers it

	missing       map[string]bool   // the programs that are not installed
	versions      map[string]string // of the programs on the PATH, unless they are the recorded ones
	updateAnswer  string            // the recording that answers the dry run of a changed file
	failingAction string            // cdk's or pcluster's action whose work in AWS fails
	failsCheck    bool
	onRetire      func() cloud.Command
	answers       []string // the user's; with none, there is no terminal
	isSlow        bool     // CloudFormation first describes a stack as it was before a request

	beforeCall func() error // may fail, cancel or kill the run at any call to AWS or a tool
	changes    []string     // what has been done to the account
}

// stack is busy for a few looks, and then reaches its next status.
type stack struct {
	cloud.Stack
	looksLeft int
	next      string
	events    []cloud.StackEvent
	stale     []cloud.Stack // what a slow CloudFormation has yet to answer with
}

func newWorld(t *testing.T) *world {
	w := &world{
		t: t, dir: t.TempDir(), buckets: t.TempDir(), stacks: map[string]*stack{}, headNodeState: "running",
		updateAnswer: "update-accepted", beforeCall: func() error { return nil },
	}
	expect.NoError(t, project.Init(w.dir, func(project.Outcome, string) {}))
	web := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) { _, _ = out.Write(w.runningFile) }))
	t.Cleanup(web.Close)
	w.web = web.URL
	return w
}

// newRunningWorld has the starter's cluster.
func newRunningWorld(t *testing.T) *world {
	w := newWorld(t)
	w.up(UpOptions{Yes: true}).mustSucceed()
	w.changes, w.stacks["hpc"].stale = nil, nil
	return w
}

// archive is the folder that stands for the cluster's part of the archive bucket.
func (w *world) archive() string { return filepath.Join(w.buckets, "archive/clusters/hpc") }

func (w *world) edit(file, old, replacement string) {
	w.t.Helper()
	path := filepath.Join(w.dir, file)
	text, err := os.ReadFile(path)
	if err != nil || !strings.Contains(string(text), old) {
		w.t.Fatalf("%s has no %q: %v", file, old, err)
	}
	expect.NoError(w.t, os.WriteFile(path, []byte(strings.Replace(string(text), old, replacement, 1)), 0o644))
}

func (w *world) addLab() {
	w.edit(project.SettingsFile, "    logs:", "    accounts: {tree: [{name: physics, users: [alice]}]}\n    logs:")
}

func (w *world) changeQueue(answer string) {
	w.edit(project.BaseFile, "c6i.2xlarge", "c6i.4xlarge")
	w.updateAnswer = answer
}

// result is how a command ended.
type result struct {
	t    *testing.T
	said string
	err  error
}

// errKilled is raised as a panic. Nothing in this package recovers or defers a change, so that is like kill -9.
var errKilled = errors.New("killed")

func (w *world) run(command func(*Operator) error) (r result) {
	p, err := project.Open(filepath.Join(w.dir, project.SettingsFile))
	expect.NoError(w.t, err)
	var said strings.Builder
	o := &Operator{Project: p, Out: &said, Talk: &said, aws: w, preflight: w.preflight}
	o.shell = cli.Shell{Dir: w.dir, Talk: &said, Run: w.runTool}
	o.open = func(address string) store.Store {
		return store.Folder(filepath.Join(w.buckets, strings.TrimPrefix(address, "s3://")))
	}
	if w.isSlow {
		o.patience = time.Minute
	}
	if w.answers != nil {
		o.Ask = w.ask
	}
	defer func() {
		if cause := recover(); cause == any(errKilled) {
			r = result{w.t, said.String(), errKilled}
		} else if cause != nil {
			panic(cause)
		}
	}()
	err = command(o)
	return result{w.t, said.String(), err}
}

func (w *world) up(options UpOptions) result {
	return w.run(func(o *Operator) error { return o.Up(w.t.Context(), "hpc", options) })
}

func (w *world) down(options DownOptions) result {
	return w.run(func(o *Operator) error { return o.Down(w.t.Context(), "hpc", options) })
}

func (w *world) plan() (plan *Plan, r result) {
	r = w.run(func(o *Operator) (err error) {
		plan, err = o.Plan(w.t.Context(), "hpc")
		if err != nil {
			return err
		}
		return plan.WriteText(o.Out)
	})
	return plan, r
}

func (w *world) ask(question string) (string, error) {
	if len(w.answers) == 0 {
		w.t.Errorf("one question too many: %s", question)
		return "", io.EOF
	}
	answer := w.answers[0]
	w.answers = w.answers[1:]
	return answer, nil
}

func (r result) mustSucceed(says ...string) {
	r.t.Helper()
	if r.err != nil {
		r.t.Fatalf("%v, after saying:\n%s", r.err, r.said)
	}
	r.mustSay(says...)
}

// mustRefuse wants a problem, which is exit code 1.
func (r result) mustRefuse(says ...string) {
	r.t.Helper()
	if _, isProblem := errors.AsType[problem.List](r.err); !isProblem {
		r.t.Fatalf("want a problem, got %v, after:\n%s", r.err, r.said)
	}
	r.mustSay(says...)
}

// mustNotRun wants any other error, which is exit code 2.
func (r result) mustNotRun(says ...string) {
	r.t.Helper()
	if _, isProblem := errors.AsType[problem.List](r.err); isProblem || r.err == nil {
		r.t.Fatalf("want it not to run, got %v, after:\n%s", r.err, r.said)
	}
	r.mustSay(says...)
}

func (r result) mustSay(texts ...string) {
	r.t.Helper()
	said := r.said
	if r.err != nil {
		said += r.err.Error()
	}
	for _, text := range texts {
		if !strings.Contains(said, text) {
			r.t.Errorf("want %q in:\n%s", text, said)
		}
	}
}

func (w *world) mustHaveDone(changes ...string) {
	w.t.Helper()
	if got, want := strings.Join(w.changes, ", "), strings.Join(changes, ", "); got != want {
		w.t.Errorf("the account saw %q, want %q", got, want)
	}
}

func (w *world) preflight(context.Context, preflight.Plan) (report check.Report, err error) {
	report.Add("secret", check.Resultf(check.OK, "fine"))
	if w.failsCheck {
		report.Add("database", check.Resultf(check.Fail, "it is stopped"))
	}
	return report, w.beforeCall()
}

func (w *world) call(ctx context.Context) error { return errors.Join(w.beforeCall(), ctx.Err()) }

func (w *world) Region() string { return region }

func (w *world) Account(ctx context.Context) (string, error) { return account, w.call(ctx) }

func (w *world) Stack(ctx context.Context, name string) (cloud.Stack, error) {
	if err := w.call(ctx); err != nil || w.stacks[name] == nil {
		return cloud.Stack{}, err
	}
	s := w.stacks[name]
	if w.isSlow && len(s.stale) > 0 {
		found := s.stale[0]
		s.stale = s.stale[1:]
		return found, nil
	}
	s.looksLeft--
	if s.looksLeft == 0 {
		s.Status = s.next
	}
	found := s.Stack
	found.Outputs = maps.Clone(s.Outputs)
	return found, nil
}

func (s *stack) begin(status, next string) {
	s.stale = []cloud.Stack{s.Stack, s.Stack}
	s.Status, s.next, s.looksLeft = status, next, 3
	s.events = []cloud.StackEvent{
		{Resource: "hpc", Status: status, Time: time.Now()},
		{Resource: "HeadNode", Status: "CREATE_COMPLETE", PhysicalID: headNode},
		{Resource: "HeadNodeWaitCondition", Status: "CREATE_IN_PROGRESS"},
	}
}

func (w *world) LastOperation(ctx context.Context, name string) ([]cloud.StackEvent, error) {
	return w.stacks[name].events, w.call(ctx)
}

func (w *world) FindParameter(ctx context.Context, _ string) error {
	if err := w.call(ctx); err != nil || w.isBootstrapped {
		return err
	}
	return cloud.ErrNotFound
}

var zones = []string{"us-east-1a", "us-east-1b", "us-east-1c"}

func (w *world) Zones(ctx context.Context) ([]string, error) { return zones, w.call(ctx) }

func (w *world) ZonesOffering(ctx context.Context, instanceTypes []string) (map[string][]string, error) {
	offered := map[string][]string{}
	for _, name := range instanceTypes {
		offered[name] = zones
	}
	maps.Copy(offered, w.zonesOf)
	return offered, w.call(ctx)
}

func (w *world) Database(ctx context.Context, _ string) (cloud.Database, error) {
	return cloud.Database{Status: "available"}, w.call(ctx)
}

func (w *world) StartCommand(ctx context.Context, instance, line string) (string, error) {
	if err := w.call(ctx); err != nil {
		return "", err
	}
	if w.onRetire == nil || instance != headNode || line != "/opt/pcacct/current/head/retire.sh" {
		return "", cloud.ErrNotFound
	}
	w.changes = append(w.changes, "retire")
	id, err := json.Marshal(w.onRetire())
	return string(id), err
}

func (w *world) Command(ctx context.Context, _, id string) (command cloud.Command, err error) {
	expect.NoError(w.t, json.Unmarshal([]byte(id), &command))
	return command, w.call(ctx)
}
