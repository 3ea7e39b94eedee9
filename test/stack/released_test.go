package stack_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
)

// promise is one line of a stack.jsonl in test/released: an output, a parameter or a resource of a released stack.
type promise struct {
	Output, Parameter, Resource string
	Default                     any
	Type, DeletionPolicy        string
	Properties                  map[string]any
}

func TestReleasedStacksUpdateInPlace(t *testing.T) {
	files, err := filepath.Glob("../released/testdata/*/examples/*/stack.jsonl")
	if err != nil || len(files) == 0 {
		t.Fatalf("found no released stack: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimPrefix(filepath.Dir(file), "../released/testdata/"), func(t *testing.T) {
			path := filepath.Join(filepath.Dir(file), "pcacct.yaml")
			s, err := settings.Parse(path, readFile(t, path))
			if err != nil {
				t.Fatal(err)
			}
			tpl := synthesize(t, s)
			for line := range strings.Lines(string(readFile(t, file))) {
				var p promise
				if err := json.Unmarshal([]byte(line), &p); err != nil {
					t.Fatal(err)
				}
				p.check(t, tpl)
			}
		})
	}
}

func (p promise) check(t *testing.T, tpl *template) {
	t.Helper()
	switch {
	case p.Output != "":
		if tpl.Outputs[p.Output].Value == nil {
			t.Errorf("the output %s is gone", p.Output)
		}
	case p.Parameter != "":
		expect.Equal(t, "the parameter "+p.Parameter, tpl.Parameters[p.Parameter].Default, p.Default)
	default:
		today, found := tpl.Resources[p.Resource]
		if !found {
			t.Errorf("the logical id %s is gone, so an update would let go of that %s", p.Resource, p.Type)
			return
		}
		expect.Equal(t, p.Resource+"'s type", today.Type, p.Type)
		expect.Equal(t, p.Resource+"'s deletion policy", today.DeletionPolicy, p.DeletionPolicy)
		for name, released := range p.Properties {
			expect.Equal(t, p.Resource+"."+name+", whose change replaces it", today.Properties[name], released)
		}
	}
}
