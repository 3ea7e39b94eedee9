package costs

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"pcluster-accounting/internal/invoice"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
)

type (
	queueKey struct{ cluster, queue string }
	userKey  struct{ account, user string }
)

// loss is the share of a run's own charge that gave no result.
type loss struct {
	share float64
	cause cause
	queue queueKey
}

// losses notes what runs wasted, by their numbers.
type losses struct {
	byRun map[int]loss
	// known says which causes the records could show.
	known [causeCount]bool
}

func (l *losses) observe(run *usage.Run, number int) {
	_, cpusMeasured := run.CPUEfficiency()
	l.known[unusedCPUs] = l.known[unusedCPUs] || cpusMeasured
	l.known[idleGPUs] = l.known[idleGPUs] || run.Detail().GPUPeak != nil
	l.known[failed] = l.known[failed] || !run.Lacks.Has(usage.FieldState)
	l.known[timedOut] = l.known[failed]
	share, _ := run.WastedShare()
	if share == 0 {
		return
	}
	why := unusedCPUs
	switch {
	case run.State == "TIMEOUT":
		why = timedOut
	case run.State == "FAILED" || run.State == "OUT_OF_MEMORY":
		why = failed
	case run.GPUsIdle():
		why = idleGPUs
	}
	l.byRun[number] = loss{share, why, queueKey{run.Cluster, run.Partition}}
}

// Make prices the runs as an invoice by cause does. It returns that invoice too, which knows of any unpriced usage.
func Make(ctx context.Context, from source.Reader, o invoice.Options, now time.Time) (*Costs, *invoice.Invoice, error) {
	lost := &losses{byRun: map[int]loss{}}
	o.ByCause, o.Observe, o.Request = true, lost.observe, source.Request{Steps: true, Details: true}
	if o.AWSBill == nil { // each month's cost then comes from the runs
		o.Request.Interval = usage.Monthly
	}
	inv, err := invoice.Make(ctx, from, o)
	if err != nil {
		return nil, nil, err
	}
	c := newCosts(inv.Currency, inv.Period)
	c.Totals.Accounts, c.Trust = new(c.money(inv.Total())), inv.Summary()
	if o.AWSBill != nil {
		c.addBill(o.AWSBill)
	} else {
		c.addRates(inv)
		c.forecastRates(inv.NodesCost(), now)
	}
	if inv.UnknownIdle {
		var assumptions trust.Assumptions
		assumptions.Add(trust.Assumption{
			Check: "prices", Text: "when some instances booted and stopped is not recorded, so the cost of their time without a job is left out",
			Fix: "give AWS's bill with --aws-bill, or read closed months that have the record",
		}, "")
		c.Trust = c.Trust.With(assumptions)
	}
	c.addWaste(inv, lost)
	return c, inv, nil
}

// addRates divides an invoice that was made from the rates in the settings.
func (c *Costs) addRates(inv *invoice.Invoice) {
	c.Totals.Nodes = new(c.money(inv.NodesCost()))
	queues, types, purchases := table[invoice.Money]{}, table[invoice.Money]{}, table[invoice.Money]{}
	for _, node := range inv.NodeCosts() {
		if len(c.Months) == 0 || c.Months[len(c.Months)-1].Month != node.Month {
			c.Months = append(c.Months, Month{Month: node.Month, Effective: c.money(0)})
		}
		c.Months[len(c.Months)-1].Effective.cents += node.Cost
		queues.add(queueName(node.Cluster, node.Queue), "reservations", node.Cost, 0)
		types.add(node.InstanceType, "unused nodes", node.Cost, 0)
		purchases.add(node.Purchase, "unused nodes", node.Cost, 0)
	}
	asMoney := func(amounts []invoice.Money) (all []Money) {
		for _, cents := range amounts {
			all = append(all, c.money(cents))
		}
		return all
	}
	c.Queues, c.InstanceTypes, c.PurchaseOptions = queues.rows(asMoney), types.rows(asMoney), purchases.rows(asMoney)
}

// wasted has an amount for each cause.
type wasted [causeCount]invoice.Money

// with returns the amounts with those that an invoice's line has for the time around its runs.
func (w wasted) with(line invoice.Amounts) wasted {
	w[boot], w[idle], w[unallocated], w[unused] = line.Boot, line.Idle, line.Unallocated, line.Unused
	return w
}

func addTo[K comparable](sums map[K]wasted, key K, why cause, amount invoice.Money) {
	sum := sums[key]
	sum[why] += amount
	sums[key] = sum
}

func (c *Costs) addWaste(inv *invoice.Invoice, lost *losses) {
	var total wasted
	accounts, users, queues := map[string]wasted{}, map[userKey]wasted{}, map[queueKey]wasted{}
	for run := range inv.RunCharges() {
		if l, isLost := lost.byRun[run.Number]; isLost {
			amount := invoice.Money(math.Round(l.share * float64(run.Charge)))
			total[l.cause] += amount
			addTo(accounts, run.Account, l.cause, amount)
			addTo(users, userKey{run.Account, run.User}, l.cause, amount)
			addTo(queues, l.queue, l.cause, amount)
		}
	}
	known := lost.known
	known[boot], known[idle], known[unallocated], known[unused] = inv.Boot != 0, inv.Idle != 0 || !inv.UnknownIdle, true, true
	total = total.with(inv.Amounts)
	total[unused] += inv.Unclaimed()
	c.Waste.Totals = c.wasteRow("", "", total, known)
	c.Waste.Accounts = append(c.Waste.Accounts, c.wasteRow("", "", wasted{unused: inv.Unclaimed()}, known))
	c.Waste.Users = append(c.Waste.Users, c.Waste.Accounts...)
	for _, account := range inv.Parts {
		c.Waste.Accounts = append(c.Waste.Accounts, c.wasteRow("", account.Name, accounts[account.Name].with(account.Amounts), known))
		for _, user := range account.Parts {
			amounts := users[userKey{account.Name, user.Name}].with(user.Amounts)
			c.Waste.Users = append(c.Waste.Users, c.wasteRow(account.Name, user.Name, amounts, known))
		}
	}
	for _, queue := range inv.Waste() {
		key := queueKey{queue.Cluster, queue.Queue}
		queues[key] = queues[key].with(queue.Amounts)
	}
	for key, amounts := range queues {
		c.Waste.Queues = append(c.Waste.Queues, c.wasteRow("", queueName(key.cluster, key.queue), amounts, known))
	}
	c.Waste.Accounts, c.Waste.Users, c.Waste.Queues = ranked(c.Waste.Accounts), ranked(c.Waste.Users), ranked(c.Waste.Queues)
}

func (c *Costs) wasteRow(account, name string, amounts wasted, known [causeCount]bool) WasteRow {
	row := WasteRow{Account: account, Name: name, Total: c.money(0)}
	for why, field := range row.fields() {
		if known[why] {
			*field = new(c.money(amounts[why]))
			row.Total.cents += amounts[why]
		}
	}
	return row
}

// ranked puts the most wasteful first, and leaves out those that wasted nothing.
func ranked(rows []WasteRow) []WasteRow {
	slices.SortFunc(rows, func(a, b WasteRow) int {
		return cmp.Or(cmp.Compare(b.Total.cents, a.Total.cents), cmp.Compare(a.label(), b.label()))
	})
	return append([]WasteRow{}, slices.DeleteFunc(rows, func(row WasteRow) bool { return row.Total.cents == 0 })...)
}
