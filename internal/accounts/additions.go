package accounts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"pcluster-accounting/internal/slurm"
)

func (p *planner) planQOS() {
	for _, name := range sortedKeys(p.want.qos) {
		have, exists := p.live.qos[name]
		changed := differing(p.want.qos[name], have)
		if !exists {
			p.add(ordinary, p.editor.AddQOS(name, changed), Change{Action: Add, Kind: "qos", Name: name, Values: values(changed, nil)})
		} else if len(changed) > 0 {
			p.add(ordinary, p.editor.ChangeQOS(name, changed), Change{Action: Modify, Kind: "qos", Name: name, Values: values(changed, have)})
		}
	}
}

// load gathers associations for one call of sacctmgr.
type load struct {
	associations []slurm.Association
	parts        []step
}

func (l *load) add(editor slurm.Editor, associations []slurm.Association, changes ...Change) {
	if len(associations) > 0 {
		l.associations = append(l.associations, associations...)
		l.parts = append(l.parts, step{edit: editor.Add(associations), changes: changes})
	}
}

// planNewAccounts loads one level of the tree at a time, so that slurmctld knows each parent before its children.
func (p *planner) planNewAccounts() {
	for _, level := range p.want.levels() {
		var accounts load
		for _, name := range level {
			if a := p.want.accounts[name]; p.live.accounts[name] == nil {
				attributes := differing(a.attributes, nil)
				maps.Copy(attributes, differing(p.ceilings[name], nil))
				if p.isDescribedOnLoad(name) {
					attributes[description] = a.description
				}
				accounts.add(p.editor, []slurm.Association{{Account: name, Parent: a.parent, Attributes: attributes}},
					Change{Action: Add, Kind: "account", Name: name, Values: append([]Value{{Name: "Parent", To: a.parent}}, values(attributes, nil)...)})
			}
		}
		p.addBatch(ordinary, p.editor.Add(accounts.associations), accounts.parts)
	}
}

func (p *planner) isDescribedOnLoad(name string) bool {
	text := p.want.accounts[name].description
	return p.live.accounts[name] == nil && text != "" && slurm.Loadable(text)
}

// planAccountChanges goes from the top down, so that no account is ever moved below itself.
func (p *planner) planAccountChanges() {
	for _, name := range p.want.topDown() {
		want, have := p.want.accounts[name], p.live.get(name)
		change := func(edit slurm.Edit, changed ...Value) {
			p.add(ordinary, edit, Change{Action: Modify, Kind: "account", Name: name, Values: changed})
		}
		if want.description != "" && want.description != slurm.StoredText(have.description) && !p.isDescribedOnLoad(name) {
			change(p.editor.DescribeAccount(name, want.description), Value{description, have.description, want.description})
		}
		if p.live.accounts[name] == nil {
			continue
		}
		if want.parent != have.parent {
			change(p.editor.ChangeAccount(name, slurm.Attributes{"Parent": want.parent}), Value{"Parent", have.parent, want.parent})
		}
		changed := differing(want.attributes, have.attributes)
		// A running slurmctld 24.11 leaves the users below with the QOS that they inherited before.
		_, hasNewList := changed[qosList]
		_, hasNewDefault := changed[defaultQOS]
		p.next.Stale = p.next.Stale || hasNewList || hasNewDefault || want.parent != have.parent
		if shown := values(changed, have.attributes); len(shown) > 0 {
			// The default may so far have been inherited, and Slurm refuses a list that leaves it out.
			if hasNewList {
				changed[defaultQOS] = want.attributes[defaultQOS]
			}
			change(p.editor.ChangeAccount(name, changed), shown...)
		}
	}
}

// planNewUsers loads all at once. The first account of a user who has no default becomes that.
func (p *planner) planNewUsers() {
	var users load
	for _, asDefault := range []bool{true, false} {
		for _, name := range p.want.topDown() {
			joining := slices.DeleteFunc(p.want.accounts[name].users.without(p.live.get(name).users), func(user string) bool {
				user = strings.ToLower(user)
				return asDefault != (p.getsDefaultOnLoad(user) && p.want.defaults[user] == name)
			})
			associations := make([]slurm.Association, len(joining))
			for i, user := range joining {
				if associations[i] = (slurm.Association{Account: name, User: user}); asDefault {
					associations[i].Attributes = slurm.Attributes{"DefaultAccount": name}
				}
			}
			users.add(p.editor, associations, memberChanges(Add, "user", name, joining)...)
		}
	}
	p.addBatch(ordinary, p.editor.Add(users.associations), users.parts)
}

func (p *planner) getsDefaultOnLoad(user string) bool {
	return p.live.defaults[user] == "" && !p.live.get(p.want.defaults[user]).users.has(user)
}

func (p *planner) planDefaults() {
	users, changes := map[string][]string{}, map[string][]Change{}
	for _, user := range sortedKeys(p.want.defaults) {
		account := p.want.defaults[user]
		if account == "" || account == p.live.defaults[user] || p.getsDefaultOnLoad(user) {
			continue
		}
		name := cmp.Or(p.live.get(account).users[user], p.want.get(account).users[user])
		users[account] = append(users[account], name)
		changes[account] = append(changes[account], Change{Action: Modify, Kind: "user", Name: name, Values: []Value{{"DefaultAccount", p.live.defaults[user], account}}})
	}
	for _, account := range sortedKeys(users) {
		p.add(ordinary, p.editor.SetDefaultAccount(account, users[account]), changes[account]...)
	}
}

func (p *planner) planNewCoordinators() {
	for _, name := range p.want.topDown() {
		users := slices.DeleteFunc(p.want.accounts[name].coordinators.without(p.live.get(name).coordinators), func(user string) bool {
			// Slurm has a user only with an account, and makes a coordinator one of the accounts below too.
			if p.want.defaults[strings.ToLower(user)] == "" {
				p.warnf("%s cannot coordinate %s without being a user of some account; add the user to one", user, name)
				return true
			}
			return slices.ContainsFunc(p.want.lineage(name)[1:], func(above string) bool { return p.want.accounts[above].coordinators.has(user) })
		})
		p.add(ordinary, p.editor.AddCoordinators(name, users), memberChanges(Add, "coordinator", name, users)...)
	}
}
