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
		newLastJobIDCommand(),
		newAccountsCommand(),
		newRotatePasswordCommand(),
		newSyncPasswordCommand(),
	)
	for _, cmd := range allCommands(root) {
		addCompletions(cmd)
		explainArguments(cmd)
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

// explainArguments replaces cobra's "accepts at most 1 arg(s)" with what the command does take.
func explainArguments(cmd *cobra.Command) {
	check := cmd.Args
	if check == nil || cmd.HasSubCommands() { // where a stray word is an unknown command, as cobra says
		return
	}
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) == nil {
			return nil
		}
		found := "arguments are missing"
		if len(args) > 0 {
			found = fmt.Sprintf("cannot use the arguments %q", args)
		}
		return fmt.Errorf("%s; the usage is `%s`, and --help has examples", found, cmd.UseLine())
	}
}
