package cli

import (
	"fmt"

	"pcluster-accounting/clusterconfig"
	"pcluster-accounting/internal/ui/present"
	"pcluster-accounting/settings"
)

// NextSteps tells a user how to create or update a cluster by hand. file is where the result was written, if not to
// standard output, and flags are those with which pcacct preflight would read the same inputs.
func NextSteps(s *settings.Settings, cluster settings.Cluster, result clusterconfig.Result, file string, flags []string) string {
	if file == "" || file == "-" {
		file = "cluster.yaml"
	}
	text := ""
	if successor, found := s.Successor(cluster); found {
		text = fmt.Sprintf("%s succeeds this cluster. Once %s is retired, do not create or update it again.\n", successor.Name, cluster.Name)
	}
	preflight := "pcacct preflight " + cluster.Name
	for _, word := range flags {
		preflight += " " + present.ShellWord(word)
	}
	return text + "Check the AWS account with `" + preflight + "`, then " + pclusterSteps(cluster, result, file)
}

func pclusterSteps(cluster settings.Cluster, result clusterconfig.Result, file string) string {
	command := func(action, flags string) string {
		return fmt.Sprintf("  pcluster %s --cluster-name %s %s --region %s\n", action, cluster.Name, flags, result.Region)
	}
	configuration := "--cluster-configuration " + present.ShellWord(file)
	switch {
	case result.NeedsStoppedFleet:
		return "update the cluster. For its first update, the compute fleet must be stopped,\n" +
			"which ends running jobs. Let each of these finish before the next:\n\n" +
			command("update-compute-fleet", "--status STOP_REQUESTED") +
			command("update-cluster", configuration) +
			command("update-compute-fleet", "--status START_REQUESTED")
	case cluster.Adopted:
		return "update the cluster. The compute fleet can keep running:\n\n" + command("update-cluster", configuration)
	case len(cluster.Predecessors) > 0:
		return "create the cluster (or use update-cluster, if it exists).\n" +
			"Rollback must be off, or a timeout would end slurmdbd while it converts the database:\n\n" +
			command("create-cluster", configuration+" --rollback-on-failure false")
	default:
		return "create the cluster (or use update-cluster, if it exists):\n\n" + command("create-cluster", configuration)
	}
}
