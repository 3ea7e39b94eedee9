package main

import (
	"strings"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/project"
)

// addCompletions has shells complete what a command's help offers.
func addCompletions(cmd *cobra.Command) {
	switch {
	case cmd.ValidArgsFunction != nil:
	case strings.Contains(cmd.Use, "CLUSTER"):
		cmd.ValidArgsFunction = completeCluster
	case cmd.Flag("sacct") != nil:
		cmd.ValidArgsFunction = completeMoreFiles
	default:
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	if format := cmd.Flags().Lookup("format"); format != nil {
		choices := strings.Split(strings.Replace(format.Usage, " or ", ", ", 1), ", ")
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(format.Name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)))
	}
}

func completeCluster(cmd *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	path, _ := cmd.Flags().GetString("settings")
	if p, _ := project.Open(path); p != nil && len(args) == 0 { // settings with a problem still have names
		for _, cluster := range p.Settings.Clusters {
			names = append(names, cluster.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func completeMoreFiles(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	if cmd.Flags().Changed("sacct") {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}
