//go:build !headnode

package main

import (
	"github.com/spf13/cobra"

	"pcluster-accounting/internal/cloud/admin"
	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/stack/preflight"
)

func newPreflightCommand() *cobra.Command {
	var (
		inputs inputFlags
		format formatFlag
	)
	cmd := &cobra.Command{
		Use:   "preflight [CLUSTER]",
		Short: "Check the AWS account before a cluster is created",
		Long: `Checks what pcluster's dry run misses or only warns about: the password, the database and the way
to it, every script, the instance types and their quotas, and the installed pcluster. It changes nothing.`,
		Example: `  pcacct preflight
  pcacct preflight gpu-lab --format json`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeCluster,
		RunE: func(cmd *cobra.Command, args []string) error {
			_, in, err := inputs.load(cmd, args, false)
			if err != nil {
				return err
			}
			result, err := render(cmd, in)
			if err != nil {
				return err
			}
			plan, err := preflight.NewPlan(in.Settings, in.Cluster, in.Outputs, result.YAML)
			if err != nil {
				return err
			}
			aws, err := admin.New(cmd.Context(), plan.Region)
			if err != nil {
				return err
			}
			open := func(address string) store.Store { return aws.Folder(address) }
			report, err := preflight.NewChecker(plan, aws, open).Run(cmd.Context())
			if err != nil {
				return err
			}
			return printChecks(cmd, format, report)
		},
	}
	inputs.register(cmd)
	format.register(cmd)
	return cmd
}
