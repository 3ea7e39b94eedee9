package stack_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

type template struct {
	Parameters map[string]struct{ Default any }
	Rules      map[string]struct{ Assertions []assertion }
	Resources  map[string]resource
	Outputs    map[string]struct{ Value any }
	text       []byte
}

type assertion struct {
	Assert            map[string]any
	AssertDescription string
}

type resource struct {
	Type                                string
	Properties                          map[string]any
	DependsOn                           []string
	DeletionPolicy, UpdateReplacePolicy string
}

// ofType returns the logical ids of a type's resources, sorted.
func (tpl *template) ofType(kind string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(tpl.Resources)), func(id string) bool { return tpl.Resources[id].Type != kind })
}

// get finds a resource by its logical id, with or without the hash that CDK appends.
func (tpl *template) get(t *testing.T, name string) resource {
	t.Helper()
	for id, r := range tpl.Resources {
		if id == name || unhashed(id) == name {
			return r
		}
	}
	t.Fatalf("the template has no resource %s", name)
	return resource{}
}

func (tpl *template) output(name string) string { return flat(tpl.Outputs[name].Value) }

// needs returns every resource that CloudFormation creates before this one.
func (tpl *template) needs(id string) map[string]bool {
	found := map[string]bool{}
	var visit func(string)
	visit = func(id string) {
		r := tpl.Resources[id]
		properties, _ := json.Marshal(r.Properties) // it came from JSON
		for other := range tpl.Resources {
			if !found[other] && (slices.Contains(r.DependsOn, other) || strings.Contains(string(properties), `"`+other+`"`)) {
				found[other] = true
				visit(other)
			}
		}
	}
	visit(id)
	return found
}

func (r resource) property(name string) string { return flat(r.Properties[name]) }

// grants lists a policy as "action resource" lines, each followed by its condition, if any.
func (r resource) grants() []string {
	var lines []string
	for _, item := range list(object(r.Properties["PolicyDocument"])["Statement"]) {
		statement := object(item)
		for _, action := range list(statement["Action"]) {
			for _, target := range list(statement["Resource"]) {
				lines = append(lines, strings.TrimSpace(flat(action)+" "+flat(target)+" "+flat(statement["Condition"])))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func object(value any) map[string]any {
	m, _ := value.(map[string]any)
	return m
}

// list reads a value that may be one item or several.
func list(value any) []any {
	if items, ok := value.([]any); ok || value == nil {
		return items
	}
	return []any{value}
}

// flat writes a value on one line, with references as <Name> and <Name.Attribute>.
func flat(value any) string {
	fields := object(value)
	switch {
	case value == nil:
		return ""
	case fields["Ref"] != nil:
		return "<" + unhashed(flat(fields["Ref"])) + ">"
	case fields["Fn::GetAtt"] != nil:
		args := list(fields["Fn::GetAtt"])
		return "<" + unhashed(flat(args[0])) + "." + flat(args[1]) + ">"
	case fields["Fn::Join"] != nil:
		args := list(fields["Fn::Join"])
		return join(list(args[1]), flat(args[0]))
	case fields != nil:
		var pairs []any
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			pairs = append(pairs, key+"="+flat(fields[key]))
		}
		return "{" + join(pairs, " ") + "}"
	}
	if items, ok := value.([]any); ok {
		return "[" + join(items, " ") + "]"
	}
	return fmt.Sprint(value)
}

func join(items []any, separator string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = flat(item)
	}
	return strings.Join(parts, separator)
}

func unhashed(id string) string {
	const hashLength = 8
	if cut := len(id) - hashLength; cut > 0 && strings.Trim(id[cut:], "0123456789ABCDEF") == "" {
		return id[:cut]
	}
	return id
}
