package accounts

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"pcluster-accounting/internal/slurm"
	"pcluster-accounting/internal/slurm/slurmtext"
	"pcluster-accounting/settings"
)

// liveTree is what the database holds.
type liveTree struct {
	tree
	// users holds the names in the users' own records, which their associations may spell in another case.
	users userSet
	// unsupported lists, by account, the attributes whose values the settings cannot express.
	unsupported map[string][]string
	// qosInUse holds the QOS that must not be pruned, because an association that we leave alone names them.
	qosInUse map[string]bool
	// partitionAssociations hold for one partition only, which the settings cannot express.
	partitionAssociations []slurm.Association
	// isShared is whether other clusters use this database, and therefore its QOS.
	isShared bool
}

func newLiveTree(r slurm.Registry) liveTree {
	live := liveTree{
		tree:        newTree(),
		users:       userSet{},
		unsupported: map[string][]string{},
		qosInUse:    map[string]bool{slurmtext.NormalQOS: true},
		isShared:    r.IsShared,
	}
	for _, association := range r.Associations {
		a := live.ensure(association.Account)
		switch {
		case association.User == "":
			a.parent = association.Parent
			a.attributes = association.Attributes
			a.description = r.Descriptions[association.Account]
			a.coordinators.add(r.Coordinators[association.Account]...)
		case association.Partition == "":
			a.users.add(association.User)
		default:
			live.partitionAssociations = append(live.partitionAssociations, association)
		}
		if association.User != "" || association.Account == slurmtext.RootAccount {
			live.markQOSInUse(association.Attributes)
		}
	}
	for user, account := range r.DefaultAccounts {
		live.users.add(user)
		live.defaults[strings.ToLower(user)] = account
	}
	for name, attributes := range r.QOS {
		if limit, ok := attributes[maxWall]; ok {
			attributes[maxWall] = strconv.Itoa(settings.TimeLimit(limit).Minutes())
		}
		factor, _ := strconv.ParseFloat(cmp.Or(attributes[usageFactor], "1"), 64)
		attributes[usageFactor] = formatFactor(factor)
		attributes[description] = slurm.StoredText(attributes[description])
		live.qos[name] = attributes
	}
	for _, name := range slices.Backward(live.topDown()) {
		live.normalizeAttributes(name)
	}
	return live
}

func (t liveTree) markQOSInUse(attributes slurm.Attributes) {
	for qos := range strings.SplitSeq(attributes[qosList]+","+attributes[defaultQOS], ",") {
		t.qosInUse[strings.TrimLeft(qos, "+-")] = true
	}
}

// normalizeAttributes rewrites an account's attributes so that they compare with declared ones, and notes those
// that cannot. It needs the accounts above it unchanged, so call it from the bottom of the tree up.
func (t liveTree) normalizeAttributes(name string) {
	attributes := t.accounts[name].attributes
	if attributes[shares] == "parent" {
		t.unsupported[name] = append(t.unsupported[name], shares)
	}
	if attributes[qosList] == "" && attributes[defaultQOS] == "" {
		return
	}
	allowed := slices.Sorted(strings.SplitSeq(attributes[qosList], ","))
	attributes[qosList] = strings.Join(allowed, ",")
	// The settings can express only a complete list that includes its default, and not changes to an inherited list.
	isRelative := slices.ContainsFunc(allowed, func(qos string) bool { return strings.HasPrefix(qos, "+") || strings.HasPrefix(qos, "-") })
	if qos := t.effectiveDefaultQOS(name, allowed); !isRelative && qos != "" && slices.Contains(allowed, qos) {
		attributes[defaultQOS] = qos
		return
	}
	t.unsupported[name] = append(t.unsupported[name], qosList, defaultQOS)
	t.markQOSInUse(attributes)
}

// effectiveDefaultQOS returns the QOS that Slurm gives a job which names none.
func (t liveTree) effectiveDefaultQOS(name string, allowed []string) string {
	for _, above := range append(t.ancestry(name), slurmtext.RootAccount) {
		if qos := t.get(above).attributes[defaultQOS]; qos != "" {
			return qos
		}
	}
	if len(allowed) == 1 {
		return allowed[0]
	}
	return slurmtext.NormalQOS
}

func (t liveTree) usageFactor(qos string) float64 {
	factor, _ := strconv.ParseFloat(cmp.Or(t.qos[qos][usageFactor], "1"), 64)
	return factor
}
