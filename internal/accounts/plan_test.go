package accounts

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestOnlyPruningTouchesWhatIsNotDeclared(t *testing.T) {
	w := cluster{
		associations: []string{"lab||root|5|||cpu=4,mem=1G", "lab|bob|", "old||lab", "old|bob|", "root|dave|"},
		defaults:     "bob|old\n",
	}
	w.wantPlan(t, "tree: [{name: lab, users: [bob]}]")
	w.wantPlan(t, "prune: true, tree: [{name: lab, users: [bob]}]",
		"~ account lab Fairshare: 5 -> 1 GrpTRES cpu: 4 -> (unset)",
		"~ user bob DefaultAccount: old -> lab", "- user bob in old", "- account old")
}

func TestPruningKeepsTheAccountsAboveTheAdministrators(t *testing.T) {
	m, _ := cluster{}.manager(t, "prune: true, tree: [{name: lab}]")
	p, err := m.newPlanner(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	p.live.ensure("top")
	p.live.accounts["pcdefault"].parent = "top"
	err = p.plan(t.Context())
	if err != nil || len(p.Changes) != 1 || p.Changes[0].Action != Add {
		t.Errorf("got %v, %v", p.Changes, err)
	}
}

func TestAParentAndItsChildSwapFromTheTop(t *testing.T) {
	cluster{associations: []string{"a||root", "b||a"}}.wantPlan(t, "tree: [{name: a, parent: b}, {name: b}]",
		"~ account b Parent: a -> root", "~ account a Parent: root -> b", "~ slurmctld reconfigure")
}

func TestOnlyTheCatchAllDefaultGivesWay(t *testing.T) {
	w := cluster{
		associations: []string{"pcdefault|ann|", "own||root", "own|bob|", "lab||root", "lab|ann|", "lab|bob|"},
		defaults:     "ann|pcdefault\nbob|own\n",
	}
	w.wantPlan(t, "tree: [{name: lab, users: [ann, bob]}]", "~ user ann DefaultAccount: pcdefault -> lab")
}

func TestLeavingAGroupTakesProof(t *testing.T) {
	const group, bob, inNoGroup = "g:x:7:", "bob:x:1:1::/:", "bob"
	for name, c := range map[string]struct {
		getent      entries
		getentFails bool
		want        []string
		problems    int
	}{
		"bob has left": {
			getent: entries{"group g": group, "passwd bob": bob, "initgroups bob": inNoGroup},
			want:   []string{"- user bob in lab"},
		},
		"the directory is down":       {getent: entries{"initgroups bob": inNoGroup}, problems: 1},
		"getent fails":                {getentFails: true, problems: 2},
		"only the group is cached":    {getent: entries{"group g": group, "initgroups bob": inNoGroup}},
		"only bob is cached":          {getent: entries{"passwd bob": bob, "initgroups bob": inNoGroup}, problems: 1},
		"the group hides its members": {getent: entries{"group g": group, "passwd bob": bob, "initgroups bob": "bob 3 7"}},
		"it is bob's primary group":   {getent: entries{"group g": group, "passwd bob": "bob:x:1:7::/:", "initgroups bob": inNoGroup}},
	} {
		t.Run(name, func(t *testing.T) {
			w := cluster{associations: []string{"lab||root", "lab|bob|"}, defaults: "bob|lab\n", getent: c.getent, getentFails: c.getentFails}
			w.state.Members = map[string]map[string][]string{"lab": {"g": {"bob"}}}
			for _, prune := range []string{"false", "true"} {
				plan := w.wantPlan(t, "prune: "+prune+", tree: [{name: lab, groups: [g]}]", c.want...)
				if len(plan.Problems) != c.problems {
					t.Errorf("got the problems %q", plan.Problems)
				}
			}
		})
	}
}

func TestAMemberWhoseNameSlurmCannotHoldIsLeftOut(t *testing.T) {
	w := cluster{associations: []string{"lab||root"}, getent: entries{"group g": "g:x:7:ann,o'neil"}}
	plan := w.wantPlan(t, "tree: [{name: lab, groups: [g]}]", "+ user ann in lab")
	if len(plan.Warnings) != 1 {
		t.Errorf("got the warnings %q", plan.Warnings)
	}
}

func TestPruningWaitsForEveryGroup(t *testing.T) {
	const renamed = "prune: true, tree: [{name: new, groups: [g]}]"
	w := cluster{associations: []string{"new||root", "old||root", "old|bob|"}, defaults: "bob|old\n"}
	w.wantPlan(t, renamed)
	w.getent = entries{"group g": "g:x:7:bob"}
	w.wantPlan(t, renamed, "+ user bob in new", "~ user bob DefaultAccount: old -> new", "- user bob in old", "- account old")
}

func TestPruningSparesWhatTheSettingsCannotName(t *testing.T) {
	w := cluster{associations: []string{"lab||root", "r&d||root", "r&d|ann|", "below||r&d", "below|bob|"}, defaults: "ann|r&d\nbob|below\n"}
	w.wantPlan(t, "prune: true, tree: [{name: lab}]")
}

func TestANameStoredInTheWrongCaseIsAProblem(t *testing.T) {
	const ann = "Ann:x:5:5::/:"
	for name, c := range map[string]struct {
		stored   string
		getent   entries
		problems int
	}{
		"there is no ann":            {"ann", entries{"passwd Ann": ann}, 1},
		"ann is someone else":        {"ann", entries{"passwd Ann": ann, "passwd ann": "ann:x:6:6::/:"}, 1},
		"the directory ignores case": {"ann", entries{"passwd Ann": ann, "passwd ann": ann}, 0},
		"Slurm keeps capitals":       {"Ann", entries{"passwd Ann": ann}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			w := cluster{associations: []string{"lab||root", "lab|" + c.stored + "|"}, defaults: c.stored + "|lab\n", getent: c.getent}
			plan := w.wantPlan(t, "tree: [{name: lab, users: [Ann]}]")
			if len(plan.Problems) != c.problems {
				t.Errorf("got the problems %q", plan.Problems)
			}
		})
	}
}

