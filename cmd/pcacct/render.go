package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"pcluster-accounting/clusterconfig"
	"pcluster-accounting/internal/atomicfile"
	"pcluster-accounting/internal/pcluster"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/settings"
)

func newRenderCommand() *cobra.Command {
	var (
		inputs  inputFlags
		output  string
		preview bool
	)
	cmd := &cobra.Command{
		Use:   "render [CLUSTER]",
		Short: "Write the finished ParallelCluster file",
		Long: `Completes the cluster's base file with the database, subnets, GPU tracking and hooks of the
deployed stack. The base file itself is never changed.`,
		Example: `  pcacct render -o cluster.yaml
  pcacct render --preview --base my-cluster.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if preview && inputs.outputs != "" {
				return errors.New("--preview uses placeholders and not --outputs; give only one of them")
			}
			p, in, err := inputs.load(args, preview)
			if err != nil {
				return err
			}
			if err := refuseToOverwrite(output, in.BaseName, p.File, project.CDKFile, cmp.Or(inputs.outputs, project.OutputsFile)); err != nil {
				return err
			}
			if err := refuseToOverwriteOwnFile(output); err != nil {
				return err
			}
			result, err := render(cmd, in)
			if err != nil {
				return err
			}
			if err := writeOutput(cmd, output, result.YAML); err != nil {
				return err
			}
			if preview {
				cmd.PrintErrln("This is a preview with placeholder ids. For the real file, run `cdk deploy`, then `pcacct render -o cluster.yaml`.")
				return nil
			}
			cluster, err := in.Settings.Cluster(in.Cluster)
			if successor, found := in.Settings.Successor(cluster); found {
				cmd.PrintErrf("%s succeeds this cluster. Once %s is retired, do not create or update it again.\n", successor.Name, cluster.Name)
			}
			printNextStep(cmd, cluster, result, output)
			return err
		},
	}
	inputs.register(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `file` and not to standard output")
	cmd.Flags().BoolVar(&preview, "preview", false, "use placeholder ids, so that no deployment is needed")
	return cmd
}

// writeOutput writes a command's result to the file at path, or with no path to standard output.
func writeOutput(cmd *cobra.Command, path string, data []byte) error {
	if path == "" || path == "-" {
		_, err := cmd.OutOrStdout().Write(data)
		return err
	}
	if err := atomicfile.Write(path, data); err != nil {
		return err
	}
	cmd.PrintErrf("Wrote %s.\n", path)
	return nil
}

func refuseToOverwrite(output string, inputs ...string) error {
	target, _ := os.Stat(output)
	for _, input := range inputs {
		if source, err := os.Stat(input); err == nil && os.SameFile(source, target) {
			return fmt.Errorf("%s is one of this command's inputs, and writing would destroy it; name another file after -o", output)
		}
	}
	return nil
}

// refuseToOverwriteOwnFile protects a cluster file that was written by hand: cluster.yaml is a likely name for one.
func refuseToOverwriteOwnFile(output string) error {
	if info, err := os.Stat(output); err == nil && info.Mode().IsRegular() {
		text, _ := os.ReadFile(output)
		if bytes.Contains(text, []byte("Scheduling")) && !bytes.Contains(text, []byte(pcluster.RenderedHeading)) {
			return fmt.Errorf("%s is a cluster file that pcacct did not write; to complete it, rename it to %s, or else name another file after -o", output, project.BaseFile)
		}
	}
	return nil
}

func shellQuote(word string) string {
	if quoted, err := syntax.Quote(word, syntax.LangBash); err == nil {
		return quoted
	}
	return word
}

func printNextStep(cmd *cobra.Command, cluster settings.Cluster, result clusterconfig.Result, file string) {
	if file == "" || file == "-" {
		file = "cluster.yaml"
	}
	show := func(action, flags string) {
		cmd.PrintErrf("  pcluster %s --cluster-name %s %s --region %s\n", action, cluster.Name, flags, result.Region)
	}
	configuration := "--cluster-configuration " + shellQuote(file)
	cmd.PrintErrf("Check the account with `pcacct preflight %s%s`, then ", cluster.Name, givenInputFlags(cmd))
	switch {
	case result.NeedsStoppedFleet:
		cmd.PrintErr("update the cluster. For its first update, the compute fleet must be stopped,\nwhich ends running jobs. Let each of these finish before the next:\n\n")
		show("update-compute-fleet", "--status STOP_REQUESTED")
		show("update-cluster", configuration)
		show("update-compute-fleet", "--status START_REQUESTED")
	case cluster.Adopted:
		cmd.PrintErr("update the cluster. The compute fleet can keep running:\n\n")
		show("update-cluster", configuration)
	case len(cluster.Predecessors) > 0:
		cmd.PrintErr("create the cluster (or use update-cluster, if it exists).\nRollback must be off, or a timeout would end slurmdbd while it converts the database:\n\n")
		show("create-cluster", configuration+" --rollback-on-failure false")
	default:
		cmd.PrintErr("create the cluster (or use update-cluster, if it exists):\n\n")
		show("create-cluster", configuration)
	}
}
