package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/invoice/bill"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/settings"
)

// billFlag is --aws-bill.
type billFlag struct{ paths []string }

func (f *billFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.paths, "aws-bill", nil,
		"take the prices from AWS's bill at this `path`: a file, a folder or s3://BUCKET/PREFIX; may be repeated")
}

func (f *billFlag) given() bool { return len(f.paths) > 0 }

// read returns the period's part of the bill, or nil if none was given.
func (f *billFlag) read(cmd *cobra.Command, period usage.Period) (*bill.Bill, error) {
	if !f.given() {
		return nil, nil
	}
	read, err := bill.Read(cmd.Context(), f.paths, period)
	if err != nil && cmd.Flags().Lookup("bill") != nil && settings.Amount(f.paths[0]).Rat() != nil {
		return nil, fmt.Errorf("%w; to give only the bill's total, use --bill", err)
	}
	return read, err
}
