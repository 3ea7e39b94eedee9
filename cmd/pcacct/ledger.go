package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"pcluster-accounting/internal/invoice"
)

// prepareLedger refuses a --ledger that would overwrite an input or the invoice, before any work is done.
func (f *invoiceFlags) prepareLedger(cmd *cobra.Command, inputs []string) error {
	switch {
	case f.ledger == "":
		return nil
	case !strings.EqualFold(filepath.Ext(f.ledger), ".csv"):
		return fmt.Errorf("--ledger is %q; it must be the name of a file that ends in .csv", f.ledger)
	case filepath.Clean(f.ledger) == filepath.Clean(f.output.path):
		return fmt.Errorf("--ledger and --output both name %s; give each a file of its own", f.ledger)
	default:
		return refuseToOverwrite(cmd, f.ledger, inputs...)
	}
}

func (f *invoiceFlags) writeLedger(cmd *cobra.Command, inv *invoice.Invoice, accounts []*invoice.Line) error {
	if f.ledger == "" {
		return nil
	}
	ledger, err := inv.Ledger(accounts)
	if err != nil {
		return fmt.Errorf("--ledger: %w", err)
	}
	if len(ledger.Unfunded) > 0 {
		cmd.PrintErrf("warning: the ledger has rows with no fund for %s; check the accounts and the days under billing.funds\n",
			strings.Join(ledger.Unfunded, ", "))
	}
	return streamOutput(cmd, f.ledger, ledger.WriteCSV)
}
