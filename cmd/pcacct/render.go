package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/cli"
)

func newRenderCommand() *cobra.Command {
	var (
		inputs  inputFlags
		output  string
		preview bool
	)
	cmd := &cobra.Command{
		Use:   "render [CLUSTER]",
		Short: "Write the cluster file, which pcluster reads",
		Long: `Completes the cluster's base file with the database, subnets, GPU tracking and hooks of the
deployed stack. The base file itself is never changed.`,
		Example: `  pcacct render -o cluster.yaml
  pcacct render --preview --base my-cluster.yaml`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeCluster,
		RunE: func(cmd *cobra.Command, args []string) error {
			if preview && inputs.outputs != "" {
				return errors.New("--preview uses placeholders and not --outputs; give only one of them")
			}
			p, in, err := inputs.load(cmd, args, preview)
			if err != nil {
				return err
			}
			if err := refuseToOverwrite(cmd, output, in.BaseName, p.File, inputs.outputs); err != nil {
				return err
			}
			if project.IsHandWrittenClusterFile(output) {
				return fmt.Errorf("%s is a cluster file that pcacct did not write; "+
					"to complete it, rename it to %s, or else name another file after -o", output, project.BaseFile)
			}
			result, err := render(cmd, in)
			if err != nil {
				return err
			}
			if err := writeOutput(cmd, output, result.YAML); err != nil {
				return err
			}
			if preview {
				cmd.PrintErrln("This is a preview with placeholder ids. " +
					"For the real file, run `pcacct up`, or `cdk deploy` and then `pcacct render -o cluster.yaml`.")
				return nil
			}
			cluster, err := in.Settings.Cluster(in.Cluster)
			if err != nil {
				return err
			}
			cmd.PrintErr(cli.NextSteps(in.Settings, cluster, result, output, inputs.given(cmd)))
			return nil
		},
	}
	inputs.register(cmd)
	addOutputFlag(cmd, &output)
	cmd.Flags().BoolVar(&preview, "preview", false, "use placeholder ids, so that no deployment is needed")
	return cmd
}
