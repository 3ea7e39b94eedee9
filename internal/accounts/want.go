package accounts

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"pcluster-accounting/internal/slurm"
	"pcluster-accounting/internal/slurm/slurmtext"
)

// declare starts the wanted tree from the settings.
func (p *planner) declare() {
	for _, q := range p.Declared.QOS {
		p.want.qos[strings.ToLower(q.Name)] = p.managed(qosAttributes(q), nil)
	}
	for _, declared := range p.Declared.Tree {
		name := strings.ToLower(declared.Name)
		a := p.want.ensure(name)
		a.parent = strings.ToLower(cmp.Or(declared.Parent, slurmtext.RootAccount))
		a.description = slurm.StoredText(declared.Description)
		a.attributes = p.managed(accountAttributes(declared), p.live.unsupported[name])
		a.users.add(declared.Users...)
		a.coordinators.add(declared.Coordinators...)
	}
	// ParallelCluster ignores a failure to register these users, which enforcement would turn into a lockout.
	if p.Declared.Enforce && p.DefaultUser != "" {
		const name = slurmtext.ParallelClusterAccount
		if p.want.accounts[name] == nil {
			p.want.ensure(name).parent = cmp.Or(p.live.get(name).parent, slurmtext.RootAccount)
		}
		p.want.accounts[name].users.add("slurm", p.DefaultUser)
	}
}

// managed returns the attributes that an apply sets or clears. Only pruning clears an undeclared attribute,
// and even then not one whose present value the settings cannot express.
func (p *planner) managed(attributes slurm.Attributes, unsupported []string) slurm.Attributes {
	if !p.Declared.Prune {
		return declaredOnly(attributes)
	}
	for _, name := range unsupported {
		if attributes[name] == "" {
			delete(attributes, name)
		}
	}
	return attributes
}

// isProtected reports whether a user is never taken out of an account.
func (p *planner) isProtected(account, user string) bool {
	isAdministrator := user == "root" || user == "slurm" || user == p.DefaultUser
	return account == slurmtext.RootAccount || (account == slurmtext.ParallelClusterAccount && isAdministrator)
}

// isDeclarable reports whether the settings can name an account and those above it. Pruning
// spares the others and their users, as nobody could have asked to keep them.
func (p *planner) isDeclarable(account string) bool {
	return !slices.ContainsFunc(p.plannedAncestry(account), func(name string) bool { return !slurmtext.IsName(name) })
}

// addGroupMembers adds the members of Unix groups to the wanted tree, and finds who leaves each account.
func (p *planner) addGroupMembers(ctx context.Context) {
	groupsOf := map[string][]string{}
	var all []string
	for _, declared := range p.Declared.Tree {
		groupsOf[strings.ToLower(declared.Name)] = declared.Groups
		all = append(all, declared.Groups...)
	}
	d, err := readDirectory(ctx, all)
	if err != nil {
		p.problemf("cannot read the Unix groups: %v", err)
	}
	p.next.Members = map[string]map[string][]string{}
	for _, name := range sortedKeys(groupsOf) {
		for _, group := range groupsOf[name] {
			p.addMembersOf(name, group, d.groups[group])
		}
	}
	// A user who seems undeclared may be in a group that could not be read.
	if p.Declared.Prune && slices.ContainsFunc(all, func(group string) bool { return d.groups[group] == nil }) {
		p.Declared.Prune = false
		p.warnf("pruning removes nothing until every group is known")
	}
	p.findLeavers(ctx, d, groupsOf)
}

// findLeavers decides who is taken out of each account. In an account with groups, that takes proof that the user has left them.
func (p *planner) findLeavers(ctx context.Context, d directory, groupsOf map[string][]string) {
	for _, name := range p.live.topDown() {
		removable := p.removableUsers(name)
		if len(groupsOf[name]) == 0 {
			p.leaving[name] = newUserSet(removable...)
			continue
		}
		p.leaving[name] = d.nonMembers(ctx, removable, groupsOf[name])
		kept := newUserSet(removable...).without(p.leaving[name])
		if len(kept) > 0 && p.Declared.Prune {
			p.warnf("%s keeps these users, because the directory does not confirm that they have left its groups: %s; "+
				"remove any who are gone with sacctmgr", name, firstFew(kept))
		}
	}
}

