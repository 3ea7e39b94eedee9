package tree

import (
	"os"
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/test/harness/manual"
	"pcluster-accounting/test/harness/tool"
)

const module = "pcluster-accounting"

// imports returns what each of the product's packages imports outside its tests. Ours are named by their folder.
func imports(t *testing.T) map[string][]string {
	t.Helper()
	listed := tool.MustRun(t, tool.InRepo(t, "."), os.Environ(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")
	all := map[string][]string{}
	for line := range strings.Lines(listed.Stdout) {
		names := strings.Fields(strings.ReplaceAll(line, module+"/", "./"))
		if !strings.HasPrefix(names[0], "./test/") && !strings.HasPrefix(names[0], "./examples/") {
			all[names[0]] = names[1:]
			// go test forgets a cached result only for changes in what the test itself has read.
			_, _ = os.ReadDir(tool.InRepo(t, names[0]))
		}
	}
	return all
}

// layers reads the tables of docs/architecture.md, where the top layer has the number 0.
func layers(t *testing.T) map[string]int {
	t.Helper()
	order := []string{"programs", "features", "the-cluster-file", "shared-parts", "settings-and-scripts", "basics"}
	page := read(t, "docs/architecture.md")
	layer := map[string]int{module: 0}
	for _, code := range manual.Read(t, "docs/architecture.md").Code {
		if n := slices.Index(order, code.Anchor); n >= 0 && strings.Contains(page, "\n| `"+code.Text+"` |") {
			layer["./"+code.Text] = n
		}
	}
	return layer
}

func TestImportsRunOneWay(t *testing.T) {
	layer := layers(t)
	for name, imported := range imports(t) {
		own, listed := layer[name]
		if !listed {
			t.Errorf("add %s to a layer in docs/architecture.md", name)
		}
		for _, other := range imported {
			if theirs, ours := layer[other]; ours && theirs < own || strings.HasPrefix(other, "./test/") {
				t.Errorf("%s imports %s, which lies above it in docs/architecture.md", name, other)
			}
		}
	}
}

func TestEachLibraryHasOneDoor(t *testing.T) {
	all := imports(t)
	cdk := []string{"./constructs", "./internal/cdkapp"}
	for library, want := range map[string][]string{
		"github.com/aws/constructs-go":   {"./constructs"},
		"github.com/aws/aws-cdk-go":      cdk,
		"github.com/aws/jsii-runtime-go": cdk,
		"github.com/aws/aws-sdk-go-v2":   {"./internal/cloud"},
		"github.com/goccy/go-yaml":       {"./internal/yamldoc"},
		"github.com/spf13/cobra":         {"./cmd/pcacct"},
	} {
		var got []string
		for name, imported := range all {
			if slices.ContainsFunc(imported, func(other string) bool { return strings.HasPrefix(other, library) }) {
				got = append(got, name)
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s is imported by %v, want only %v", library, got, want)
		}
	}
}
