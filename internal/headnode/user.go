package headnode

import "os"

// DefaultUser returns the user that ParallelCluster logs administrators in as, such as ec2-user,
// or nothing on a machine that is not one of its nodes.
func DefaultUser() string {
	text, _ := os.ReadFile("/etc/parallelcluster/cfnconfig")
	return variable(string(text), "cfn_cluster_user")
}
