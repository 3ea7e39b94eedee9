// Package headnode reads what pcacct's hooks leave on a head node.
package headnode

import (
	"os"
	"strings"

	"mvdan.cc/sh/v3/shell"
)

// The files that the hooks write, and ParallelCluster's own copy of the cluster file.
const (
	SettingsFile    = "/etc/pcacct/pcacct.yaml"
	environmentFile = "/etc/pcacct/node.env"
	ClusterFile     = "/opt/parallelcluster/shared/cluster-config.yaml"
)

// Variable returns one of the variables that timers run with, such as PCACCT_CLUSTER, also to a
// command that was typed. It is empty on a machine that our hooks did not set up.
func Variable(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	text, _ := os.ReadFile(environmentFile)
	return variable(string(text), name)
}

func variable(file, name string) string {
	for line := range strings.Lines(file) {
		if quoted, ok := strings.CutPrefix(line, name+"="); ok {
			words, _ := shell.Fields(quoted, func(string) string { return "" })
			return strings.Join(words, " ")
		}
	}
	return ""
}
