package settings

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"pcluster-accounting/internal/pcluster"
)

// Cluster is one ParallelCluster cluster.
type Cluster struct {
	// Name is the name given to pcluster create-cluster.
	Name string `json:"name" jsonschema:"required"`
	// Base is the path of your ParallelCluster file, relative to the settings file. If unset, it is cluster.base.yaml,
	// or else a built-in file.
	Base string `json:"base,omitempty"`
	// Adopted marks a running cluster that was created without pcacct. Its base must be the file that it runs with.
	// pcacct then changes only what update-cluster permits, and purges only what retention lists.
	Adopted bool `json:"adopted,omitempty"`
	// PclusterVersion is the ParallelCluster version to render for.
	PclusterVersion string `json:"pcluster_version"`
	// Predecessors lists the clusters whose history this one continues, oldest first. The list cannot change once the
	// cluster exists.
	Predecessors []Predecessor `json:"predecessors,omitempty"`
	// DatabaseName is the name of the cluster's database. If unset, it is the name of the cluster, or of its first
	// predecessor, with underscores for hyphens.
	DatabaseName string `json:"database_name,omitempty"`
	// Scaling is how a job's nodes are launched: all-or-nothing, greedy-all-or-nothing or best-effort. If unset, it
	// is the base file's ScalingStrategy, or else all-or-nothing.
	Scaling Scaling `json:"scaling,omitempty"`
	// Retention is how long records stay in the database before they are archived and purged. Each period is a
	// number of hours, days, weeks, months or years, or forever.
	Retention Retention `json:"retention"`
	// Logs is how Slurm's logs are rotated.
	Logs Logs `json:"logs"`
	// Accounts declares the cluster's Slurm accounts, users, QOS and budgets.
	Accounts *Accounts `json:"accounts,omitempty"`
	// Private makes Slurm and pcacct show users only their own jobs, usage, charges and budgets, and coordinators those
	// of their accounts. A user who is in no account then sees no finished job at all.
	Private bool `json:"private,omitempty"`
	// AcceptedWarnings lists warnings about the base file to hide, by the name that each gives, such as
	// mixed-prices/cpu.
	AcceptedWarnings []string `json:"accepted_warnings,omitempty"`
}

// DefaultCluster returns a cluster of that name with every other setting at its default.
func DefaultCluster(name string) Cluster {
	return Cluster{Name: name, PclusterVersion: pcluster.Newest.String(), Logs: Logs{Keep: 5, Size: "5M"}}
}

// Scaling is a strategy for launching the nodes of a job.
type Scaling string

// The strategies, under ParallelCluster's names.
const (
	AllOrNothing       Scaling = "all-or-nothing"
	GreedyAllOrNothing Scaling = "greedy-all-or-nothing"
	BestEffort         Scaling = "best-effort"
)

// Logs is how Slurm's logs are rotated.
type Logs struct {
	// Keep is how many compressed old logs are kept.
	Keep int `json:"keep"`
	// Size is the size above which a log is rotated, such as 500k, 5M or 1G.
	Size string `json:"size"`
	// ComputeNodes rotates logs on compute nodes too, through a hook on every queue.
	ComputeNodes bool `json:"compute_nodes,omitempty"`
	// JobCompletions has slurmctld log each finished job to a private file.
	JobCompletions bool `json:"job_completions,omitempty"`
}

// EffectiveDatabaseName returns the name of the cluster's database: by default, as in
// ParallelCluster, the name of the cluster that made it, with underscores for hyphens.
func (c Cluster) EffectiveDatabaseName() string {
	return cmp.Or(c.DatabaseName, strings.ReplaceAll(c.firstCluster().Name, "-", "_"))
}

var (
	// Slurm folds a cluster's name to lower case, and builds table names of limited length from it.
	clusterNamePattern  = regexp.MustCompile(`^[a-z][a-z0-9-]{0,39}$`)
	databaseNamePattern = regexp.MustCompile(`^[a-z_][a-z0-9_]{0,63}$`)
	logSizePattern      = regexp.MustCompile(`^[1-9][0-9]{0,5}[kMG]$`)
)

func (c Cluster) validate(v validator) {
	c.validateName(v)
	if c.DatabaseName != "" {
		v.match("database_name", c.DatabaseName, databaseNamePattern,
			"up to 64 lower-case letters, digits and underscores, not starting with a digit")
	}
	if name := c.EffectiveDatabaseName(); slices.Contains(reservedDatabaseNames, strings.ToLower(name)) {
		v.errorf("database_name",
			"MySQL reserves the name %s, so slurmdbd could not create that database; set database_name: slurm_%s", name, name)
	}
	if c.Scaling != "" {
		v.oneOf("scaling", string(c.Scaling), string(AllOrNothing), string(GreedyAllOrNothing), string(BestEffort))
	}
	c.validateVersion(v)
	c.validateRetention(v.in("retention"))
	v.in("logs").between("keep", c.Logs.Keep, 1, 1000)
	v.in("logs").match("size", c.Logs.Size, logSizePattern, "a whole number followed by k, M or G, such as 5M")
}

// validateName lets a cluster that exists keep the capitals that it was given.
func (c Cluster) validateName(v validator) {
	lower := strings.ToLower(c.Name)
	if !c.Adopted || !clusterNamePattern.MatchString(lower) {
		v.match("name", c.Name, clusterNamePattern, "up to 40 lower-case letters, digits and hyphens, starting with a letter")
	} else if version, _ := pcluster.ParseVersion(c.PclusterVersion); c.Name != lower && version.FailsOnCustomClusterName() {
		v.errorf("name",
			"ParallelCluster %s fails to set up accounting for a name with capitals; make a new cluster, called %s", version,
			lower)
	}
}

func (c Cluster) validateVersion(v validator) {
	version, err := pcluster.ParseVersion(c.PclusterVersion)
	if err != nil {
		v.errorf("pcluster_version", "%v", err)
		return
	}
	if c.Scaling == GreedyAllOrNothing && !version.HasScalingStrategy() {
		v.errorf("scaling", "ParallelCluster %s has no %s; use %s or %s, or version 3.8 or later", version, c.Scaling,
			AllOrNothing, BestEffort)
	}
	if implied := DefaultCluster(c.Name).EffectiveDatabaseName(); c.EffectiveDatabaseName() != implied && !version.HasDatabaseName() {
		fix := "remove database_name"
		if len(c.Predecessors) > 0 {
			fix = "give the successor its predecessor's name"
		}
		v.errorf("database_name",
			"ParallelCluster %s always names the database %s, after the cluster; %s, or use version 3.8 or later", version,
			implied, fix)
	}
}
