//go:build !headnode

package main

import (
	"github.com/spf13/cobra"

	"pcluster-accounting/internal/cloud/admin"
	"pcluster-accounting/internal/headnode/dbpassword"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/outputs"
)

func newRotatePasswordCommand() *cobra.Command {
	var settingsFile, outputsFile string
	cmd := &cobra.Command{
		Use:   "rotate-password",
		Short: "Give the stack's database and its secret a new password",
		Long: `Stages a new password in the secret, has RDS apply it, and then makes it the current one. Head nodes
switch to it within two minutes, and jobs go on running. If this is interrupted, run it again to finish.`,
		Example: `  pcacct rotate-password`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			p, err := project.Open(settingsFile)
			if err != nil {
				return err
			}
			if !p.Settings.OwnsDatabase() {
				cmd.PrintErrln("pcacct: the stack did not make the database, so its password is not pcacct's to change; " +
					"change it on the server and then in the secret, and a head node that runs slurmdbd will follow")
				return errReported
			}
			stack, err := p.Outputs(outputsFile)
			if err != nil {
				return err
			}
			return rotatePassword(cmd, stack)
		},
	}
	addSettingsFlag(cmd, &settingsFile)
	addOutputsFlag(cmd, &outputsFile)
	return cmd
}

func rotatePassword(cmd *cobra.Command, stack map[string]string) error {
	aws, err := admin.New(cmd.Context(), stack[outputs.Region])
	if err != nil {
		return err
	}
	rotation := dbpassword.Rotation{
		AWS:      aws,
		Database: stack[outputs.DatabaseIdentifier],
		Host:     stack[outputs.DatabaseHost],
		Secret:   stack[outputs.DatabaseSecretArn],
		Progress: func(step string) { cmd.PrintErrln(step) },
	}
	if err := rotation.Run(cmd.Context()); err != nil {
		return err
	}
	cmd.PrintErrln("The database and the secret have the new password. Head nodes switch to it within two minutes.")
	return nil
}
