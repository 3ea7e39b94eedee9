package released

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
)

func TestSettingsKeysAreKept(t *testing.T) {
	dir := t.TempDir()
	if result := pcacct(t, dir, "init"); result.ExitCode != 0 {
		t.Fatal(result.Stderr)
	}
	today := settingsKeys(parseJSON(t, read(t, dir, "pcacct.schema.json")))
	eachRelease(t, func(t *testing.T, release string) {
		for _, key := range slices.Sorted(maps.Keys(settingsKeys(parseJSON(t, read(t, release, "pcacct.schema.json"))))) {
			if !today[key] {
				t.Errorf("the settings no longer have %s", key)
			}
		}
	})
}

// settingsKeys lists the keys in a JSON Schema, and the choices of those that have any.
func settingsKeys(schema map[string]any) map[string]bool {
	keys := map[string]bool{}
	var visit func(key string, node any)
	visit = func(key string, node any) {
		keywords, isSchema := node.(map[string]any)
		if !isSchema {
			return
		}
		keys[key] = true
		if reference, found := keywords["$ref"].(string); found {
			visit(key, schema["$defs"].(map[string]any)[path.Base(reference)])
		}
		choices, _ := keywords["enum"].([]any)
		for _, choice := range choices {
			keys[fmt.Sprintf("%s: %v", key, choice)] = true
		}
		properties, _ := keywords["properties"].(map[string]any)
		for name, property := range properties {
			visit(key+"."+name, property)
		}
		for _, keyword := range []string{"anyOf", "oneOf"} {
			alternatives, _ := keywords[keyword].([]any)
			for _, alternative := range alternatives {
				visit(key, alternative)
			}
		}
		visit(key+"[]", keywords["items"])
		visit(key+".*", keywords["additionalProperties"])
	}
	visit("", schema)
	return keys
}

func TestExamplesAreStillValid(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		for _, example := range glob(t, filepath.Join(release, "examples/*")) {
			if result := pcacct(t, example, "validate"); result.ExitCode != 0 {
				t.Errorf("the example %s is no longer valid: %s", filepath.Base(example), result.Stderr)
			}
		}
	})
}

func TestOutputsFileStillRenders(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		if result := pcacct(t, filepath.Join(release, "site"), "render"); result.ExitCode != 0 {
			t.Error(result.Stderr)
		}
	})
}

// fixedForLife is the part of a cluster file that ParallelCluster refuses to update, or that names the cluster's history.
type fixedForLife struct {
	HeadNode struct {
		CustomActions struct {
			OnNodeStart      any `yaml:"OnNodeStart"`
			OnNodeConfigured any `yaml:"OnNodeConfigured"`
		} `yaml:"CustomActions"`
	} `yaml:"HeadNode"`
	Scheduling struct {
		SlurmSettings struct {
			Database any `yaml:"Database"`
		} `yaml:"SlurmSettings"`
	} `yaml:"Scheduling"`
}

func TestHooksAreKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		for _, rendered := range glob(t, filepath.Join(release, "examples/*/rendered/*.yaml")) {
			example, cluster := filepath.Dir(filepath.Dir(rendered)), strings.TrimSuffix(filepath.Base(rendered), ".yaml")
			result := pcacct(t, example, "render", cluster, "--preview")
			var released, today fixedForLife
			expect.NoError(t, yaml.Unmarshal([]byte(read(t, rendered)), &released))
			expect.NoError(t, yaml.Unmarshal([]byte(result.Stdout), &today))
			if diff := cmp.Diff(released, today); diff != "" {
				t.Errorf("%s in the example %s (-released +today):\n%s%s", cluster, filepath.Base(example), diff, result.Stderr)
			}
		}
	})
}

// A deployment replaces the one copy that the clusters of every release run.
func TestEntryScriptIsKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		if diff := cmp.Diff(read(t, release, "entry.txt"), read(t, tool.InRepo(t, "scripts/entry.sh"))); diff != "" {
			t.Errorf("scripts/entry.sh has changed (-released +today):\n%s", diff)
		}
	})
}
