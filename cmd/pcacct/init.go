package main

import (
	"github.com/spf13/cobra"

	"pcluster-accounting/internal/project"
)

func newInitCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write the files of a new project",
		Long: `Writes a commented pcacct.yaml, a cluster.base.yaml with a CPU queue and a GPU queue, a cdk.json,
a JSON Schema for your editor, and a .gitignore. A file that exists is left as it is.`,
		Example:           "  pcacct init my-hpc",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := "."
			if len(args) > 0 {
				dir = args[0]
			}
			written, kept, err := project.Init(dir)
			for _, path := range written {
				cmd.PrintErrln("Wrote", path)
			}
			for _, path := range kept {
				cmd.PrintErrln("Kept your", path)
			}
			if err == nil {
				cmd.PrintErrln("Edit them, then run `cdk deploy` and `pcacct render -o cluster.yaml` in that folder.")
				cmd.PrintErrln("To look first, with no AWS account, run `cdk synth` and `pcacct render --preview`.")
			}
			return err
		},
	}
}
