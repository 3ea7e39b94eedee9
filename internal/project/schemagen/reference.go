package main

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

const introduction = `<!-- Generated from the comments in settings/ by make generate. -->

# Settings

These are the keys of ` + "`pcacct.yaml`" + `. The file is optional, and so is every top-level key. A **required** key must be
given whenever its section is. pcacct reads the file that ` + "`PCACCT_SETTINGS`" + ` names, or else the one in the working
folder. After a change, run ` + "`pcacct up`" + `. ` + "`pcacct init`" + ` writes a JSON Schema, for completion in editors.
`

// A page is the settings page in the making.
type page struct {
	bytes.Buffer
	// uses lists, for each struct, the keys that hold it.
	uses map[string][]key
}

// reference writes a table for each key that has keys under it. A struct that several keys hold gets one table, at the end.
func reference(keys []key) []byte {
	p := page{uses: map[string][]key{}}
	p.findUses(keys)
	p.WriteString(introduction)
	p.table(keys, "##")
	for _, name := range slices.Sorted(maps.Keys(p.uses)) {
		if first := p.uses[name][0]; p.isShared(first) {
			fmt.Fprintf(&p, "\n## %s\n\nThese keys go under each key that links here, such as `%s`.\n", name, first.name)
			p.table(first.keys, "###")
		}
	}
	return p.Bytes()
}

func (p *page) findUses(keys []key) {
	for _, k := range keys {
		if k.typeName != "" {
			p.uses[k.typeName] = append(p.uses[k.typeName], k)
		}
		p.findUses(k.keys)
	}
}

func (p *page) isShared(k key) bool { return len(p.uses[k.typeName]) > 1 }

// table writes a row for each plain key, and then a section for each of the others.
func (p *page) table(keys []key, heading string) {
	p.WriteString("\n| Key | Default | Meaning |\n|---|---|---|\n")
	var sections []key
	for _, k := range keys {
		if len(k.keys) > 0 && !p.isShared(k) {
			sections = append(sections, k)
		} else {
			p.row(k)
		}
	}
	for _, k := range sections {
		fmt.Fprintf(p, "\n%s %s\n\n%s\n", heading, k.path, k.schema.Description)
		p.table(k.keys, "###")
	}
}

// statedDefault ends the comment of a field whose zero value stands for its default.
var statedDefault = regexp.MustCompile(` The default is (\S+|\d+ \w+)\.$`)

func (p *page) row(k key) {
	value := ""
	switch {
	case k.required:
		value = "**required**"
	case k.schema.Default != nil:
		value = fmt.Sprintf("`%v`", k.schema.Default)
	case k.schema.Type == "boolean":
		value = "`false`"
	}
	// A description starts with the key's own name, which the first column already gives.
	_, meaning, _ := strings.Cut(strings.TrimPrefix(k.schema.Description, "`"), "`")
	meaning = strings.TrimPrefix(strings.TrimLeft(meaning, ", "), "is ")
	if stated := statedDefault.FindStringSubmatch(meaning); stated != nil {
		value, meaning = "`"+stated[1]+"`", strings.TrimSuffix(meaning, stated[0])
	}
	if meaning != "" {
		meaning = strings.ToUpper(meaning[:1]) + meaning[1:]
	}
	if p.isShared(k) {
		meaning += fmt.Sprintf(" See [%s](#%s).", k.typeName, strings.ToLower(k.typeName))
	}
	fmt.Fprintf(p, "| `%s` | %s | %s |\n", k.name, value, strings.ReplaceAll(meaning, "|", `\|`))
}
