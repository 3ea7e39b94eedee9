package settings

// Cluster is one ParallelCluster cluster.
type Cluster struct {
	// Name is the name given to pcluster create-cluster.
	Name string `json:"name"`
	// Base is the ParallelCluster file to complete, relative to the settings file.
	// Unset, it is cluster.base.yaml if that exists, or else the built-in starter.
	Base string `json:"base,omitempty"`
	// PclusterVersion is the ParallelCluster version to render for.
	PclusterVersion string `json:"pcluster_version"`
	// DatabaseName is the cluster's own database on the server. Unset, it follows the cluster's name.
	DatabaseName string `json:"database_name,omitempty"`
	// Scaling is how nodes are launched. Unset, it is the base file's ScalingStrategy, or all-or-nothing.
	Scaling Scaling `json:"scaling,omitempty"`
	// Retention is how long records stay in the database before they are archived and purged.
	Retention Retention `json:"retention"`
	// Logs is how Slurm's logs are rotated.
	Logs Logs `json:"logs"`
}

// DefaultCluster returns a cluster of that name with every other setting at its default.
func DefaultCluster(name string) Cluster {
	return Cluster{Name: name, PclusterVersion: "3.16.1", Logs: Logs{Keep: 5, Size: "5M"}}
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
	// ComputeNodes applies these rules on compute nodes too, through a hook on every queue.
	ComputeNodes bool `json:"compute_nodes,omitempty"`
}
