package main

import (
	"github.com/spf13/cobra"

	"pcluster-accounting/internal/ui/present"
)

func newValidateCommand() *cobra.Command {
	var inputs inputFlags
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "List every problem in the settings and the base files",
		Long: `Checks the settings and each cluster's base file, offline. It looks for what pcluster would accept
and accounting would then get wrong; pcluster checks the rest of the cluster file itself.`,
		Example: `  pcacct validate
  pcacct validate --base my-cluster.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return validate(cmd, inputs) },
	}
	inputs.register(cmd)
	return cmd
}

func validate(cmd *cobra.Command, inputs inputFlags) error {
	p, err := inputs.open(cmd)
	if err != nil {
		return err
	}
	found, err := p.Validate(inputs.paths())
	printLines(cmd, found.Warnings)
	if err != nil {
		return err
	}
	cmd.PrintErrf("No errors in %s.\n", present.Alternatives(found.Files))
	return nil
}
