package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/accounts"
	"pcluster-accounting/settings"
)

func newAccountsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accounts",
		Short: "Manage labs, users, QOS and budgets in Slurm",
		Long: `Works on a head node, from the settings that were installed when the cluster was last created or updated.
To change a lab, edit pcacct.yaml and run pcacct up. balance also works on a login node.`,
		Example: `  pcacct accounts plan --settings new.yaml
  sudo pcacct accounts apply
  pcacct accounts balance`,
	}
	cmd.AddCommand(newAccountsPlanCommand(), newAccountsApplyCommand(), newAccountsExportCommand(), newAccountsBalanceCommand())
	return cmd
}

// accountsFlags are the flags that say which accounts are declared.
type accountsFlags struct {
	settings string
	prune    bool
}

func (f *accountsFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.settings, "settings", "", "the settings `file` (default: the one installed on this head node)")
}

func (f *accountsFlags) registerWithPrune(cmd *cobra.Command) {
	f.register(cmd)
	cmd.Flags().BoolVar(&f.prune, "prune", false, "also remove what the settings do not declare")
}

func (f *accountsFlags) manager() (accounts.Manager, error) {
	m, err := accounts.Open(f.settings)
	if err == nil && f.prune {
		err = m.EnablePruning()
	}
	return m, err
}

func newAccountsPlanCommand() *cobra.Command {
	var (
		flags  accountsFlags
		format formatFlag
	)
	cmd := &cobra.Command{
		Use:   "plan",
		Short: "Show what apply would change",
		Long: `Shows how Slurm differs from the settings, as a diff, and changes nothing. It exits with 1 if an
apply would fail, for example because a Unix group cannot be found.`,
		Example: "  pcacct accounts plan --settings new.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			m, err := flags.manager()
			if err != nil {
				return err
			}
			plan, err := m.Plan(cmd.Context())
			if err != nil {
				return err
			}
			if err := format.write(cmd.OutOrStdout(), plan, plan.WriteText); err != nil {
				return err
			}
			return printAccountProblems(cmd, plan.Warnings, plan.Problems)
		},
	}
	flags.registerWithPrune(cmd)
	format.register(cmd)
	return cmd
}

func newAccountsApplyCommand() *cobra.Command {
	var flags accountsFlags
	cmd := &cobra.Command{
		Use:   "apply",
		Short: "Make Slurm match the settings",
		Long: `Makes the changes that plan shows, and lists each as it is made. If one fails it makes the others
and exits with 1; running it again does the rest. It also sends the budgets' warnings that are due. A timer applies
the installed settings every 15 minutes.`,
		Example: "  sudo pcacct accounts apply",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			m, err := flags.manager()
			if err != nil {
				return err
			}
			outcome, err := m.Apply(cmd.Context(), func(c accounts.Change) { fmt.Fprintln(cmd.OutOrStdout(), c) })
			failed := printAccountProblems(cmd, outcome.Warnings, outcome.Failures)
			if summary := outcome.Summary(err); summary != "" {
				cmd.PrintErrln(summary)
			}
			if err != nil {
				return err
			}
			return failed
		},
	}
	flags.registerWithPrune(cmd)
	return cmd
}

func newAccountsExportCommand() *cobra.Command {
	var flags accountsFlags
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write what Slurm has as settings",
		Long: `Writes Slurm's accounts, users and QOS as the accounts key of a cluster in pcacct.yaml, and warns
of what the settings cannot express. Budgets and groups are copied from the current settings, if there are any.`,
		Example: "  pcacct accounts export > accounts.yaml",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			m, err := accounts.OpenForExport(flags.settings)
			if err != nil {
				return err
			}
			text, warnings, err := m.Export(cmd.Context())
			if err != nil {
				return err
			}
			if _, err := cmd.OutOrStdout().Write(text); err != nil {
				return err
			}
			return printAccountProblems(cmd, warnings, nil)
		},
	}
	flags.register(cmd)
	return cmd
}

func newAccountsBalanceCommand() *cobra.Command {
	var (
		flags  accountsFlags
		format formatFlag
	)
	cmd := &cobra.Command{
		Use:   "balance",
		Short: "Show what is spent and left of each budget",
		Long: `Shows each budget in its current period, and when it runs out at the pace so far. Reserved is the
part of what is left that running jobs hold until they end. It also names the jobs that wait for a budget,
each with the longest --time that would start now. Any user may run it.`,
		Example: "  pcacct accounts balance --format json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			m, err := flags.manager()
			if err != nil {
				return err
			}
			statement, err := m.Statement(cmd.Context())
			if err != nil {
				return err
			}
			return format.write(cmd.OutOrStdout(), statement, statement.WriteText)
		},
	}
	flags.register(cmd)
	format.register(cmd)
	return cmd
}

// statementOrWarning is for a command that can do without the budgets.
func statementOrWarning(cmd *cobra.Command, s *settings.Settings) (statement accounts.Statement) {
	m, err := accounts.New(s)
	if err == nil {
		statement, err = m.Statement(cmd.Context())
	}
	if err != nil {
		cmd.PrintErrln("warning: cannot tell whether the job waits for a budget:", err)
	}
	return statement
}

// printAccountProblems prints warnings and problems. If there is a problem, its error makes the command exit with 1.
func printAccountProblems(cmd *cobra.Command, warnings, problems []string) error {
	for _, warning := range warnings {
		cmd.PrintErrln("warning:", warning)
	}
	for _, problem := range problems {
		cmd.PrintErrln("error:", problem)
	}
	if len(problems) > 0 {
		return errReported
	}
	return nil
}
