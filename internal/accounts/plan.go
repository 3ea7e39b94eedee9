package accounts

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"pcluster-accounting/internal/slurm"
	"pcluster-accounting/internal/ui/present"
)

// Action is what a change does.
type Action string

// The actions.
const (
	Add    Action = "add"
	Modify Action = "change"
	Remove Action = "remove"
)

// Change is one line of a plan.
type Change struct {
	Action Action `json:"action"`
	// Kind is qos, account, user, coordinator, budget, counters, enforcement, slurmctld or warning.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Account is the one that a user or a coordinator joins or leaves.
	Account string  `json:"account,omitempty"`
	Values  []Value `json:"values,omitempty"`
}

// Value is one setting before and after a change, under sacctmgr's name. Empty means unset.
type Value struct {
	Name string `json:"name"`
	From string `json:"from"`
	To   string `json:"to"`
}

func values(changed, before slurm.Attributes) []Value {
	var list []Value
	for _, name := range sortedKeys(changed) {
		list = append(list, Value{name, before[name], changed[name]})
	}
	return list
}

// String gives the change as a line of a diff, and each value on a line below.
func (c Change) String() string {
	text := strings.TrimSpace(diffSigns[c.Action] + " " + c.Kind + " " + c.subject())
	for _, v := range c.Values {
		text += "\n    " + strings.Replace(v.Name, "=", " ", 1) + ": "
		if c.Action != Add {
			text += cmp.Or(v.From, "(unset)") + " -> "
		}
		text += cmp.Or(v.To, "(unset)")
	}
	return text
}

// Plan is what an apply would do.
type Plan struct {
	Changes []Change `json:"changes"`
	// Problems make an apply fail, though it does all that it can.
	Problems []string `json:"problems"`
	// Warnings point out likely mistakes.
	Warnings []string `json:"warnings"`

	// unpriced are warnings that the next round would not repeat, as it reads no month again.
	unpriced []string
	steps    []step
	// enforcement turns enforcement on or off, after all the steps. It is nil if that stays as it is.
	enforcement *Change
	// afterReconfigure holds the edits that must wait until slurmctld has been reconfigured.
	afterReconfigure []slurm.Edit
	// next is the state once the steps are done.
	next state
}

// step is one call of sacctmgr.
type step struct {
	kind    stepKind
	edit    slurm.Edit
	changes []Change
	// parts do the same in smaller calls, since Slurm refuses a whole call for one fault.
	parts []step
}

// stepKind decides what an apply does when a step fails.
type stepKind int

const (
	ordinaryStep stepKind = iota
	budgetStep            // sets a budget's GrpTRESMins
	resetStep             // zeroes the usage counters
	removalStep           // runs only if every ordinary step succeeded, so that a user who moves is never left with no account
)

func (p *Plan) add(kind stepKind, edit slurm.Edit, changes ...Change) {
	p.addBatch(kind, edit, []step{{edit: edit, changes: changes}})
}

// addBatch adds one call that does the work of all its parts.
func (p *Plan) addBatch(kind stepKind, edit slurm.Edit, parts []step) {
	batch := step{kind: kind, edit: edit, parts: parts}
	for _, part := range parts {
		batch.changes = append(batch.changes, part.changes...)
	}
	if len(batch.changes) > 0 {
		p.steps = append(p.steps, batch)
		p.Changes = append(p.Changes, batch.changes...)
	}
}

func (p *Plan) warnf(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

func (p *Plan) problemf(format string, args ...any) {
	p.Problems = append(p.Problems, fmt.Sprintf(format, args...))
}

// OnlyRemoves reports whether everything that the settings declare is in place.
func (p *Plan) OnlyRemoves() bool {
	return !slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Action != Remove })
}

// WriteText writes the changes as a diff, and then their totals.
func (p *Plan) WriteText(w io.Writer) error {
	var text strings.Builder
	count := map[Action]int{}
	for _, c := range p.Changes {
		count[c.Action]++
		text.WriteString(c.String() + "\n")
	}
	if len(p.Changes) == 0 {
		text.WriteString("No changes.\n")
	} else {
		fmt.Fprintf(&text, "\n%d to add, %d to change, %d to remove.\n", count[Add], count[Modify], count[Remove])
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func memberChanges(action Action, kind, account string, users []string) []Change {
	var changes []Change
	for _, user := range users {
		changes = append(changes, Change{Action: action, Kind: kind, Name: user, Account: account})
	}
	return changes
}

func firstFew(names []string) string { return present.FirstFew(names, 5) }

var diffSigns = map[Action]string{Add: "+", Modify: "~", Remove: "-"}

// subject is what the change is about, such as "physics" or "bob in physics".
func (c Change) subject() string {
	if c.Account == "" {
		return c.Name
	}
	return c.Name + " in " + c.Account
}
