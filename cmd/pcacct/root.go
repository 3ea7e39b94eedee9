package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false // listed in the order that they are used in
	root := &cobra.Command{
		Use:   "pcacct",
		Short: "Slurm accounting for AWS ParallelCluster that is right from the first job",
		Example: `  pcacct init
  cdk deploy
  pcacct render -o cluster.yaml`,
		Version:       fullVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("pcacct {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		newInitCommand(),
		newValidateCommand(),
		newRenderCommand(),
		newPreflightCommand(),
		newDoctorCommand(),
		newReportCommand(),
		newInvoiceCommand(),
		newCloseCommand(),
		newRecordNodesCommand(),
		newAccountsCommand(),
	)
	addCompletions(root)
	return root
}
