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
		SilenceErrors: true,
		SilenceUsage:  true,
	}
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
	return root
}
