package settings

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"pcluster-accounting/internal/pcluster"
)

// Predecessor is an earlier cluster whose history a cluster continues.
type Predecessor struct {
	// Name is the earlier cluster's name in ParallelCluster.
	Name string `json:"name" jsonschema:"required"`
	// PclusterVersion is the ParallelCluster version that it ran, 3.3 or later.
	PclusterVersion string `json:"pcluster_version" jsonschema:"required"`
	// SlurmName is the ClusterName that its ParallelCluster file set, if any. Only the first predecessor can have
	// one.
	SlurmName string `json:"slurm_name,omitempty"`
}

// ArchiveName returns the name of the cluster's part of the archive bucket, which a successor inherits.
func (c Cluster) ArchiveName() string { return c.firstCluster().Name }

// SlurmName returns the cluster's name in Slurm and in its database, which a successor inherits.
func (c Cluster) SlurmName() string {
	return strings.ToLower(cmp.Or(c.firstCluster().SlurmName, c.firstCluster().Name))
}

// firstCluster returns the cluster with which the history began.
func (c Cluster) firstCluster() Predecessor {
	if len(c.Predecessors) == 0 {
		return Predecessor{Name: c.Name}
	}
	return c.Predecessors[0]
}

// Succeeds reports whether the other cluster is one of this one's predecessors. Its position in the
// list counts too, because a later cluster may take an earlier one's name.
func (c Cluster) Succeeds(other Cluster) bool {
	place := len(other.Predecessors)
	return place < len(c.Predecessors) && c.Predecessors[place].Name == other.Name
}

// Successor returns the declared cluster that has taken over from this one, if there is any.
func (s *Settings) Successor(of Cluster) (Cluster, bool) {
	for _, c := range s.Clusters {
		if c.Succeeds(of) {
			return c, true
		}
	}
	return Cluster{}, false
}

// AdoptedPredecessor returns the declared, adopted cluster whose history this one continues, if there is any.
func (s *Settings) AdoptedPredecessor(of Cluster) (Cluster, bool) {
	for _, c := range s.Clusters {
		if c.Adopted && of.Succeeds(c) {
			return c, true
		}
	}
	return Cluster{}, false
}

var slurmNamePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

func (c Cluster) validatePredecessors(v validator, convertsDatabase bool) {
	if len(c.Predecessors) == 0 {
		return
	}
	if c.Adopted {
		v.errorf("adopted", "a successor is a new cluster, and cannot be adopted; remove adopted")
	}
	var last pcluster.Version
	for i, p := range c.Predecessors {
		last = p.validate(v.in("predecessors", i), i == 0, last)
	}
	if name := c.EffectiveDatabaseName(); name != strings.ToLower(name) && c.DatabaseName == "" && c.Name != c.ArchiveName() {
		v.errorf("predecessors",
			"ParallelCluster accepts no capitals in a DatabaseName, so no successor can use %s; "+
				"copy that database to %s, set database_name to that, and remove the predecessor's own entry",
			name, strings.ToLower(name))
	}
	version, err := pcluster.ParseVersion(c.PclusterVersion)
	if err != nil || last == (pcluster.Version{}) {
		return
	}
	if convertsDatabase {
		validateConversion(v, last, version)
	}
	if c.SlurmName() != c.Name && version.FailsOnCustomClusterName() {
		v.errorf("pcluster_version",
			"ParallelCluster %s cannot create a cluster that Slurm knows by another name, here %s; use 3.16 or later",
			version, c.SlurmName())
	}
}

// validate returns the predecessor's version, or the zero value if that is not one.
func (p Predecessor) validate(v validator, isFirst bool, before pcluster.Version) pcluster.Version {
	if !clusterNamePattern.MatchString(strings.ToLower(p.Name)) {
		v.refuse("name", p.Name, "the earlier cluster's name: up to 40 letters, digits and hyphens")
	}
	if !isFirst {
		v.unused("every successor keeps the first cluster's name in Slurm", map[string]bool{"slurm_name": p.SlurmName != ""})
	} else if p.SlurmName != "" {
		v.match("slurm_name", p.SlurmName, slurmNamePattern, "the ClusterName that scontrol show config prints there")
	}
	version, err := pcluster.ParsePastVersion(p.PclusterVersion)
	if err != nil {
		v.errorf("pcluster_version", "%v", err)
	} else if version.HasOlderSlurm(before) {
		v.errorf("pcluster_version", "%s comes after %s; list the predecessors oldest first", version, before)
	}
	return version
}

func validateConversion(v validator, from, to pcluster.Version) {
	if to.HasOlderSlurm(from) {
		v.errorf("pcluster_version",
			"the database is at Slurm %s, and the Slurm %s of ParallelCluster %s cannot convert it back; use %s or later",
			from.Slurm(), to.Slurm(), to, from)
	}
	var between []string
	for _, version := range to.IntermediateVersions(from) {
		between = append(between, version.String())
	}
	if len(between) > 0 {
		v.errorf("pcluster_version",
			"the Slurm %s of ParallelCluster %s cannot convert a database of Slurm %s, which %s has; "+
				"first make a successor on %s",
			to.Slurm(), to, from.Slurm(), from, strings.Join(between, ", then one on "))
	}
}

// validateHandover compares a successor with its predecessor's own entry. Once the two agree, that
// entry can be removed and the successor stays as it is.
func (c Cluster) validateHandover(v validator, old Cluster) {
	place := len(old.Predecessors)
	listed, _ := pcluster.ParsePastVersion(c.Predecessors[place].PclusterVersion)
	if actual, err := pcluster.ParseVersion(old.PclusterVersion); err == nil && actual.Slurm() != listed.Slurm() {
		v.in("predecessors", place).errorf("pcluster_version",
			"the entry of %s says %s; write the version that it runs in both places", old.Name, actual)
	}
	if !slices.Equal(c.Predecessors[:place], old.Predecessors) {
		v.errorf("predecessors", "the list must start with the predecessors of %s, as its own entry has them", old.Name)
	} else if name := old.EffectiveDatabaseName(); c.EffectiveDatabaseName() != name {
		v.errorf("database_name",
			"the history of %s is in the database %s, but %s would use %s; give both the same database_name", old.Name, name,
			c.Name, c.EffectiveDatabaseName())
	}
}

// validateHistories checks that of two clusters with one history, one succeeds the other.
func (s *Settings) validateHistories(v validator, c Cluster) {
	for _, other := range s.Clusters {
		if c.Succeeds(other) {
			c.validateHandover(v, other)
			continue
		}
		if other.Name == c.Name || other.Succeeds(c) || len(c.Predecessors) == 0 {
			continue
		}
		isListed := slices.ContainsFunc(c.Predecessors, func(p Predecessor) bool { return p.Name == other.Name })
		if isListed || c.ArchiveName() == other.ArchiveName() {
			v.errorf("predecessors",
				"%s and %s share a history, but neither follows the other; "+
					"list under the newer one every cluster before it, oldest first", c.Name, other.Name)
		}
	}
}
