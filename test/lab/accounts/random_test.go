//go:build lab

package accounts_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

var awkwardTexts = []string{
	"", "plain, with a comma", `Dr. O'Neil's "lab"`, "a|b # c: d=e", `back\slash \`, "'; DROP TABLE acct_table; --",
	"$(touch /tmp/ran) `id` %s", "Ünïcödé 研究室", " where name=root set ", "yes", "  spaces  ",
}

// generator makes trees from a few names, so that one tree differs from the next by moves and swaps too.
type generator struct{ *rand.Rand }

func (g generator) some(most int, names ...string) []string {
	names = slices.Clone(names)
	g.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names[:g.IntN(min(most, len(names))+1)]
}

func (g generator) count() *int {
	if g.IntN(3) > 0 {
		return nil
	}
	return new(g.IntN(5))
}

func (g generator) limits() settings.Limits {
	resources := settings.Resources{CPUs: g.count(), GPUs: g.count(), Nodes: g.count()}
	return settings.Limits{Resources: resources, RunningJobs: g.count(), SubmittedJobs: g.count()}
}

func (g generator) text() string { return awkwardTexts[g.IntN(len(awkwardTexts))] }

func (g generator) accounts() settings.Accounts {
	a := settings.Accounts{DefaultAccounts: map[string]string{}}
	levels := []string{"normal"}
	for _, name := range g.some(3, "High", "low-1", "2") {
		q := settings.QOS{
			Name: name, Description: g.text(), Priority: g.count(),
			PerJob: g.limits().Resources, PerUser: g.limits(), PerAccount: g.limits(), Total: g.limits(),
		}
		if g.IntN(2) == 0 {
			q.UsageFactor, q.MaxTime = new(float64(g.IntN(30))/7), settings.TimeLimit(fmt.Sprintf("%d:30:01", g.IntN(99)))
		}
		a.QOS, levels = append(a.QOS, q), append(levels, name)
	}
	names := []string{"Physics", "a.b", "x-ray", "007", "where", "set", "no", "lab_1"}
	g.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	var users []string
	for i, name := range names[:6] {
		account := settings.Account{
			Name: name, Parent: strings.Join(g.some(1, names[:i]...), ""), Description: g.text(), Shares: g.count(), Limits: g.limits(),
			Users: g.some(3, "alice", "bob", "Carol", "j.doe@example.org", "1234", "ec2-user"), QOS: g.some(2, levels...),
		}
		for _, user := range account.Users {
			if !slices.Contains(users, user) {
				users = append(users, user)
			}
			if g.IntN(3) == 0 {
				a.DefaultAccounts[user] = name
			}
		}
		account.Coordinators = g.some(1, users...)
		if g.IntN(4) == 0 {
			account.Budget = &settings.Budget{CPUHours: new(g.Float64() * 1000), Per: "month"}
		}
		a.Tree = append(a.Tree, account)
	}
	return a
}

func asSettings(t testing.TB, a settings.Accounts) string {
	t.Helper()
	text, err := json.MarshalIndent(a, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return declaring(string(text))
}

// TestRandomTrees applies each tree over the one before it.
func TestRandomTrees(t *testing.T) {
	t.Parallel()
	lab.EachVersion(t, func(t *testing.T, slurm lab.Version) {
		l := lab.Start(t, lab.Options{Slurm: slurm, SlurmConf: []string{"PriorityType=priority/multifactor"}})
		// Each call of sacctmgr waits half a second on the older release.
		for seed := range map[lab.Version]uint64{lab.Slurm22: 3, lab.Slurm24: 8, lab.Slurm26: 3}[slurm] {
			tree := generator{rand.New(rand.NewPCG(seed, 1))}.accounts()
			tree.Prune = seed%3 > 0
			l.WriteFile("/tmp/random.yaml", asSettings(t, tree))
			t.Log("seed", seed)
			l.Run("pcacct accounts apply --settings /tmp/random.yaml")
			expect.Equal(t, "the plan after apply", l.Run("pcacct accounts plan --settings /tmp/random.yaml"), "No changes.")

			exported := l.Run("pcacct accounts export --settings /tmp/random.yaml")
			l.WriteFile("/tmp/exported.yaml", under(exported))
			expect.Equal(t, "the plan after export", l.Run("pcacct accounts plan --prune --settings /tmp/exported.yaml"), "No changes.")
			wantAsDeclared(t, l, tree)
		}
	})
}

// wantAsDeclared asks Slurm itself, so that an empty plan cannot come from overlooking something.
func wantAsDeclared(t *testing.T, l *lab.Lab, tree settings.Accounts) {
	t.Helper()
	have := strings.Split(l.Run("sacctmgr -nP show associations format=Account,User,ParentName | tr -d ' '"), "\n")
	want := []string{"root||", "root|root|", "pcdefault||root", "pcdefault|slurm|", "pcdefault|ec2-user|"}
	for _, a := range tree.Tree {
		want = append(want, strings.ToLower(a.Name+"||"+cmp.Or(a.Parent, "root")))
		for _, user := range a.Users {
			want = append(want, strings.ToLower(a.Name+"|"+user+"|"))
		}
	}
	if !tree.Prune {
		have = slices.DeleteFunc(have, func(line string) bool { return !slices.Contains(want, line) })
	}
	expect.Equal(t, "the default user's level", l.Run("sacctmgr -nP show user ec2-user format=AdminLevel"), "Administrator")
	expect.Equal(t, "the associations", fmt.Sprint(slices.Sorted(slices.Values(have))), fmt.Sprint(slices.Sorted(slices.Values(want))))
}
