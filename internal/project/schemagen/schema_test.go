package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"pcluster-accounting/test/golden"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	t.Chdir("../../..")
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	for path, content := range files {
		golden.Check(t, path, content)
	}
}

func TestSchemaAcceptsGoodSettingsAndRefusesBad(t *testing.T) {
	t.Chdir("../../..")
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text []byte) error {
		asJSON, err := yaml.YAMLToJSON(text)
		if err != nil {
			t.Fatal(err)
		}
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(string(asJSON)))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(value)
	}
	examples, _ := filepath.Glob("examples/*/pcacct.yaml")
	for _, path := range append(examples, "internal/project/starter/pcacct.yaml") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if err := validate(text); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	for _, bad := range []string{
		"stak: x",
		"database: {backup_days: many}",
		"clusters: [{name: a, scaling: some}]",
		"clusters: [{name: a, retention: {jobs: soon}}]",
	} {
		if validate([]byte(bad)) == nil {
			t.Errorf("the schema accepts %s", bad)
		}
	}
}

func TestThePageHasEveryKeyOnce(t *testing.T) {
	t.Chdir("../../..")
	files, err := generate()
	if err != nil {
		t.Fatal(err)
	}
	// Only a key's schema has a description that starts with its name. The schema has each struct once.
	inSchema := names("\"description\": \"`(\\w+)`", files[schemaPath])
	onPage := names("(?m)^(?:\\| |#.*\n\n)`(\\w+)`", files["docs/reference/settings.md"])
	if diff := cmp.Diff(inSchema, onPage); diff != "" || len(onPage) == 0 {
		t.Errorf("the page has %d keys, which differ from the schema's:\n%s", len(onPage), diff)
	}
}

func names(pattern string, text []byte) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
		found = append(found, string(match[1]))
	}
	slices.Sort(found)
	return found
}
