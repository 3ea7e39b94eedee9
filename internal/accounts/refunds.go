package accounts

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm"
)

// runsThatSpentNothing returns the runs to which the database gives time that they did not use: runaways, and
// runs whose nodes never came up or are not up yet.
func (p *planner) runsThatSpentNothing(ctx context.Context, month usage.Period) (map[slurm.RunKey]bool, error) {
	keys, err := p.Slurm.RunawayKeys(ctx, p.controller)
	if err != nil {
		return nil, err
	}
	if p.controller.LongestBoot() == 0 {
		return keys, nil
	}
	failed, err := p.Slurm.FailedBoots(ctx, p.controller, month.Start, month.End)
	if err != nil {
		return nil, err
	}
	for _, run := range failed {
		keys[run.Key] = true
	}
	booting, err := p.Slurm.Booting(ctx)
	maps.Copy(keys, booting)
	return keys, err
}

// refundFailedBoots gives back what slurmctld counted for the last day's runs whose nodes never came up. It does not say
// how much that was, so the baselines above them are computed again.
func (p *planner) refundFailedBoots(ctx context.Context) error {
	p.next.Refunded = nil
	if !p.HasBudgets() {
		return nil
	}
	failed, err := p.Slurm.FailedBoots(ctx, p.controller, p.Now.AddDate(0, 0, -1), p.Now)
	if err != nil {
		return fmt.Errorf("cannot tell which jobs' nodes never came up: %w", err)
	}
	isOwed := map[string]bool{}
	for _, run := range failed {
		name := fmt.Sprintf("%s@%d", run.Key.ID, run.Key.Submit)
		p.next.Refunded = append(p.next.Refunded, name)
		if !slices.Contains(p.last.Refunded, name) {
			for _, account := range p.plannedAncestry(run.Account) {
				isOwed[account] = true
			}
		}
	}
	owed := slices.DeleteFunc(p.budgets(), func(b budget) bool { return !isOwed[b.account] })
	before := maps.Clone(p.next.Budgets)
	if err := p.computeBaselines(ctx, owed); err != nil {
		return err
	}
	// The counters are some minutes behind the database while jobs run. That must not turn a refund into a charge.
	// Money is as the invoice has it, whichever way that goes.
	for _, b := range owed {
		for tres, minutes := range p.next.Budgets[b.account].Minutes {
			if tres != money.tres {
				p.next.Budgets[b.account].Minutes[tres] = max(minutes, before[b.account].Minutes[tres])
			}
		}
	}
	return nil
}