func TestALeaverWhoStillHasJobsHoldsUpNoOther(t *testing.T) {
	w := cluster{associations: []string{"lab||root", "lab|ann|", "lab|bob|", "lab|cy|"}, refuse: "bob"}
	m, _ := w.manager(t, "prune: true, tree: [{name: lab}]")
	var done []string
	outcome, err := m.Apply(t.Context(), func(c Change) { done = append(done, c.Name) })
	if got := fmt.Sprint(done, outcome.Failures); err != nil || got != "[ann cy] [cannot remove user bob in lab: sacctmgr failed: no]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSlurmctldIsReconfiguredUntilThatSucceeds(t *testing.T) {
	for _, fails := range []bool{true, false} {
		m, fake := cluster{state: state{NeedsReconfigure: true}}.manager(t, "")
		if fails {
			fake.Fail("scontrol reconfigure", 1, "no")
		}
		outcome, err := m.Apply(t.Context(), func(Change) {})
		if err != nil || slices.Index(fake.Calls(), "scontrol reconfigure") != len(fake.Calls())-1 {
			t.Fatalf("got %v after the calls %q", err, fake.Calls())
		}
		last, _ := readState(m.StateFile)
		warned := len(outcome.Warnings) > 0
		if last.NeedsReconfigure != fails || warned != fails {
			t.Errorf("got %+v and the state %+v", outcome, last)
		}
	}
}

