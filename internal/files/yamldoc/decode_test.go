package yamldoc

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

type sample struct {
	Text  string          `json:"text"`
	Count int             `json:"count"`
	Ratio float64         `json:"ratio"`
	On    bool            `json:"on"`
	Items []item          `json:"items"`
	Named map[string]item `json:"named"`
}

type item struct {
	Name string `json:"name"`
	Size int    `json:"size"`
}

func TestDecodeReadsWhatWasWritten(t *testing.T) {
	for text, want := range map[string]sample{
		"text: 3.10":                     {Text: "3.10"},
		"text: 012345670123":             {Text: "012345670123"},
		"text: no":                       {Text: "no"},
		"text:":                          {Text: "default"},
		"on: yes\nratio: .5\ncount: '7'": {Text: "default", On: true, Ratio: 0.5, Count: 7},
		"items: [{name: a}]\nnamed: {c6i.large: {size: 1}}": {
			Text: "default", Items: []item{{"a", 5}}, Named: map[string]item{"c6i.large": {Size: 1}},
		},
	} {
		got := sample{Text: "default"}
		if err := mustParse(t, text).Decode(&got, item{Size: 5}).Err(); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: %s", text, diff)
		}
	}
}

func TestDecodeReportsEveryProblemInOrder(t *testing.T) {
	root := mustParse(t, "txet: a\ncount: 1.9\nratio: .nan\non: maybe\nitems: a\nnamed:\n  x: {size: 010, colour: red}\ntext: [a]\n")
	var got []string
	for line := range strings.Lines(root.Decode(&sample{}).Err().Error()) {
		if strings.HasPrefix(line, "f.yaml") {
			got = append(got, strings.TrimSpace(line))
		}
	}
	want := []string{
		`f.yaml:1:1: unknown key "txet" in the file; did you mean text?`,
		`f.yaml:2:8: count is "1.9"; it must be a whole number, such as 7, with no leading zero`,
		`f.yaml:3:8: ratio is ".nan"; it must be a number, such as 2 or 0.5`,
		`f.yaml:4:5: on is "maybe"; it must be true or false`,
		`f.yaml:5:8: items is "a"; it must be a list, with "- " before each item`,
		`f.yaml:7:13: size is "010"; it must be a whole number, such as 7, with no leading zero`,
		`f.yaml:7:18: unknown key "colour" in x; use one of name, size`,
		`f.yaml:8:1: text is a list; it must be a single value`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestDecodeSaysWhereAMisplacedKeyBelongs(t *testing.T) {
	type file struct {
		Stack   string `json:"stack"`
		Billing *struct {
			Rates []string `json:"rates"`
			Name  string   `json:"name"`
		} `json:"billing"`
		Clusters []struct {
			Accounts []string `json:"accounts"`
			Name     string   `json:"name"`
			Rate     string   `json:"rate"`
		} `json:"clusters"`
	}
	for text, want := range map[string]string{
		"rates: []":               "it belongs under billing",
		"accounts: []":            "it belongs in an item of clusters",
		"billing: {stack: a}":     "it belongs at the top level",
		"clusters: [{rates: []}]": "did you mean rate?",
		"name: a":                 "use one of stack, billing, clusters",
	} {
		if err := mustParse(t, text).Decode(&file{}).Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestLocateFallsBackOnTheNearestParent(t *testing.T) {
	root := mustParse(t, "a:\n  - b: 1\n  - c6i.large:\n      d: 2\n")
	for path, want := range map[string]string{
		"a.0.b": "f.yaml:2:8", "a.1.c6i.large.d": "f.yaml:4:10", "a.1.c6i.large.e": "f.yaml:3:5", "a.1.e": "f.yaml:3:3", "z": "f.yaml:1:1",
	} {
		if got := root.Locate(path).String(); got != want {
			t.Errorf("%s is at %s, want %s", path, got, want)
		}
	}
}
