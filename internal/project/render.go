package project

import (
	"bytes"
	"cmp"
	"os"
	"slices"

	"pcluster-accounting/clusterconfig"
	"pcluster-accounting/internal/pcluster"
	"pcluster-accounting/internal/pcluster/instancetypes"
	"pcluster-accounting/internal/ui/problem"
)

// starterName is what messages call the built-in base file.
const starterName = "the built-in base file"

// Paths names files to read instead of the project's usual ones. Each may be empty.
type Paths struct{ Base, Outputs string }

// UseVersion sets the ParallelCluster version of every cluster that has no successor. A
// predecessor keeps its own, which says what state its database is in.
func (p *Project) UseVersion(version string) error {
	if _, err := pcluster.ParseVersion(version); err != nil {
		return err
	}
	for i, cluster := range p.Settings.Clusters {
		if _, isPredecessor := p.Settings.Successor(cluster); !isPredecessor {
			p.Settings.Clusters[i].PclusterVersion = version
		}
	}
	return nil
}

// PreviewInput reads what a preview of the named cluster, or of the only one, is rendered from.
// If it cannot, the error also lists the settings' own problems, which are the likelier cause.
func (p *Project) PreviewInput(name string, paths Paths) (clusterconfig.Input, error) {
	cluster, err := p.Settings.Cluster(name)
	in := clusterconfig.Input{Settings: p.Settings, Cluster: cluster.Name}
	if err == nil {
		in.BaseName, in.Base, err = p.Base(cluster, paths.Base)
	}
	if err == nil {
		return in, nil
	}
	invalid := p.Settings.Validate()
	if invalid == nil {
		return in, err
	}
	var all problem.List
	all.Add(invalid)
	all.Add(err)
	return in, all.Err()
}

// DeployedInput is [Project.PreviewInput] with the stack's outputs, for the real cluster file.
// Invalid settings match no outputs, so they get none, and rendering then lists every problem.
func (p *Project) DeployedInput(name string, paths Paths) (clusterconfig.Input, error) {
	in, err := p.PreviewInput(name, paths)
	if err != nil || p.Settings.Validate() != nil {
		return in, err
	}
	outputs, err := p.Outputs(paths.Outputs)
	if err != nil {
		return in, err
	}
	return p.withOutputs(in, outputs)
}

// InputWithoutOutputs is [Project.DeployedInput] for a caller that gets the outputs from AWS, and adds them itself.
func (p *Project) InputWithoutOutputs(name string) (clusterconfig.Input, error) {
	in, err := p.PreviewInput(name, Paths{})
	if err != nil {
		return in, err
	}
	return p.withOutputs(in, nil)
}

// withOutputs adds the outputs, and the base file of an adopted predecessor, which is checked against them.
func (p *Project) withOutputs(in clusterconfig.Input, outputs map[string]string) (clusterconfig.Input, error) {
	in.Outputs = outputs
	cluster, err := p.Settings.Cluster(in.Cluster)
	if err != nil {
		return in, err
	}
	predecessor, found := p.Settings.AdoptedPredecessor(cluster)
	if !found {
		return in, nil
	}
	in.PredecessorBaseName, in.PredecessorBase, err = p.Base(predecessor, "")
	if in.PredecessorBaseName == "" {
		in.PredecessorBaseName, in.PredecessorBase = starterName, clusterconfig.Starter(predecessor)
	}
	return in, err
}

// Validation is what [Project.Validate] found besides errors.
type Validation struct {
	// Files names the settings and then each base file, as messages call them.
	Files    []string
	Warnings []string
}

// Validate renders every cluster and keeps only the problems. The error lists them all.
func (p *Project) Validate(paths Paths) (Validation, error) {
	var problems problem.List
	problems.Add(p.Settings.Validate())
	problems.Add(p.Settings.CheckRatedTypes(instancetypes.Names()))
	// Real ids make for a closer check, but a project must be valid before its first deployment too.
	outputs, err := p.Outputs(paths.Outputs)
	if paths.Outputs != "" {
		problems.Add(err)
	}
	var bases, warnings []string
	for _, cluster := range p.Settings.Clusters {
		in, err := p.PreviewInput(cluster.Name, paths)
		if err == nil && outputs != nil {
			in, err = p.withOutputs(in, outputs)
		}
		if err != nil && len(problems) == 0 {
			return Validation{Warnings: warnings}, err // a file could not be read, which is not a problem in it
		}
		if err != nil {
			problems.Add(err)
			continue
		}
		result, err := clusterconfig.Render(in)
		problems.Add(err)
		for _, warning := range result.Warnings {
			if !slices.Contains(warnings, warning) { // clusters may share a base file
				warnings = append(warnings, warning)
			}
		}
		if base := cmp.Or(in.BaseName, starterName); !slices.Contains(bases, base) {
			bases = append(bases, base)
		}
	}
	files := append([]string{cmp.Or(p.File, "the default settings")}, bases...)
	return Validation{Files: files, Warnings: warnings}, problems.Err()
}

// IsHandWrittenClusterFile reports whether path holds a ParallelCluster file that pcacct did not render.
func IsHandWrittenClusterFile(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	content, err := os.ReadFile(path)
	return err == nil && bytes.Contains(content, []byte("Scheduling")) && !bytes.Contains(content, []byte(pcluster.RenderedHeading))
}
