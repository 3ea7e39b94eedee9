package main

import (
	"encoding"
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"pcluster-accounting/internal/project"
	"pcluster-accounting/settings"
)

const schemaPath = "internal/project/starter/pcacct.schema.json"

// generate returns each generated file by its path. It runs in the root of the repository.
func generate() (map[string][]byte, error) {
	reflector := jsonschema.Reflector{Anonymous: true, ExpandedStruct: true, RequiredFromJSONSchemaTags: true, Mapper: scalarSchema}
	if err := reflector.AddGoComments("pcluster-accounting", "./settings", jsonschema.WithFullComment()); err != nil {
		return nil, err
	}
	schema := reflector.Reflect(&settings.Settings{})
	schema.Title, schema.Comments = project.SettingsFile, project.SchemaComment
	defaults, err := json.Marshal(settings.Default())
	if err != nil {
		return nil, err
	}
	var values any
	if err := json.Unmarshal(defaults, &values); err != nil {
		return nil, err
	}
	keys := describe(schema, schema, "", values)
	text, err := json.MarshalIndent(schema, "", "  ")
	return map[string][]byte{schemaPath: append(text, '\n'), "docs/reference/settings.md": reference(keys)}, err
}

// scalarSchema describes the scalars whose Go type says too little.
func scalarSchema(t reflect.Type) *jsonschema.Schema {
	switch {
	case t == reflect.TypeFor[settings.Scaling]():
		return &jsonschema.Schema{Type: "string", Enum: []any{settings.AllOrNothing, settings.GreedyAllOrNothing, settings.BestEffort}}
	case t == reflect.TypeFor[settings.Period]():
		return &jsonschema.Schema{Type: "string", Pattern: `^(forever|[1-9][0-9]* *(hour|day|week|month|year)s?)$`}
	case t.Kind() == reflect.String && t.PkgPath() != "", reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "string"}, {Type: "number"}}}
	}
	return nil
}

// key is one settings key, with the keys under it.
type key struct {
	name, path string
	schema     *jsonschema.Schema
	required   bool   // wherever its parent is given
	typeName   string // of the struct that it holds directly, if any
	keys       []key
}

const definitions = "#/$defs/"

var goName = regexp.MustCompile(`^[A-Z]\w*`)

// describe gives each key under s its default and a description in the user's terms, and lists them.
func describe(root, s *jsonschema.Schema, path string, defaults any) []key {
	switch {
	case s.Ref != "":
		return describe(root, root.Definitions[strings.TrimPrefix(s.Ref, definitions)], path, defaults)
	case s.Items != nil:
		if items, _ := defaults.([]any); len(items) > 0 {
			defaults = items[0]
		}
		return describe(root, s.Items, path+"[]", defaults)
	case s.Properties == nil && s.AdditionalProperties != nil:
		return describe(root, s.AdditionalProperties, path+".NAME", nil)
	case s.Properties == nil:
		return nil
	}
	var keys []key
	values, _ := defaults.(map[string]any)
	for name, property := range s.Properties.FromOldest() {
		text := strings.Join(strings.Fields(property.Description), " ")
		property.Description = goName.ReplaceAllString(text, "`"+name+"`")
		k := key{
			name: name, path: strings.TrimPrefix(path+"."+name, "."), schema: property,
			required: slices.Contains(s.Required, name), typeName: strings.TrimPrefix(property.Ref, definitions),
		}
		if !k.required && isScalar(values[name]) {
			property.Default = values[name]
		}
		k.keys = describe(root, property, k.path, values[name])
		keys = append(keys, k)
	}
	return keys
}

func isScalar(value any) bool {
	switch value.(type) {
	case string, float64, bool:
		return true
	default:
		return false
	}
}
