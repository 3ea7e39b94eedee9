package accounts

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func TestOnlyPruningTouchesWhatIsNotDeclared(t *testing.T) {
	w := world{associations: []string{"lab||root|5|||cpu=4,mem=1G", "lab|bob|", "old||lab", "old|bob|", "root|dave|"}, defaults: `bob|old\n`}
	w.wantPlan(t, "tree: [{name: lab, users: [bob]}]")
	w.wantPlan(t, "prune: true, tree: [{name: lab, users: [bob]}]",
		"~ account lab Fairshare: 5 -> 1 GrpTRES cpu: 4 -> (unset)", "~ user bob DefaultAccount: old -> lab", "- user bob in old", "- account old")
}

func TestPruningKeepsTheAccountsAboveTheAdministrators(t *testing.T) {
	m, _ := world{}.manager(t, "prune: true, tree: [{name: lab}]")
	p, err := m.survey(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	p.live.ensure("top")
	p.live.accounts["pcdefault"].parent = "top"
	if err := p.plan(t.Context()); err != nil || len(p.Changes) != 1 || p.Changes[0].Action != Add {
		t.Errorf("got %v, %v", p.Changes, err)
	}
}

func TestAParentAndItsChildSwapFromTheTop(t *testing.T) {
	world{associations: []string{"a||root", "b||a"}}.wantPlan(t, "tree: [{name: a, parent: b}, {name: b}]",
		"~ account b Parent: a -> root", "~ account a Parent: root -> b", "~ slurmctld reconfigure")
}

func TestOnlyTheCatchAllDefaultGivesWay(t *testing.T) {
	w := world{associations: []string{"pcdefault|ann|", "own||root", "own|bob|", "lab||root", "lab|ann|", "lab|bob|"}, defaults: `ann|pcdefault\nbob|own\n`}
	w.wantPlan(t, "tree: [{name: lab, users: [ann, bob]}]", "~ user ann DefaultAccount: pcdefault -> lab")
}

func TestLeavingAGroupTakesProof(t *testing.T) {
	const (
		group = `"group g") echo g:x:7:;; `
		user  = `"passwd bob") echo bob:x:1:1::/:;; `
		alone = `"initgroups bob") echo bob;; `
	)
	for name, c := range map[string]struct {
		getent   string
		want     []string
		problems int
	}{
		"he has left":                      {getent: group + user + alone, want: []string{"- user bob in lab"}},
		"the directory is down":            {getent: alone, problems: 1},
		"getent fails":                     {getent: `*) exit 1;;`, problems: 2},
		"only the group is cached":         {getent: group + alone},
		"only he is cached":                {getent: user + alone, problems: 1},
		"the group hides its members":      {getent: group + user + `"initgroups bob") echo bob 3 7;;`},
		"it is his unlisted primary group": {getent: group + alone + `"passwd bob") echo bob:x:1:7::/:;;`},
	} {
		t.Run(name, func(t *testing.T) {
			w := world{associations: []string{"lab||root", "lab|bob|"}, defaults: `bob|lab\n`, getent: c.getent}
			w.ledger.Members = map[string]map[string][]string{"lab": {"g": {"bob"}}}
			for _, prune := range []string{"false", "true"} {
				if plan := w.wantPlan(t, "prune: "+prune+", tree: [{name: lab, groups: [g]}]", c.want...); len(plan.Problems) != c.problems {
					t.Errorf("got the problems %q", plan.Problems)
				}
			}
		})
	}
}

func TestAMemberWhoseNameSlurmCannotHoldIsLeftOut(t *testing.T) {
	w := world{associations: []string{"lab||root"}, getent: `"group g") echo "g:x:7:ann,o'neil";;`}
	if plan := w.wantPlan(t, "tree: [{name: lab, groups: [g]}]", "+ user ann in lab"); len(plan.Warnings) != 1 {
		t.Errorf("got the warnings %q", plan.Warnings)
	}
}

func TestPruningWaitsForEveryGroup(t *testing.T) {
	const renamed = "prune: true, tree: [{name: new, groups: [g]}]"
	w := world{associations: []string{"new||root", "old||root", "old|bob|"}, defaults: `bob|old\n`}
	w.wantPlan(t, renamed)
	w.getent = `"group g") echo g:x:7:bob;;`
	w.wantPlan(t, renamed, "+ user bob in new", "~ user bob DefaultAccount: old -> new", "- user bob in old", "- account old")
}

func TestPruningSparesWhatTheSettingsCannotName(t *testing.T) {
	w := world{associations: []string{"lab||root", "r&d||root", "r&d|ann|", "below||r&d", "below|bob|"}, defaults: `ann|r&d\nbob|below\n`}
	w.wantPlan(t, "prune: true, tree: [{name: lab}]")
}

func TestANameThatSlurmFoldedIntoNobodysIsAProblem(t *testing.T) {
	const ann = `"passwd Ann") echo Ann:x:5:5::/:;; `
	for name, c := range map[string]struct {
		stored, getent string
		problems       int
	}{
		"the directory minds case": {"ann", ann, 1},
		"ann is someone else":      {"ann", ann + `"passwd ann") echo ann:x:6:6::/:;;`, 1},
		"the directory does not":   {"ann", ann + `"passwd ann") echo Ann:x:5:5::/:;;`, 0},
		"Slurm keeps capitals":     {"Ann", ann, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := world{associations: []string{"lab||root", "lab|" + c.stored + "|"}, defaults: c.stored + `|lab\n`, getent: c.getent}
			if plan := w.wantPlan(t, "tree: [{name: lab, users: [Ann]}]"); len(plan.Problems) != c.problems {
				t.Errorf("got the problems %q", plan.Problems)
			}
		})
	}
}