func (p *planner) addMembersOf(account, name string, group *unixGroup) {
	// Those who have left are remembered until they are out of the account too.
	members := userSet{}
	for _, user := range p.last.Members[account][name] {
		if p.live.get(account).users.has(user) {
			members.add(user)
		}
	}
	switch {
	case group == nil:
		p.problemf("the group %s of %s is unknown, so its users stay as they are; "+
			"check its name, and that the directory is up, with: getent group %[1]q", name, account)
		group = &unixGroup{}
	case len(group.members) == 0:
		p.warnf("the group %s of %s lists no members; if it has some, see whether SSSD has ignore_group_members on", name, account)
	}
	for _, user := range group.members {
		if !slurmtext.IsName(user) {
			p.warnf("%q of the group %s is left out, because Slurm cannot hold that name", user, name)
			continue
		}
		members.add(user)
		p.want.accounts[account].users.add(user)
	}
	if p.next.Members[account] == nil {
		p.next.Members[account] = map[string][]string{}
	}
	p.next.Members[account][name] = members.sorted()
}

// removableUsers returns the users of an account who are no longer wanted there. Without pruning, that
// is only those who were added as members of one of its groups.
func (p *planner) removableUsers(account string) []string {
	candidates := userSet{}
	if p.Declared.Prune && p.isDeclarable(account) {
		candidates.add(p.live.accounts[account].users.sorted()...)
	}
	for _, members := range p.next.Members[account] {
		candidates.add(members...)
	}
	return slices.DeleteFunc(candidates.without(p.want.get(account).users), func(user string) bool {
		return p.isProtected(account, user) || !slurmtext.IsName(user)
	})
}

// chooseDefaults gives each user a default account that the user will have.
func (p *planner) chooseDefaults() {
	wanted := map[string][]string{} // by user, in the order of the file
	for _, declared := range p.Declared.Tree {
		name := strings.ToLower(declared.Name)
		for user := range p.want.accounts[name].users {
			wanted[user] = append(wanted[user], name)
		}
	}
	existing := p.live.accountsByUser()
	for _, a := range p.live.partitionAssociations {
		existing[strings.ToLower(a.User)] = append(existing[strings.ToLower(a.User)], a.Account)
	}
	for _, user := range slices.Concat(sortedKeys(wanted), sortedKeys(existing)) {
		staying := slices.DeleteFunc(slices.Clone(existing[user]), func(account string) bool { return p.leaving[account].has(user) })
		p.want.defaults[user] = p.defaultAccount(user, wanted[user], staying)
	}
	for _, name := range sortedKeys(p.Declared.DefaultAccounts) {
		user, account := strings.ToLower(name), strings.ToLower(p.Declared.DefaultAccounts[name])
		stays := p.live.get(account).users.has(user) && !p.leaving[account].has(user)
		if stays || p.want.get(account).users.has(user) {
			p.want.defaults[user] = account
		} else {
			p.warnf("%s is in none of the groups of %s, so that cannot be the user's default account", name, account)
		}
	}
}

// defaultAccount keeps the default that a user has, unless it goes away, or is only
// ParallelCluster's catch-all and the user has now been given a real account.
func (p *planner) defaultAccount(user string, wanted, staying []string) string {
	current := p.live.defaults[user]
	isCatchAll := current == slurmtext.ParallelClusterAccount && len(wanted) > 0 && !slices.Contains(wanted, current)
	switch {
	case p.leaving[current].has(user):
		return cmp.Or(slices.Concat(wanted, staying)...)
	case current == "" || isCatchAll:
		return cmp.Or(wanted...)
	default:
		return current
	}
}

// warnOfBudgetBypass warns of users who can avoid their budget by submitting jobs to ParallelCluster's account.
func (p *planner) warnOfBudgetBypass() {
	catchAll := slurmtext.ParallelClusterAccount
	users := slices.DeleteFunc(p.live.get(catchAll).users.without(p.want.get(catchAll).users), func(user string) bool {
		return p.isProtected(catchAll, user) || p.leaving[catchAll].has(user)
	})
	if len(users) > 0 && len(p.next.Budgets) > 0 {
		p.warnf("%s, which has no budget, still takes jobs from %s; prune, or list them under that account to keep them there",
			catchAll, firstFew(users))
	}
}
