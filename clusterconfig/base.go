package clusterconfig

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"pcluster-accounting/internal/pcluster"
	"pcluster-accounting/internal/problem"
	"pcluster-accounting/internal/yamldoc"
)

var version2Section = regexp.MustCompile(`(?m)^\[(aws|global|cluster [^\]]+)\]\s*$`)

// open parses the base file, and reports whether it is one that can be completed.
func (r *renderer) open(name string, base []byte) bool {
	if base == nil {
		name, base = "the starter", Starter(r.cluster)
	}
	name = cmp.Or(name, "the base file")
	root, err := yamldoc.Parse(name, base)
	r.config = pcluster.Config{Node: root}
	scheduler := root.Get("Scheduling", "Scheduler")
	switch {
	case root.Get("Scheduling") == nil && version2Section.Match(base):
		r.problems.Errorf(problem.Position{File: name}, "this is a ParallelCluster 2 file; convert it with pcluster3-config-converter")
	case err != nil:
		r.problems.Add(err)
	case root.Kind != yamldoc.Mapping:
		r.problems.Errorf(root.Position(), "the file is %s, not a ParallelCluster file; `pcacct init` writes one to start from", root.Describe())
	case scheduler.Text() == "awsbatch":
		r.problems.Errorf(scheduler.Position(), "this is an AWS Batch cluster, which has no Slurm to account for; pcacct needs Scheduler: slurm")
	case len(r.config.Queues()) == 0:
		r.problems.Errorf(root.Locate("Scheduling.SlurmQueues"), "the file has no queue; list at least one under Scheduling, SlurmQueues%s", misspelling(root))
	default:
		return true
	}
	return false
}

// misspelling points at the key that was probably meant to lead to the queues.
func misspelling(root *yamldoc.Node) string {
	parent, want := root, "Scheduling"
	if scheduling := root.Get(want); scheduling != nil {
		parent, want = scheduling, "SlurmQueues"
	}
	for _, child := range parent.Children {
		if child.Key != want && problem.Closest(child.Key, []string{want}) != "" {
			return " (is " + child.Key + " a misspelling of " + want + "?)"
		}
	}
	return ""
}

const (
	renderedHeading = "# Rendered by pcacct"
	previewHeading  = "# PREVIEW: the ids below are placeholders. Run `cdk deploy` and `pcacct render` for the real file."
)

// setHeading says where the file came from, in place of the heading of an earlier rendering.
func (r *renderer) setHeading() {
	heading := []string{renderedHeading + " for cluster " + r.cluster.Name + " on ParallelCluster " + r.version.String() + ". Edit the base file, not this one."}
	if r.preview {
		heading = append(heading, previewHeading)
	}
	own := slices.DeleteFunc(r.config.Above, func(line string) bool {
		return strings.HasPrefix(line, renderedHeading) || line == previewHeading
	})
	r.config.Above = slices.Concat(heading, []string{""}, own)
}
