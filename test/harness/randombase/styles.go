package randombase

import (
	"fmt"
	"strings"
)

// block writes a collection's entries, each after a line break.
func (g *generator) block(collection any, indent string) string {
	var text strings.Builder
	entry := func(lead string, value any) {
		if above := g.comment(); above != "" {
			text.WriteString(g.pick("\n", "\n\n") + g.pick("", indent) + strings.TrimSpace(above))
		}
		text.WriteString("\n" + indent + lead + g.value(lead, value, indent))
	}
	pairs, _ := collection.(mapping)
	for _, p := range pairs {
		entry(p.key+":", p.value)
	}
	items, _ := collection.(list)
	for _, item := range items {
		entry("-", item)
	}
	return text.String()
}

// value writes what follows a key or a dash.
func (g *generator) value(lead string, value any, indent string) string {
	_, isList := value.(list)
	inline := flow(value)
	if lead == "Unknown:" {
		switch g.IntN(4) {
		case 0:
			return " " + g.pick("|", "|-", ">") + g.comment() + "\n" + indent + "    one # text\n" + indent + "    two"
		case 1:
			g.anchors = append(g.anchors, fmt.Sprint("a", len(g.anchors)))
			return " &" + g.anchors[len(g.anchors)-1] + " " + inline
		case 2:
			if len(g.anchors) > 0 {
				return " *" + g.pick(g.anchors...) + g.comment()
			}
		}
	}
	switch _, isScalar := value.(string); {
	case isScalar, len(inline) == len("[]"), g.IntN(5) == 0:
		return " " + inline + g.comment()
	case isList && lead != "-":
		return g.comment() + g.block(value, indent+g.pick("", "  ", "    "))
	default:
		return g.comment() + g.block(value, indent+g.pick("  ", "    "))
	}
}

func flow(value any) string {
	var parts []string
	switch value := value.(type) {
	case mapping:
		for _, p := range value {
			parts = append(parts, p.key+": "+flow(p.value))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case list:
		for _, item := range value {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	default:
		return fmt.Sprint(value)
	}
}

// comment returns a new comment by chance, and otherwise nothing.
func (g *generator) comment() string {
	if g.IntN(4) > 0 {
		return ""
	}
	g.comments = append(g.comments, fmt.Sprintf("# note %d: é [x]", len(g.comments)))
	return " " + g.comments[len(g.comments)-1]
}
