//go:build journey

package journey

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"pcluster-accounting/internal/project"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/judge"
	"pcluster-accounting/test/harness/moto"
	"pcluster-accounting/test/harness/tool"
)

var (
	programs string // holds what the tests build, once for all of them
	building sync.Mutex
)

func TestMain(m *testing.M) {
	var err error
	programs, err = os.MkdirTemp("", "pcacct-journey-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer func() { _ = os.RemoveAll(programs) }()
	m.Run()
}

// site is a user's project folder, and once connected, their AWS account.
type site struct {
	dir string
	env []string
	app string // the CDK program
	aws *moto.Server
}

// newSite runs pcacct init in a folder that starts with a copy of example, unless that is empty.
func newSite(t testing.TB, example string) *site {
	t.Helper()
	s := &site{dir: t.TempDir(), env: tool.Env(t, tool.Nowhere)}
	if example != "" {
		expect.NoError(t, os.CopyFS(s.dir, os.DirFS(example)))
	}
	s.pcacct(t, "init")
	return s
}

func (s *site) settings(t *testing.T) *settings.Settings {
	t.Helper()
	loaded, err := project.LoadSettings(s.path(project.SettingsFile))
	expect.NoError(t, err)
	return loaded
}

// bootstrap gives the site an empty account, and runs cdk bootstrap in the region of its settings.
func (s *site) bootstrap(t *testing.T) {
	t.Helper()
	region := cmp.Or(s.settings(t).Region, tool.Region)
	s.aws = moto.Start(t)
	s.aws.Env = append(s.aws.Env, "AWS_REGION="+region, "AWS_DEFAULT_REGION="+region)
	s.aws.MustCall(t, "ec2", "create_key_pair", parameters{"KeyName": keyPair, "KeyType": "ed25519"}, nil)
	// Nothing runs the head node's binaries here, and zipping the real ones would slow each deployment.
	binaries := t.TempDir()
	for _, arch := range []string{"amd64", "arm64"} {
		expect.NoError(t, os.WriteFile(filepath.Join(binaries, "pcacct-linux-"+arch), []byte(arch), 0o644))
	}
	// CDK's own validator costs ten seconds a synthesis, and has a test of its own.
	s.env = append([]string{"PCACCT_NODE_BINARIES=" + binaries, "CDK_VALIDATION=false"}, s.aws.Env...)
	s.app = program(t, "pcacct-stack", ".")
	// Outside the project, the CLI does not synthesize first.
	tool.MustRun(t, t.TempDir(), s.env, tool.Installed(t, "bin/cdk"), "bootstrap", "--no-notices", "aws://"+tool.Account+"/"+region)
}

func (s *site) deploy(t *testing.T) {
	t.Helper()
	tool.MustRun(t, s.dir, s.env, tool.Installed(t, "bin/cdk"), "deploy", "--app", s.app, "--no-notices", "--require-approval", "never")
}

func (s *site) pcacct(t testing.TB, args ...string) tool.Result {
	t.Helper()
	return tool.MustRun(t, s.dir, s.env, pcacct(t), args...)
}

// render returns the path of a newly rendered cluster file.
func (s *site) render(t testing.TB, args ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "cluster.yaml")
	s.pcacct(t, append([]string{"render", "-o", file}, args...)...)
	return file
}

const keyPair = "admin"

// withKeyPair names the account's key pair in a file that has none, since pcluster warns of that.
func withKeyPair(t *testing.T, file string) string {
	t.Helper()
	if strings.Contains(read(t, file), "KeyName:") {
		return file
	}
	return edited(t, file, "\n  Ssh:\n", "\n  Ssh:\n    KeyName: "+keyPair+"\n")
}

func (s *site) mustPassDryRun(t *testing.T, cluster, file string) {
	t.Helper()
	if accepted, said := judge.DryRun(t, s.env, cluster, withKeyPair(t, file)); !accepted {
		t.Fatalf("pcluster refuses the file:\n%s\n%s", said, read(t, file))
	}
}

// output returns one of the outputs of the stack.
func (s *site) output(t *testing.T, name string) string {
	t.Helper()
	var stacks map[string]map[string]string
	expect.NoError(t, json.Unmarshal([]byte(read(t, s.path("cdk-outputs.json"))), &stacks))
	return stacks[s.settings(t).Stack][name]
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func pcacct(t testing.TB) string { return program(t, "pcacct", "./cmd/pcacct") }

// program builds a package of this module under a name, unless that has been done.
func program(t testing.TB, name string, buildArgs ...string) string {
	t.Helper()
	building.Lock()
	defer building.Unlock()
	path := filepath.Join(programs, name)
	if _, err := os.Stat(path); err != nil {
		build := []string{"build", "-ldflags=-s -w", "-o", path} // without symbols, as make builds it, linking is quicker
		tool.MustRun(t, tool.InRepo(t, "."), os.Environ(), "go", append(build, buildArgs...)...)
	}
	return path
}

// edited returns the path of a copy of a file with some text replaced.
func edited(t testing.TB, file, old, replacement string) string {
	t.Helper()
	text := read(t, file)
	if !strings.Contains(text, old) {
		t.Fatalf("%s has no %q:\n%s", file, old, text)
	}
	path := filepath.Join(t.TempDir(), filepath.Base(file))
	write(t, path, strings.ReplaceAll(text, old, replacement))
	return path
}

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	expect.NoError(t, err)
	return string(data)
}

func write(t testing.TB, path, text string) {
	t.Helper()
	expect.NoError(t, os.WriteFile(path, []byte(text), 0o644))
}