func TestALeaverWhoStillHasJobsHoldsUpNoOther(t *testing.T) {
	w := world{associations: []string{"lab||root", "lab|ann|", "lab|bob|", "lab|cy|"}, refuse: "bob"}
	m, _ := w.manager(t, "prune: true, tree: [{name: lab}]")
	var done []string
	outcome, err := m.Apply(t.Context(), func(c Change) { done = append(done, c.Name) })
	if got := fmt.Sprint(done, outcome.Failures); err != nil || got != "[ann cy] [cannot remove user bob in lab: sacctmgr failed: no]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSlurmctldIsReconfiguredUntilThatSucceeds(t *testing.T) {
	for refuse, want := range map[string]bool{"reconfigure": true, "": false} {
		m, log := world{ledger: ledger{Stale: true}, refuse: refuse}.manager(t, "")
		outcome, err := m.Apply(t.Context(), func(Change) {})
		last, _ := readLedger(m.LedgerFile)
		if calls, _ := os.ReadFile(log); err != nil || !strings.HasSuffix(string(calls), "reconfigure\n") || last.Stale != want || len(outcome.Warnings) > 0 != want {
			t.Errorf("got %+v, %v, %+v after %q", outcome, err, last, calls)
		}
	}
}

func TestWhomSlurmctldDoesNotKnow(t *testing.T) {
	const bob, noID = `"passwd bob") echo bob:x:5:5::/:;;`, "bob(4294967294)"
	for name, c := range map[string]struct {
		copyHas         [2]string
		getent, warning string
		want            []string
	}{
		"nobody":            {getent: bob},
		"an account":        {[2]string{"=lab UserName= ", ""}, bob, "did not know lab;", []string{refreshing.String()}},
		"a user":            {[2]string{"bob(5)", "ann(6)"}, bob, "did not know bob in lab;", []string{refreshing.String()}},
		"a user who is new": {[2]string{"bob(5)", noID}, bob, "did not know bob;", []string{refreshing.String()}},
		"a misspelt user":   {[2]string{"bob(5)", noID}, "", "no user called bob;", nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := world{associations: []string{"lab||root", "lab|bob|"}, defaults: `bob|lab\n`, getent: c.getent, copyHas: c.copyHas}
			got := strings.Join(w.wantPlan(t, "tree: [{name: lab, users: [bob]}]", c.want...).Warnings, "\n")
			if !strings.Contains(got, c.warning) || (got == "") != (c.warning == "") {
				t.Errorf("got the warnings %q", got)
			}
		})
	}
}

func TestAPlanWithNoChangeIssuesSixCommands(t *testing.T) {
	for _, size := range []int{0, 200} {
		var w world
		var tree []string
		for i := range size {
			var users []string
			w.associations = append(w.associations, fmt.Sprintf("lab%d||root", i))
			for j := range 10 {
				users = append(users, fmt.Sprintf("u%dx%d", i, j))
				w.associations = append(w.associations, fmt.Sprintf("lab%d|%s|", i, users[j]))
				w.defaults += fmt.Sprintf("%s|lab%d\n", users[j], i)
			}
			tree = append(tree, fmt.Sprintf("{name: lab%d, users: [%s]}", i, strings.Join(users, ", ")))
		}
		m, _ := w.manager(t, "tree: ["+strings.Join(tree, ", ")+"]")
		commands := 0
		m.Slurm.Observe = func([]string, time.Duration) { commands++ }
		if plan, err := m.Plan(t.Context()); err != nil || len(plan.Changes) > 0 || commands != 6 {
			t.Errorf("%d accounts: got %d commands, %v", size, commands, err)
		}
	}
}
