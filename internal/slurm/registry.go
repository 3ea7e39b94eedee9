package slurm

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"pcluster-accounting/internal/slurm/tres"
)

// Attributes are the settings of an account or a QOS, under sacctmgr's names. Each count in a
// list of TRES is an attribute of its own, such as GrpTRES=cpu, as sacctmgr changes them one by one.
type Attributes map[string]string

// Registry is the accounts, users and QOS in the database.
type Registry struct {
	// Associations are one cluster's, with what is set on each and nothing that it inherits.
	Associations []Association
	// Descriptions and Coordinators are by account. A coordinator is listed for the accounts below too.
	Descriptions map[string]string
	Coordinators map[string][]string
	// DefaultAccounts has every user, even one without a default on this cluster.
	DefaultAccounts map[string]string
	QOS             map[string]Attributes
	// IsShared tells that the database has other clusters too, which use the same QOS.
	IsShared bool
}

// Association is an account's place in the tree or, if it has a User, a user's place in an account.
type Association struct {
	Account, User, Partition, Parent string
	Attributes                       Attributes
}

var (
	associationColumns = []string{"Fairshare", "QOS", "DefaultQOS", "GrpTRES", "GrpTRESMins", "GrpJobs", "GrpSubmitJobs"}
	qosColumns         = []string{
		"Priority", "UsageFactor", "MaxWall", "MaxTRESPerJob", "MaxTRESPerUser", "MaxJobsPerUser", "MaxSubmitJobsPerUser",
		"MaxTRESPerAccount", "MaxJobsPerAccount", "MaxSubmitJobsPerAccount", "GrpTRES", "GrpJobs", "GrpSubmitJobs",
		"Description", // last, since it may hold the delimiter
	}
)

// Registry reads the database with four commands, however large it is.
func (c Client) Registry(ctx context.Context, cluster string) (Registry, error) {
	r := Registry{
		Descriptions:    map[string]string{},
		Coordinators:    map[string][]string{},
		DefaultAccounts: map[string]string{},
		QOS:             map[string]Attributes{},
	}
	columns := append([]string{"Cluster", "Account", "User", "Partition", "ParentName"}, associationColumns...)
	associations, err := c.showTable(ctx, columns, "associations", "WOPLimits", "WithRawQOSLevel")
	if err != nil {
		return Registry{}, err
	}
	for _, f := range associations {
		if f[0] != cluster {
			r.IsShared = true
			continue
		}
		r.Associations = append(r.Associations, Association{
			Account: f[1], User: f[2], Partition: f[3], Parent: f[4], Attributes: parseAttributes(associationColumns, f[5:]),
		})
	}

	accounts, err := c.showTable(ctx, []string{"Account", "Coordinators", "Description"}, "accounts", "WithCoord")
	if err != nil {
		return Registry{}, err
	}
	for _, f := range accounts {
		r.Coordinators[f[0]] = strings.FieldsFunc(f[1], func(c rune) bool { return c == ',' })
		r.Descriptions[f[0]] = f[2]
	}

	users, err := c.showTable(ctx, []string{"User", "DefaultAccount"}, "users", "cluster="+cluster)
	if err != nil {
		return Registry{}, err
	}
	for _, f := range users {
		r.DefaultAccounts[f[0]] = f[1]
	}

	qos, err := c.showTable(ctx, append([]string{"Name"}, qosColumns...), "qos")
	if err != nil {
		return Registry{}, err
	}
	for _, f := range qos {
		r.QOS[f[0]] = parseAttributes(qosColumns, f[1:])
	}
	return r, nil
}

// showTable is like [Client.show], for a table that may end with a Description.
func (c Client) showTable(ctx context.Context, columns []string, what ...string) ([][]string, error) {
	args := append(showArgs(what...), "format="+strings.Join(columns, ","))
	text, err := c.run(ctx, "sacctmgr", args...)
	if err != nil {
		return nil, err
	}
	if slices.Contains(columns, "Description") {
		text = withoutContinuations(text, len(columns))
	}
	return splitFields("sacctmgr", text, len(columns))
}

// withoutContinuations keeps only the first line of each description. Any coordinator can set one that has several.
func withoutContinuations(text string, columns int) string {
	lines := slices.Collect(strings.Lines(text))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.Count(line, "|") < columns-1 }), "")
}

func parseAttributes(columns, values []string) Attributes {
	attributes := Attributes{}
	for i, column := range columns {
		if strings.Contains(column, "TRES") {
			for name, count := range tres.Items(values[i]) {
				attributes[column+"="+name] = count
			}
		} else if values[i] != "" {
			attributes[column] = values[i]
		}
	}
	return attributes
}

// Member is an account or, if it has a User, a user in an account. The name is in lower case.
type Member struct{ Account, User string }

var (
	memberPattern = regexp.MustCompile(`(?m)^ClusterName=\S+ Account=(\S+) UserName=(?:(\S+)\((\d+)\))? `)
	userPattern   = regexp.MustCompile(`(?m)^UserName=\S+\((\d+)\) DefAccount=(\S*) `)
)

// KnownMembers returns the members in slurmctld's copy of the database. The value is true only for a user
// whose id leads slurmctld to a default account. That takes the id in the association, the id in the user's
// record and the default account itself, which slurmctld may learn at different times.
func (c Client) KnownMembers(ctx context.Context, controller Config) (map[Member]bool, error) {
	if err := errors.Join(c.MaySee(ctx, controller, "users"), c.MaySee(ctx, controller, "usage")); err != nil {
		return nil, err
	}
	text, err := c.run(ctx, "scontrol", "show", "assoc_mgr", "flags=assoc,users")
	const noID, noAccount = "4294967294", "(null)"
	hasDefault := map[string]bool{}
	for _, m := range userPattern.FindAllStringSubmatch(text, -1) {
		id, account := m[1], m[2]
		if id != noID && account != noAccount {
			hasDefault[id] = true
		}
	}
	known := map[Member]bool{}
	for _, m := range memberPattern.FindAllStringSubmatch(text, -1) {
		account, user, id := m[1], m[2], m[3]
		known[Member{account, strings.ToLower(user)}] = hasDefault[id]
	}
	return known, err
}

// PartitionQOS lists the QOS that partitions name. slurmctld does not start if one of them is gone.
func (c Client) PartitionQOS(ctx context.Context) ([]string, error) {
	partitions, err := c.Partitions(ctx)
	var names []string
	for _, p := range partitions {
		for _, name := range slices.Concat(p.List("AllowQos"), p.List("DenyQos"), p.List("QoS")) {
			names = append(names, strings.ToLower(name))
		}
	}
	return names, err
}
