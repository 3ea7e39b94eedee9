package tree

import (
	"os"
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/test/harness/tool"
)

const module = "pcluster-accounting"

// layers lists the product's folders from the top down. A package imports only from its own layer and those below.
// A folder includes the packages under it, unless they are listed themselves.
var layers = [][]string{
	{".", "./cmd/pcacct", "./internal/stack/cdkapp"},
	{"./constructs", "./internal/stack", "./internal/headnode/doctor", "./internal/headnode/setup"},
	{"./internal/jobs", "./internal/metrics"},
	{"./internal/accounts", "./internal/report", "./internal/invoice"},
	{"./internal/project", "./internal/records", "./internal/headnode/dbpassword"},
	{"./clusterconfig", "./internal/headnode"},
	{"./internal/stack/outputs", "./internal/stack/release", "./internal/pcluster/nodemap", "./internal/pcluster/instancetypes"},
	{"./settings", "./scripts", "./internal/records/trust", "./internal/records/closed/format"},
	{"./internal/slurm", "./internal/pcluster", "./internal/cloud", "./internal/records/usage"},
	{"./internal/files", "./internal/ui", "./internal/lists"},
}

// layerOf returns a package's place in layers, and whether it has one.
func layerOf(name string) (int, bool) {
	for {
		for layer, folders := range layers {
			if slices.Contains(folders, name) {
				return layer, true
			}
		}
		name = name[:max(0, strings.LastIndex(name, "/"))]
		if len(name) <= len(".") {
			return 0, false
		}
	}
}

// imports returns what each of the product's packages imports outside its tests. Ours are named by their folder.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	const form = `{{.ImportPath}} {{join .Imports " "}}`
	listed := tool.MustRun(t, tool.InRepo(t, "."), os.Environ(), "go", "list", "-f", form, "./...")
	all := map[string][]string{}
	for line := range strings.Lines(listed.Stdout) {
		names := strings.Fields(strings.ReplaceAll(line, module, "."))
		if !strings.HasPrefix(names[0], "./test/") && !strings.HasPrefix(names[0], "./examples/") {
			all[names[0]] = names[1:]
			// go test forgets a cached result only for changes in what the test itself has read.
			_, _ = os.ReadDir(tool.InRepo(t, names[0]))
		}
	}
	return all
}

func TestImportsRunOneWay(t *testing.T) {
	for name, imported := range imports(t) {
		own, listed := layerOf(name)
		if !listed {
			t.Errorf("add %s to layers", name)
		}
		for _, other := range imported {
			theirs, isOurs := layerOf(other)
			if (isOurs && theirs < own) || strings.HasPrefix(other, "./test/") {
				t.Errorf("%s imports %s, which lies above it in layers", name, other)
			}
		}
	}
}

// Synthesis and rendering look nothing up, and AWS's clients would take minutes to compile in a user's own program.
func TestThePublicPackagesNeedNoClientOfAWS(t *testing.T) {
	listed := tool.MustRun(t, tool.InRepo(t, "."), os.Environ(), "go", "list", "-deps", ".", "./constructs", "./clusterconfig", "./settings")
	if strings.Contains(listed.Stdout, "github.com/aws/aws-sdk-go-v2") {
		t.Error("the CDK app or a public package depends on internal/cloud; find the import with go list -deps")
	}
}

func TestEachLibraryHasOneDoor(t *testing.T) {
	all := imports(t)
	cdk := []string{"./constructs", "./internal/stack/cdkapp"}
	for library, want := range map[string][]string{
		"github.com/aws/constructs-go":   {"./constructs"},
		"github.com/aws/aws-cdk-go":      cdk,
		"github.com/aws/jsii-runtime-go": cdk,
		"github.com/aws/aws-sdk-go-v2":   {"./internal/cloud", "./internal/cloud/admin"},
		"github.com/goccy/go-yaml":       {"./internal/files/yamldoc"},
		"github.com/parquet-go":          {"./internal/files/parquet"},
		"github.com/spf13/cobra":         {"./cmd/pcacct"},
	} {
		var got []string
		for name, imported := range all {
			if slices.ContainsFunc(imported, func(other string) bool { return strings.HasPrefix(other, library) }) {
				got = append(got, name)
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%s is imported by %v, want only %v", library, got, want)
		}
	}
}
