package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"pcluster-accounting/clusterconfig"
	"pcluster-accounting/internal/project"
)

// inputFlags says where the files are that a cluster file is rendered from.
type inputFlags struct {
	settings, base, outputs, version string
}

func addSettingsFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "settings", "",
		"the settings `file` (default: $"+project.SettingsVariable+", "+project.SettingsFile+", or the built-in defaults)")
}

func addOutputsFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "outputs", "", "the `file` of stack outputs that cdk deploy wrote (default: "+project.OutputsFile+")")
}

func (f *inputFlags) register(cmd *cobra.Command) {
	addSettingsFlag(cmd, &f.settings)
	cmd.Flags().StringVar(&f.base, "base", "",
		"the base `file` (default: the cluster's base, "+project.BaseFile+", or a built-in one)")
	addOutputsFlag(cmd, &f.outputs)
	cmd.Flags().StringVar(&f.version, "pcluster-version", "",
		"the ParallelCluster `version` to render for (default: the cluster's pcluster_version)")
}

// given returns those of the flags that this command line has, each followed by its value.
func (f *inputFlags) given(cmd *cobra.Command) (words []string) {
	for _, name := range []string{"settings", "base", "outputs", "pcluster-version"} {
		if flag := cmd.Flag(name); flag.Changed {
			words = append(words, "--"+name, flag.Value.String())
		}
	}
	return words
}

func (f *inputFlags) paths() project.Paths { return project.Paths{Base: f.base, Outputs: f.outputs} }

// open reads the settings. Those that have problems are still returned, if they are YAML at all:
// rendering reports their problems together with the base's.
func (f *inputFlags) open(cmd *cobra.Command) (*project.Project, error) {
	p, err := project.Open(f.settings)
	if p == nil {
		return nil, err
	}
	if f.base == "" && p.IsEmpty() {
		cmd.PrintErrf("This folder has no %s or %s, so the built-in ones are used. `pcacct init` writes them.\n",
			project.SettingsFile, project.BaseFile)
	}
	if f.version != "" {
		if err := p.UseVersion(f.version); err != nil {
			return nil, fmt.Errorf("--pcluster-version: %w", err)
		}
	}
	return p, nil
}

// load reads everything that the cluster named in args, or the only one, is rendered from.
func (f *inputFlags) load(cmd *cobra.Command, args []string, preview bool) (*project.Project, clusterconfig.Input, error) {
	p, err := f.open(cmd)
	if err != nil {
		return nil, clusterconfig.Input{}, err
	}
	name := ""
	if len(args) > 0 {
		name = args[0]
	}
	read := p.DeployedInput
	if preview {
		read = p.PreviewInput
	}
	in, err := read(name, f.paths())
	return p, in, err
}

// render renders a cluster file and shows its warnings.
func render(cmd *cobra.Command, in clusterconfig.Input) (clusterconfig.Result, error) {
	result, err := clusterconfig.Render(in)
	printLines(cmd, result.Warnings)
	return result, err
}

func printLines(cmd *cobra.Command, lines []string) {
	for _, line := range lines {
		cmd.PrintErrln(line)
	}
}
