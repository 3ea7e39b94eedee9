package main

import (
	"github.com/spf13/cobra"

	"pcluster-accounting/internal/invoice"
	"pcluster-accounting/internal/pcluster/instancetypes"
	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/project/installed"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/present"
	"pcluster-accounting/settings"
)

// priceFlags says where a command finds prices, and the sizes of the nodes.
type priceFlags struct {
	settings     string
	clusterFiles []string
	bill         billFlag
}

func (f *priceFlags) register(cmd *cobra.Command) {
	addSettingsFlag(cmd, &f.settings)
	cmd.Flags().StringArrayVar(&f.clusterFiles, "cluster-file", nil,
		"take the nodes' instance types from this ParallelCluster `file`; for several clusters, repeat it as CLUSTER=FILE")
	f.bill.register(cmd)
}

// inputs returns the paths that the flags name, which no output may overwrite.
func (f *priceFlags) inputs() []string {
	paths := append([]string{f.settings}, f.bill.paths...)
	for _, arg := range f.clusterFiles {
		_, path := nodemap.SplitClusterFile(arg)
		paths = append(paths, path)
	}
	return paths
}

// any reports whether there are prices at all.
func (f *priceFlags) any(s *settings.Settings) bool {
	return f.bill.given() || len(s.Billing.Rates) > 0
}

// options reads the layouts and the bill.
func (f *priceFlags) options(cmd *cobra.Command, s *settings.Settings, from source.Source, period usage.Period) (invoice.Options, error) {
	if !f.bill.given() {
		if err := s.CheckRatedTypes(instancetypes.Names()); err != nil {
			return invoice.Options{}, err
		}
	}
	nodes, err := source.Layouts(cmd.Context(), from, period, orProjectBases(cmd, from, f.clusterFiles), s)
	if err != nil {
		return invoice.Options{}, err
	}
	awsBill, err := f.bill.read(cmd, period)
	return invoice.Options{Settings: s, Period: period, Nodes: nodes, AWSBill: awsBill}, err
}

// ifAny returns the invoice that jobs' costs come from, or nil if there are no prices. Rates that merely stand in
// the settings never keep a job from being found.
func (f *priceFlags) ifAny(cmd *cobra.Command, s *settings.Settings, from source.Source, period usage.Period) (*invoice.Options, error) {
	if !f.any(s) {
		return nil, nil
	}
	o, err := f.options(cmd, s, from, period)
	wereAskedFor := len(f.clusterFiles) > 0 || f.bill.given()
	if err != nil && !wereAskedFor {
		cmd.PrintErrln("warning: costs are left out:", present.VisibleLines(err.Error()))
		return nil, nil
	}
	return &o, err
}

// loadSettings needs the whole of them only for a bill.
func (f *priceFlags) loadSettings(cmd *cobra.Command) (*settings.Settings, error) {
	if f.bill.given() {
		return installed.WholeSettings(f.settings)
	}
	return installed.SettingsForCosts(f.settings, warner(cmd))
}
