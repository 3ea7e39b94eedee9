package slurm

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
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
	r := Registry{Descriptions: map[string]string{}, Coordinators: map[string][]string{}, DefaultAccounts: map[string]string{}, QOS: map[string]Attributes{}}
	for _, table := range []struct {
		what, columns []string
		read          func(f []string)
	}{
		{[]string{"associations", "WOPLimits", "WithRawQOSLevel"}, append([]string{"Cluster", "Account", "User", "Partition", "ParentName"}, associationColumns...), func(f []string) {
			if f[0] == cluster {
				r.Associations = append(r.Associations, Association{f[1], f[2], f[3], f[4], parseAttributes(associationColumns, f[5:])})
			} else {
				r.IsShared = true
			}
		}},
		{[]string{"accounts", "WithCoord"}, []string{"Account", "Coordinators", "Description"}, func(f []string) {
			r.Coordinators[f[0]], r.Descriptions[f[0]] = strings.FieldsFunc(f[1], func(r rune) bool { return r == ',' }), f[2]
		}},
		{[]string{"users", "cluster=" + cluster}, []string{"User", "DefaultAccount"}, func(f []string) { r.DefaultAccounts[f[0]] = f[1] }},
		{[]string{"qos"}, append([]string{"Name"}, qosColumns...), func(f []string) { r.QOS[f[0]] = parseAttributes(qosColumns, f[1:]) }},
	} {
		args := slices.Concat([]string{"--noheader", "--parsable2", "show"}, table.what, []string{"format=" + strings.Join(table.columns, ",")})
		text, err := c.run(ctx, "sacctmgr", args...)
		if err != nil {
			return Registry{}, err
		}
		if slices.Contains(table.columns, "Description") {
			text = withoutContinuations(text, len(table.columns))
		}
		lines, err := splitFields("sacctmgr", text, len(table.columns))
		if err != nil {
			return Registry{}, err
		}
		for _, f := range lines {
			table.read(f)
		}
	}
	return r, nil
}

// withoutContinuations keeps only the first line of a description, which any coordinator can give several.
func withoutContinuations(text string, columns int) string {
	lines := slices.Collect(strings.Lines(text))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.Count(line, "|") < columns-1 }), "")
}

func parseAttributes(columns, values []string) Attributes {
	attributes := Attributes{}
	for i, column := range columns {
		switch {
		case values[i] == "":
		case strings.Contains(column, "TRES"):
			for item := range strings.SplitSeq(values[i], ",") {
				tres, count, _ := strings.Cut(item, "=")
				attributes[column+"="+tres] = count
			}
		default:
			attributes[column] = values[i]
		}
	}
	return attributes
}

// Member is an account or, if it has a User, a user in an account. The name is in lower case.
type Member struct{ Account, User string }

var memberPattern = regexp.MustCompile(`(?m)^ClusterName=\S+ Account=(\S+) UserName=(?:(\S+)\((\d+)\))? `)

// KnownMembers returns those in slurmctld's copy of the database, and whether it has each user's id.
func (c Client) KnownMembers(ctx context.Context, controller Config) (map[Member]bool, error) {
	if err := errors.Join(c.MaySee(ctx, controller, "users"), c.MaySee(ctx, controller, "usage")); err != nil {
		return nil, err
	}
	text, err := c.run(ctx, "scontrol", "show", "assoc_mgr", "flags=assoc")
	const noID = "4294967294"
	known := map[Member]bool{}
	for _, m := range memberPattern.FindAllStringSubmatch(text, -1) {
		known[Member{m[1], strings.ToLower(m[2])}] = m[3] != noID
	}
	return known, err
}

// PartitionQOS lists the QOS that partitions name. slurmctld does not start if one of them is gone.
func (c Client) PartitionQOS(ctx context.Context) ([]string, error) {
	text, err := c.run(ctx, "scontrol", "--all", "--oneliner", "show", "partitions")
	var names []string
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		if key, value, _ := strings.Cut(word, "="); key == "qos" || key == "allowqos" || key == "denyqos" {
			names = append(names, strings.Split(value, ",")...)
		}
	}
	return names, err
}
