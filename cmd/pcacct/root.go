package main

import "github.com/spf13/cobra"

func newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false // listed in the order that they are used in
	root := &cobra.Command{
		Use:   "pcacct",
		Short: "Slurm accounting for AWS ParallelCluster that is right from the first job",
		Example: `  pcacct init
  cdk deploy
  pcacct render -o cluster.yaml
  pcacct report --sacct jobs.psv -o usage.html`,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		Version:       fullVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("pcacct {{.Version}}\n")
	root.SetFlagErrorFunc(explainFlag)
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
		newLastJobIDCommand(),
		newAccountsCommand(),
		newRotatePasswordCommand(),
		newSyncPasswordCommand(),
	)
	for _, cmd := range allCommands(root) {
		addCompletions(cmd)
		explainUsage(cmd)
	}
	return root
}

func allCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		all = append(all, allCommands(child)...)
	}
	return all
}
