package invoice

import (
	"fmt"
	"slices"
	"time"

	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/internal/ui/present"
	"pcluster-accounting/settings"
)

// Summary returns the verdict on the whole invoice: on the usage, and on all that its prices assume.
func (inv *Invoice) Summary() trust.Summary {
	return inv.Trust.Summary().With(inv.assumptions.Join(inv.assumptionsOf(inv.Line)))
}

// summaryFor returns the verdict on one account, which says nothing of any other.
func (inv *Invoice) summaryFor(account *Line) trust.Summary {
	summary := redact(inv.Trust.Summary().With(inv.assumptions))
	return summary.With(inv.assumptionsOf(account))
}

// assumptionsOf returns what a line's own amounts rest on.
func (inv *Invoice) assumptionsOf(l *Line) trust.Assumptions {
	var all trust.Assumptions
	if inv.Provisional {
		text := "AWS has not invoiced all of this period, so its costs can still change"
		all.Add(trust.Assumption{Check: "bill", Text: text, Fix: "make the invoice again once it has"}, "")
	}
	use := inv.useOf(l)
	if l == inv.Line {
		use.reasons |= inv.unclaimedReasons
	}
	if use.anyUnpriced {
		text := fmt.Sprintf("%s CPU hours have no price", present.Hours(use.unpricedCPUSeconds).Text)
		all.Add(trust.Assumption{Check: "unpriced", Text: text, Precision: usage.Estimate}, "")
	}
	for _, e := range explanations {
		if use.reasons&e.reason != 0 {
			all.Add(trust.Assumption{Check: "estimate", Text: e.text, Precision: e.reason.precision()}, "")
		}
	}
	return all
}

func (c *calculator) assume(check, text, fix, where string) {
	c.inv.assumptions.Add(trust.Assumption{Check: check, Text: text, Fix: fix}, where)
}

// checkSettings warns of settings that do nothing, or that hide a node's size.
func (c *calculator) checkSettings() {
	var groups []nodemap.Group
	for _, cluster := range c.sortedClusters() {
		groups = append(groups, groupsOf(cluster.layouts)...)
	}
	billing := c.Settings.Billing
	if !c.byCause && (len(billing.Owners) > 0 || billing.SharedCosts != "" || billing.SharedCostsAccount != "") {
		c.assume("prices", "the settings for owners and shared costs were not applied", "set billing.spread to by-cause", "")
	}
	for _, owner := range billing.Owners {
		isInvoiced := func(cl *cluster) bool { return c.isClusterOf(owner, cl.name) }
		hasQueue := slices.ContainsFunc(groups, func(g nodemap.Group) bool { return g.Queue == owner.Queue })
		if c.byCause && owner.Queue != "" && !hasQueue && slices.ContainsFunc(c.sortedClusters(), isInvoiced) {
			c.assume("prices", "an owner's queue is in none of the invoiced clusters, so the owner pays nothing for it",
				"correct its queue or its cluster under billing.owners", "queue "+owner.Queue)
		}
	}
	for _, set := range c.sortedSets() {
		for _, spec := range set.specs {
			if spec.reasonsOfHolds&reasonUnreadSettings == 0 {
				continue
			}
			for _, key := range spec.UnreadSettings {
				c.assume("prices", "this may change what jobs can have of a node, which pcacct does not work out", "", key)
			}
		}
	}
}

// checkBill warns of a bill that may not be the one for these jobs.
func (c *calculator) checkBill() {
	if c.inv.Trust.Level == trust.Floor && (c.AWSBill != nil || c.Bill != nil || c.byCause) {
		text := "the cost of the usage that is missing falls on other jobs, so an account's total may be too high"
		c.inv.assumptions.Add(trust.Assumption{Check: "bill", Text: text, Precision: usage.Estimate}, "")
	}
	switch {
	case c.AWSBill != nil:
		c.checkAWSBill()
	case c.Bill != nil:
		c.checkTotal(*c.Bill)
	}
}

func (c *calculator) checkTotal(total Money) {
	const fix = "check that the bill is for the same period and clusters, and that the rates are right"
	rest := c.inv.Shared + c.inv.Absorbed
	switch charged := total - rest; {
	case c.Settings.Billing.Spread == "" && !c.byCause && rest > total/3:
		c.assume("bill", "over a third of the bill is a remainder, which all accounts share whoever caused it",
			"set billing.spread to by-cause, or give AWS's bill with --aws-bill; and "+fix, "")
	case charged < total/3:
		c.assume("bill", "the bill is over three times what the nodes cost at these rates", fix, "")
	case total < charged/2:
		c.assume("bill", "the bill is less than half of what the nodes cost at these rates", fix, "")
	}
	if !isUTC(c.Period.Start) || !isUTC(c.Period.End) {
		text := "AWS's months are UTC's, but this period is in " + c.Period.Location().String() + " time, so the bill may be for other hours"
		c.assume("bill", text, "set billing.timezone to UTC, or give AWS's bill with --aws-bill, which is cut by the hour", "")
	}
}

func isUTC(t time.Time) bool {
	_, offset := t.Zone()
	return t.IsZero() || offset == 0
}

var redactedMessages = map[check.Status]string{
	check.OK:      "no problem found",
	check.Skipped: "not checked",
	check.Warn:    "there is a warning about the records of the whole cluster; its administrators have the details",
}

// redact keeps the status of each check but replaces its message, which counts everyone's jobs and may quote them.
func redact(verdict trust.Summary) trust.Summary {
	var checks []check.Result
	for _, result := range verdict.Checks {
		checks = append(checks, check.Result{ID: result.ID, Status: result.Status, Message: redactedMessages[result.Status]})
	}
	return trust.Summary{Level: verdict.Level, Checks: slices.Compact(checks)}
}

func (inv *Invoice) isByCause() bool { return inv.Spread == settings.SpreadByCause }
