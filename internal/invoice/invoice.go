// Package invoice turns runs into money. It is the one pricing engine: invoices, the cost of a job and the figures on
// waste all come from it. Prices come from the rates in the settings, or from AWS's bill.
//
// [Make] works in five steps:
//
//  1. Each run is noted as a hold on some ranges of nodes (calculator.go, nodes.go).
//  2. A meter tells what each instance cost, or each compute resource where the instances are not known (meter.go). It
//     comes from the rates (rates.go) or from the bill (billprices.go).
//  3. Node by node, a meter's cost is divided among the runs that held the node (walk.go, share.go, suspended.go).
//  4. What no run caused goes to an owner, or to those who used the nodes (unused.go, commitments.go).
//  5. Each account is rounded, and the rest of the bill is spread (line.go, shared.go, reconciliation.go).
//
// A [Statement] then shows the result, for all accounts or for one.
package invoice

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pcluster-accounting/internal/invoice/bill"
	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/present"
	"pcluster-accounting/internal/ui/problem"
	"pcluster-accounting/settings"
)

// Options say what to invoice.
type Options struct {
	Settings *settings.Settings
	Period   usage.Period
	// Nodes returns the layouts of a cluster, given its name in Slurm.
	Nodes nodemap.Lookup
	// AWSBill gives the prices, in place of the rates in the settings.
	AWSBill *bill.Bill
	// Bill is the total that the lines must add up to at those rates, if there is one.
	Bill *Money
	// ByCause applies that rule, whichever the settings name.
	ByCause bool

	// Itemize says whether each run of an account gets a line of its own. If it is nil, all do with Observe, and else none.
	Itemize func(account string) bool
	// Request is what the caller wants of the runs, besides what pricing needs.
	Request source.Request
	// Observe sees every run, with the number that its [RunCharge] will have.
	Observe func(run *usage.Run, number int)
	// Explain says which of the observed runs get an [Explanation]. With ChargesOnly, they need not be itemized.
	Explain func(*usage.Run) bool
	// ChargesOnly saves time and memory, but the invoice then gives only its runs' charges, its verdict and,
	// if all accounts are itemized, its total.
	ChargesOnly bool
}

func (o Options) isByCause() bool {
	return o.ByCause || o.AWSBill != nil || o.Settings.Billing.Spread == settings.SpreadByCause
}

// Invoice is what every account owes.
type Invoice struct {
	// Line is the grand total. Its parts are the accounts.
	*Line
	Period   usage.Period
	Currency Currency
	// Trust is the verdict on the usage alone. [Invoice.Summary] adds that on the prices.
	Trust trust.Verdict
	// Spread is the rule for what no job held, or empty if nobody pays for that.
	Spread string
	// Absorbed is the shared costs that no account pays.
	Absorbed Money
	// Reconciliation is nil without AWS's bill.
	Reconciliation *Reconciliation
	// Provisional means that AWS has not invoiced all of the period.
	Provisional bool
	// UnknownIdle means that some dynamic nodes have neither a record nor a bill to tell when they were up.
	UnknownIdle bool

	settings *settings.Settings
	// sharedRule is how the rest of the bill was divided, or empty if there was no bill.
	sharedRule string
	// reasons make an estimate of every line.
	reasons      estimateReasons
	assumptions  trust.Assumptions
	subperiods   []usage.Span
	explanations map[*entry]*Explanation
	ours         *ownership
	// unused is the cost that no run caused, and unclaimed the part of it that has neither an owner nor users, by queue.
	unused           map[unusedKey]*unusedCost
	unclaimed        map[resource]exact
	unclaimedReasons estimateReasons
	// undatedLayout means that a cluster file was taken to apply to the whole period.
	undatedLayout bool
}

// Make reads the runs of a period and charges for them.
func Make(ctx context.Context, from source.Reader, o Options) (*Invoice, error) {
	var instances nodemap.Instances
	if o.AWSBill != nil {
		o.Period.Start, o.Period.End = o.AWSBill.Period.Start, o.AWSBill.Period.End
	}
	if o.isByCause() {
		var err error
		instances, err = source.Instances(ctx, from, o.Period)
		if err != nil {
			return nil, err
		}
	}
	if o.AWSBill != nil {
		err := errors.Join(
			o.AWSBill.CheckJoinable(len(instances.All()) == 0),
			o.AWSBill.CheckCurrency(o.Settings.Billing.EffectiveCurrency()))
		if err != nil {
			return nil, err
		}
	}
	c := newCalculator(o, instances)
	verdict, err := source.Read(ctx, from, o.request(), c.add)
	if err != nil {
		return nil, err
	}
	return c.finish(ctx, verdict)
}

func (o Options) request() source.Request {
	request := o.Request
	request.Period = o.Period
	request.Need |= usage.FieldAccount | usage.FieldNodeList
	if !o.Settings.Billing.ChargeNodeFailures {
		request.Need |= usage.FieldState
	}
	if o.Settings.Billing.ApplyQOSFactors {
		request.Need |= usage.FieldQOS
	}
	return request
}

// Account returns the line of one account, or an error that names those that have one. Case matters only
// between accounts that differ in nothing else.
func (inv *Invoice) Account(name string) (*Line, error) {
	if len(inv.Parts) == 0 {
		return nil, errors.New("no account ran a job in the period")
	}
	var names []string
	var found *Line
	for _, account := range inv.Parts {
		if account.Name == name || (found == nil && strings.EqualFold(account.Name, name)) {
			found = account
		}
		if account.Name != "" {
			names = append(names, account.Name)
		}
	}
	if found == nil {
		return nil, fmt.Errorf("%q ran no job in the period; %s", name, problem.Choices(name, names))
	}
	return found, nil
}

// UnpricedError returns a problem for each reason why some usage has no price, or nil. It covers
// all accounts, even when only one is shown, because all of them pay for such usage through the remainder.
func (inv *Invoice) UnpricedError() error {
	var problems problem.List
	const mostListed = 10
	rows := inv.unpricedRows()
	for _, row := range rows[:min(len(rows), mostListed)] {
		problems.Errorf(problem.Position{}, "%s CPU hours are unpriced: %s", present.Hours(row.CPUSeconds).Text, row.Cause)
	}
	if len(rows) > mostListed {
		problems.Errorf(problem.Position{}, "and more is unpriced, for %s", present.Plural(len(rows)-mostListed, "other cause"))
	}
	return problems.Err()
}
