//go:build !headnode

package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/lifecycle"
	"pcluster-accounting/internal/ui/terminal"
)

// detailedExitCodes follow 1 and 2, which mean the same for every command.
var detailedExitCodes = map[lifecycle.Outcome]exitCode{
	lifecycle.Create: 3, lifecycle.LiveUpdate: 4, lifecycle.StopFleet: 5, lifecycle.NewCluster: 6,
}

func newPlanCommand() *cobra.Command {
	var (
		format   formatFlag
		detailed bool
	)
	cmd := &cobra.Command{
		Use:   "plan [CLUSTER]",
		Short: "Show what up would change",
		Long: `Shows the stack's diff, the cluster's changes, and what differs in accounts, budgets and rates. It changes
nothing, and ends in one of: create, unchanged, live update, stop the fleet, or needs a new cluster.`,
		Example: `  pcacct plan
  pcacct plan gpu-lab --format json --detailed-exit-code`,
	}
	format.register(cmd)
	cmd.Flags().BoolVar(&detailed, "detailed-exit-code", false,
		"exit with 0 for unchanged, 3 for create, 4 for a live update, 5 to stop the fleet, and 6 for a new cluster")
	return operate(cmd, func(operator *lifecycle.Operator, cluster string) error {
		plan, err := operator.Plan(cmd.Context(), cluster)
		if err != nil {
			return err
		}
		if err := format.write(cmd.OutOrStdout(), plan, plan.WriteText); err != nil {
			return err
		}
		if code, differs := detailedExitCodes[plan.Outcome]; detailed && differs {
			return code
		}
		return nil
	})
}

func newUpCommand() *cobra.Command {
	var options lifecycle.UpOptions
	cmd := &cobra.Command{
		Use:   "up [CLUSTER]",
		Short: "Deploy the stack, and create or update the cluster",
		Long: `Shows the plan and asks once. It runs cdk deploy, render, preflight and pcluster, and waits until the
cluster is up. It then says how to log in. It never deletes a cluster, a stack or shared storage.
If it is interrupted, run it again to carry on.`,
		Example: `  pcacct up
  pcacct up gpu-lab --yes`,
	}
	cmd.Flags().BoolVarP(&options.Yes, "yes", "y", false, "go ahead without asking")
	cmd.Flags().BoolVar(&options.KillJobs, "kill-running-jobs", false,
		"stop the compute fleet if the update needs that, which kills its jobs; the fleet is started in the end")
	return operate(cmd, func(operator *lifecycle.Operator, cluster string) error {
		return operator.Up(cmd.Context(), cluster, options)
	})
}

func newStatusCommand() *cobra.Command {
	var format formatFlag
	cmd := &cobra.Command{
		Use:   "status [CLUSTER]",
		Short: "Show the stack, the database and each cluster",
		Long: `Shows each cluster's state, compute fleet and version, whether it runs the stack's release, the doctor's
last counts, and its last closed month. It needs no login to a head node, and changes nothing.`,
		Example: `  pcacct status
  pcacct status gpu-lab --format json`,
	}
	format.register(cmd)
	return operate(cmd, func(operator *lifecycle.Operator, cluster string) error {
		status, err := operator.Status(cmd.Context(), cluster)
		if err != nil {
			return err
		}
		return format.write(cmd.OutOrStdout(), status, status.WriteText)
	})
}

func newDownCommand() *cobra.Command {
	var options lifecycle.DownOptions
	cmd := &cobra.Command{
		Use:   "down [CLUSTER]",
		Short: "Store a cluster's last records, and delete it",
		Long: `Says what will be deleted, /home too, and has you type the cluster's name. It then retires the head node,
sees that its records are in the archive bucket, and deletes the cluster. The stack and its database are kept.`,
		Example: `  pcacct down
  pcacct down gpu-lab --retire-only`,
	}
	cmd.Flags().StringVar(&options.Confirm, "confirm", "", "the cluster's `name`, to go ahead without asking")
	cmd.Flags().BoolVar(&options.RetireOnly, "retire-only", false, "retire the head node and delete nothing, as for an upgrade")
	cmd.Flags().BoolVar(&options.SkipRetire, "skip-retire", false, "delete a broken cluster, losing the records that only its head node has")
	markExclusive(cmd, "retire-only", "skip-retire")
	return operate(cmd, func(operator *lifecycle.Operator, cluster string) error {
		return operator.Down(cmd.Context(), cluster, options)
	})
}

// operate completes a command that takes a cluster's name, and works on the project's deployment.
func operate(cmd *cobra.Command, run func(operator *lifecycle.Operator, cluster string) error) *cobra.Command {
	var settingsFile string
	addSettingsFlag(cmd, &settingsFile)
	cmd.Args, cmd.ValidArgsFunction = cobra.MaximumNArgs(1), completeCluster
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		p, err := project.Open(settingsFile)
		if err != nil {
			return err
		}
		operator, err := lifecycle.New(cmd.Context(), p, cmd.OutOrStdout(), cmd.ErrOrStderr())
		if err != nil {
			return err
		}
		if terminal.CanAsk() {
			operator.Ask = terminal.Ask
		}
		err = run(operator, cmd.Flags().Arg(0))
		if errors.Is(err, context.Canceled) {
			return errors.New("interrupted. Whatever AWS has begun goes on; run the same command again to finish")
		}
		return err
	}
	return letFinishOnSignal(cmd) // cdk and pcluster must end first, and up may have a fleet to start
}
