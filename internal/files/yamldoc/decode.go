package yamldoc

import (
	"encoding"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcluster-accounting/internal/ui/problem"
)

// Decode stores the node in the value that into points at, by its fields' json tags, and returns
// every problem. A value that is absent, null or wrong leaves the field as it was. Scalars are
// read from their text, so 3.10 is never 3.1. Each of defaults is what a new value of its type starts as.
// The type must not contain itself.
func (n *Node) Decode(into any, defaults ...any) problem.List {
	root := reflect.ValueOf(into).Elem()
	d := decoder{root: root.Type(), defaults: defaults}
	d.decode(n, root, "the file")
	return d.problems
}

type decoder struct {
	root     reflect.Type
	defaults []any
	problems problem.List
}

func (d *decoder) decode(n *Node, into reflect.Value, name string) {
	if n.IsNull() {
		return
	}
	if text, ok := into.Addr().Interface().(encoding.TextUnmarshaler); ok {
		d.decodeText(n, text, name)
		return
	}
	switch into.Kind() {
	case reflect.Pointer:
		if into.IsNil() {
			into.Set(d.newValue(into.Type().Elem()).Addr())
		}
		d.decode(n, into.Elem(), name)
	case reflect.Struct:
		d.decodeStruct(n, into, name)
	case reflect.Map:
		d.decodeMap(n, into, name)
	case reflect.Slice:
		d.decodeSlice(n, into, name)
	default:
		d.decodeScalar(n, into, name)
	}
}

// What a node must be, in words for a message.
const (
	wantScalar   = "a single value"
	wantMapping  = "keys with values, one on each indented line"
	wantSequence = `a list, with "- " before each item`
)

func (d *decoder) decodeText(n *Node, into encoding.TextUnmarshaler, name string) {
	if n.Kind != Scalar {
		d.mismatch(n, name, wantScalar)
		return
	}
	if err := into.UnmarshalText([]byte(n.text)); err != nil {
		d.problems.Errorf(n.Pos, "%s: %v", name, err)
	}
}

func (d *decoder) decodeStruct(n *Node, into reflect.Value, name string) {
	if n.Kind != Mapping {
		d.mismatch(n, name, wantMapping)
		return
	}
	keys, fields := keysOf(into.Type())
	for _, child := range n.Children {
		if i := slices.Index(keys, child.Key); i >= 0 {
			d.decode(child, into.FieldByIndex(fields[i].Index), child.Key)
		} else {
			d.problems.Errorf(child.KeyPos, "unknown key %q in %s; %s", child.Key, name, d.advise(child.Key, keys))
		}
	}
}

// keysOf returns the keys of a struct, and the field for each.
func keysOf(t reflect.Type) (keys []string, fields []reflect.StructField) {
	for _, field := range reflect.VisibleFields(t) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
			keys, fields = append(keys, key), append(fields, field)
		}
	}
	return keys, fields
}

// advise says what to do about a key that is not one of keys. Unless it is a typo, it is often only indented wrongly.
func (d *decoder) advise(key string, keys []string) string {
	places := placesOf(key, d.root, "at the top level, with no indentation")
	if len(places) == 1 && problem.Closest(key, keys) == "" {
		return "it belongs " + places[0]
	}
	return problem.Choices(key, keys)
}

// placesOf says where a value of type t can have the key. here names the place of that value.
func placesOf(key string, t reflect.Type, here string) (places []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return placesOf(key, t.Elem(), here)
	case reflect.Slice, reflect.Map:
		return placesOf(key, t.Elem(), strings.Replace(here, "under", "in an item of", 1))
	case reflect.Struct:
		keys, fields := keysOf(t)
		if slices.Contains(keys, key) {
			places = append(places, here)
		}
		for i, field := range fields {
			places = append(places, placesOf(key, field.Type, "under "+keys[i])...)
		}
	}
	return places
}

func (d *decoder) decodeMap(n *Node, into reflect.Value, name string) {
	if n.Kind != Mapping {
		d.mismatch(n, name, wantMapping)
		return
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, child := range n.Children {
		value := d.newValue(into.Type().Elem())
		d.decode(child, value, child.Key)
		into.SetMapIndex(reflect.ValueOf(child.Key).Convert(into.Type().Key()), value)
	}
}

func (d *decoder) decodeSlice(n *Node, into reflect.Value, name string) {
	if n.Kind != Sequence {
		d.mismatch(n, name, wantSequence)
		return
	}
	into.Set(reflect.MakeSlice(into.Type(), 0, len(n.Children)))
	for _, child := range n.Children {
		value := d.newValue(into.Type().Elem())
		d.decode(child, value, "an item of "+name)
		into.Set(reflect.Append(into, value))
	}
}

// A leading zero is refused: YAML 1.1 makes eight of 010, and people make ten.
var (
	wholeNumber   = regexp.MustCompile(`^[-+]?(0|[1-9][0-9]{0,17})(\.0+)?$`)
	decimalNumber = regexp.MustCompile(`^[-+]?((0|[1-9][0-9]{0,17})(\.[0-9]+)?|\.[0-9]+)$`)
)

func (d *decoder) decodeScalar(n *Node, into reflect.Value, name string) {
	switch kind := into.Kind(); {
	case kind == reflect.String:
		if n.Kind != Scalar {
			d.mismatch(n, name, wantScalar)
			return
		}
		into.SetString(n.text)
	case kind == reflect.Bool:
		value, ok := n.Bool()
		if !ok {
			d.mismatch(n, name, "true or false")
			return
		}
		into.SetBool(value)
	case into.CanInt():
		if !wholeNumber.MatchString(n.text) {
			d.mismatch(n, name, "a whole number, such as 7, with no leading zero")
			return
		}
		digits, _, _ := strings.Cut(n.text, ".")
		value, _ := strconv.ParseInt(digits, 10, 64) // the pattern admits only what fits
		into.SetInt(value)
	case into.CanFloat():
		if !decimalNumber.MatchString(n.text) {
			d.mismatch(n, name, "a number, such as 2 or 0.5")
			return
		}
		value, _ := strconv.ParseFloat(n.text, 64)
		into.SetFloat(value)
	default:
		panic("yamldoc: cannot decode into " + into.Type().String())
	}
}

// newValue returns a new value of a type, which is its default if there is one.
func (d *decoder) newValue(t reflect.Type) reflect.Value {
	value := reflect.New(t).Elem()
	if i := slices.IndexFunc(d.defaults, func(v any) bool { return reflect.TypeOf(v) == t }); i >= 0 {
		value.Set(reflect.ValueOf(d.defaults[i]))
	}
	return value
}

func (d *decoder) mismatch(n *Node, name, want string) {
	d.problems.Errorf(n.Position(), "%s is %s; it must be %s", name, n.Describe(), want)
}

// Describe says what a node is, in words for a message.
func (n *Node) Describe() string {
	switch {
	case n.IsNull():
		return "empty"
	case n.Kind == Mapping:
		return "a set of keys"
	case n.Kind == Sequence:
		return "a list"
	default:
		return fmt.Sprintf("%.80q", n.text)
	}
}
