// Package stack_test holds every test that starts jsii, because starting it costs seconds.
package stack_test

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"pcluster-accounting/constructs"
	"pcluster-accounting/settings"
)

func TestMain(m *testing.M) {
	defer jsii.Close()
	m.Run()
}

const standInBinaries = "testdata/binaries"

func threeZones() *settings.Settings {
	s := settings.Default()
	s.Stack, s.Region = "research", "eu-west-1"
	s.Network = settings.Network{
		CIDR: "172.20.0.0/16", Zones: []string{"eu-west-1c", "eu-west-1a", "eu-west-1b"}, ComputeZones: 3,
		PublicHeadNode: true, SSHFrom: "192.0.2.0/24",
	}
	s.Database.EngineVersion, s.Database.InstanceClass = "8.4.7", "db.r6g.large"
	s.Database.Reader, s.Database.BackupDays = true, 35
	s.Clusters = append(s.Clusters, settings.DefaultCluster("gpu-lab"))
	return s
}

// scenarios are the settings that every general check runs on.
func scenarios(t *testing.T) map[string]*settings.Settings {
	t.Helper()
	folders, err := os.ReadDir(examples)
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]*settings.Settings{"defaults": settings.Default(), "three-zones": threeZones(), "contacts": withContacts(t)}
	for _, folder := range folders {
		if _, err := os.Stat(filepath.Join(examples, folder.Name(), "pcacct.yaml")); err == nil && folder.Name() != ownApp {
			all[folder.Name()] = example(t, folder.Name())
		}
	}
	return all
}

const (
	examples = "../../examples"
	ownApp   = "own-app" // a program, with a test of its own
)

func example(t *testing.T, name string) *settings.Settings {
	t.Helper()
	path := filepath.Join(examples, name, "pcacct.yaml")
	s, err := settings.Parse(path, readFile(t, path))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func eachScenario(t *testing.T, check func(*testing.T, *settings.Settings, *template)) {
	t.Helper()
	all := scenarios(t)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		t.Run(name, func(t *testing.T) { check(t, all[name], synthesize(t, all[name])) })
	}
}

// newApp leaves CDK's own validator, which is slow, to the test that is about it.
func newApp(t *testing.T) awscdk.App {
	t.Helper()
	context := constructs.FeatureFlags()
	return awscdk.NewApp(&awscdk.AppProps{
		Context: &context, Outdir: jsii.String(t.TempDir()), BuiltinCloudFormationValidation: jsii.Bool(false),
	})
}

func newStack(t *testing.T, app awscdk.App, s *settings.Settings) *constructs.Stack {
	t.Helper()
	stack, err := constructs.NewStack(app, constructs.StackProps{Settings: s, NodeBinaries: standInBinaries})
	if err != nil {
		t.Fatal(err)
	}
	return stack
}

var synthesized = map[string]*template{}

// synthesize returns the template for the settings. Tests share it, so none may change it.
func synthesize(t *testing.T, s *settings.Settings) *template {
	t.Helper()
	key := asJSON(t, s)
	if synthesized[key] == nil {
		app := newApp(t)
		synthesized[key] = templateOf(t, app, newStack(t, app, s).Stack)
	}
	return synthesized[key]
}

func templateOf(t *testing.T, app awscdk.Stage, stack awscdk.Stack) *template {
	t.Helper()
	return readTemplate(t, filepath.Join(*app.Synth(nil).Directory(), *stack.TemplateFile()))
}

func readTemplate(t *testing.T, path string) *template {
	t.Helper()
	tpl := &template{text: readFile(t, path)}
	if err := json.Unmarshal(tpl.text, tpl); err != nil {
		t.Fatal(err)
	}
	return tpl
}

// manifestOf returns what the app tells the CDK CLI besides its templates.
func manifestOf(t *testing.T, app awscdk.App) map[string]any {
	t.Helper()
	return readJSON(t, filepath.Join(*app.Synth(nil).Directory(), "manifest.json"))
}

func readJSON(t *testing.T, path string) map[string]any {
	t.Helper()
	return parseJSON(t, readFile(t, path))
}

func parseJSON(t *testing.T, text []byte) (document map[string]any) {
	t.Helper()
	if err := json.Unmarshal(text, &document); err != nil {
		t.Fatal(err)
	}
	return document
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func run(t testing.TB, cmd *exec.Cmd) {
	t.Helper()
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}