func TestWhomSlurmctldDoesNotKnow(t *testing.T) {
	const noID = "bob(4294967294)"
	bob := entries{"passwd bob": "bob:x:5:5::/:"}
	reconfigure := []string{reconfigureChange.String()}
	for name, c := range map[string]struct {
		// slurmctld's copy of the associations has the second text in place of the first.
		inDatabase, inCopy string
		getent             entries
		warning            string
		want               []string
	}{
		"nobody":            {getent: bob},
		"an account":        {"=lab UserName= ", "", bob, "did not know lab;", reconfigure},
		"a user":            {"bob(5)", "ann(6)", bob, "did not know bob in lab;", reconfigure},
		"a user who is new": {"bob(5)", noID, bob, "did not know bob;", reconfigure},
		"no default":        {"DefAccount=root", "DefAccount=(null)", bob, "did not know bob;", reconfigure},
		"a misspelt user":   {"bob(5)", noID, nil, "no user called bob;", nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := cluster{associations: []string{"lab||root", "lab|bob|"}, defaults: "bob|lab\n", getent: c.getent}
			m, fake := w.manager(t, "tree: [{name: lab, users: [bob]}]")
			_, controllerCopy := w.tables()
			fake.Answer(showAssocMgr, strings.Replace(controllerCopy, c.inDatabase, c.inCopy, 1))
			got := strings.Join(wantChanges(t, m, c.want...).Warnings, "\n")
			if !strings.Contains(got, c.warning) || (got == "") != (c.warning == "") {
				t.Errorf("got the warnings %q", got)
			}
		})
	}
}

func TestAnOldSlurmctldIsSentTheDefaultAccountAgain(t *testing.T) {
	const send = "sacctmgr --immediate modify user where name=bob cluster=hpc set DefaultAccount=lab"
	for name, c := range map[string]struct {
		version, nameInDirectory, defaultBefore, want string
	}{
		"22.05":                       {"22.05.8", "bob", "lab", send},
		"23.02":                       {"23.02.7", "bob", "lab", send},
		"23.11 needs nothing":         {"23.11.4", "bob", "lab", ""},
		"the directory adds a domain": {"22.05.8", "bob@corp", "lab", send},
		"the default has changed":     {"22.05.8", "bob", "pcdefault", send},
	} {
		t.Run(name, func(t *testing.T) {
			w := cluster{
				associations: []string{"lab||root", "lab|bob|"},
				defaults:     "bob|" + c.defaultBefore + "\n",
				getent:       entries{"passwd bob": c.nameInDirectory + ":x:5:5::/:"},
			}
			m, fake := w.manager(t, "tree: [{name: lab, users: [bob]}]")
			_, controllerCopy := w.tables()
			fake.Answer("scontrol show config", "ClusterName = hpc\nSLURM_VERSION = "+c.version+"\n")
			fake.Answer(showAssocMgr, strings.Replace(controllerCopy, "DefAccount=root", "DefAccount=(null)", 1))
			_, err := m.Apply(t.Context(), func(Change) {})
			_, after, reconfigured := strings.Cut(strings.Join(fake.Calls(), "\n"), "scontrol reconfigure")
			if err != nil || !reconfigured || strings.TrimSpace(after) != c.want {
				t.Errorf("got %v after the calls %q", err, fake.Calls())
			}
		})
	}
}

// slurmctld never finds the id of such a user, so a reconfigure would be repeated for ever.
func TestAUserRecordInTheWrongCaseIsAProblemAndNoReconfigure(t *testing.T) {
	w := cluster{associations: []string{"lab||root", "lab|Ann|"}, defaults: "ann|lab\n", getent: entries{"passwd Ann": "Ann:x:5:5::/:"}}
	m, fake := w.manager(t, "tree: [{name: lab, users: [Ann]}]")
	_, controllerCopy := w.tables()
	fake.Answer(showAssocMgr, strings.Replace(controllerCopy, "anyone(5)", "ann(4294967294)", 1))
	if got := fmt.Sprint(wantChanges(t, m).Problems); !strings.Contains(got, "the jobs of Ann find no account") {
		t.Errorf("got the problems %s", got)
	}
}

func TestAPlanWithNoChangeIssuesSixCommands(t *testing.T) {
	for _, size := range []int{0, 200} {
		var w cluster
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
		plan, err := m.Plan(t.Context())
		if err != nil || len(plan.Changes) > 0 || commands != 6 {
			t.Errorf("%d accounts: got %d commands, %v", size, commands, err)
		}
	}
}
