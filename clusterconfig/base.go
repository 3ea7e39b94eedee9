package clusterconfig

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pcluster-accounting/internal/files/yamldoc"
	"pcluster-accounting/internal/pcluster"
	"pcluster-accounting/internal/ui/problem"
)

var version2Section = regexp.MustCompile(`(?m)^\[(aws|global|cluster [^\]]+)\]\s*$`)

// open parses the base file. It returns an error if the file is not one that can be completed.
func (r *renderer) open(name string, base []byte) error {
	if base == nil {
		name, base = "the built-in base file", Starter(r.cluster)
	}
	name = cmp.Or(name, "the base file")
	root, err := yamldoc.Parse(name, base)
	if root.Get("Scheduling") == nil && version2Section.Match(base) {
		return problem.At(problem.Position{File: name}, "this is a ParallelCluster 2 file; convert it with pcluster3-config-converter")
	}
	if err != nil {
		return err
	}
	if root.Kind != yamldoc.Mapping {
		return problem.At(root.Position(),
			"the file is %s, not a ParallelCluster file; `pcacct init` writes one to start from", root.Describe())
	}
	if scheduler := root.Get("Scheduling", "Scheduler"); scheduler.Text() == "awsbatch" {
		return problem.At(scheduler.Position(),
			"this is an AWS Batch cluster, which has no Slurm to account for; pcacct needs Scheduler: slurm")
	}
	if err := checkSpelling(root); err != nil {
		return err
	}
	r.config = pcluster.Config{Node: root}
	if len(r.config.Queues()) == 0 {
		return problem.At(root.Locate("Scheduling.SlurmQueues"),
			"the file has no queue; list at least one under Scheduling, SlurmQueues")
	}
	return nil
}

// misspelt returns the key that was probably meant for one that parent lacks, or nil.
func misspelt(parent *yamldoc.Node, want string) *yamldoc.Node {
	if parent == nil || parent.Get(want) != nil {
		return nil
	}
	for _, child := range parent.Children {
		if problem.Closest(child.Key, []string{want}) != "" {
			return child
		}
	}
	return nil
}

// checkSpelling looks for typing mistakes in the names of the sections that rendering works in.
func checkSpelling(root *yamldoc.Node) error {
	var typos problem.List
	for want, parent := range map[string]*yamldoc.Node{"HeadNode": root, "Scheduling": root, "SlurmQueues": root.Get("Scheduling")} {
		if typo := misspelt(parent, want); typo != nil {
			typos.Errorf(typo.KeyPos, "unknown key %q; did you mean %s?", typo.Key, want)
		}
	}
	return typos.Err()
}

const previewHeading = "# PREVIEW: the ids below are placeholders. Run `cdk deploy` and `pcacct render` for the real file."

// setHeading says where the file came from, in place of the heading of an earlier rendering.
func (r *renderer) setHeading() {
	const format = "%s for cluster %s on ParallelCluster %s. Edit the base file, not this one."
	heading := []string{fmt.Sprintf(format, pcluster.RenderedHeading, r.cluster.Name, r.version)}
	if r.preview {
		heading = append(heading, previewHeading)
	}
	isHeading := func(line string) bool { return strings.HasPrefix(line, pcluster.RenderedHeading) }
	r.hasRealIDs = slices.ContainsFunc(r.config.Above, isHeading) && !slices.Contains(r.config.Above, previewHeading)
	own := slices.DeleteFunc(r.config.Above, func(line string) bool { return isHeading(line) || line == previewHeading })
	r.config.Above = slices.Concat(heading, []string{""}, own)
}
