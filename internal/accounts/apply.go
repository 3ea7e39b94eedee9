package accounts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pcluster-accounting/internal/slurm"
)

// Outcome is what an apply did.
type Outcome struct {
	Done int
	// Failures says what could not be done. Applying again goes on from there.
	Failures []string
	Warnings []string
}

// rounds limits how often an apply plans. Slurm's changes have side effects, such as a moved
// account losing the coordinators above it, which the next round sees and mends.
const rounds = 4

// Apply makes Slurm match the settings, and tells of each change as soon as it is made. The error
// is for an apply that could not run; the outcome has the failures of one that did.
func (m Manager) Apply(ctx context.Context, tell func(Change)) (Outcome, error) {
	lock, err := lockLedger(ctx, m.LedgerFile)
	if err != nil {
		return Outcome{}, err
	}
	defer lock.Close() //nolint:errcheck // nothing was written to it
	a := applier{Manager: m, tell: tell}
	if a.ledger, err = readLedger(m.LedgerFile); err != nil {
		return Outcome{}, err
	}
	if err = a.converge(ctx); err == nil && a.ledger.Stale {
		a.refresh(ctx)
	}
	if a.ledger.Failure = strings.Join(a.Failures, "\n"); err != nil {
		a.ledger.Failure = strings.TrimSpace(a.ledger.Failure + "\n" + err.Error())
	}
	return a.Outcome, errors.Join(err, a.ledger.write(m.LedgerFile))
}

type applier struct {
	Manager
	Outcome
	ledger ledger
	tell   func(Change)
}

func (a *applier) converge(ctx context.Context) error {
	for round := 1; ; round++ {
		plan, err := a.Plan(ctx)
		if err != nil {
			return err
		}
		a.Warnings = plan.Warnings
		if round == rounds && len(plan.steps) > 0 {
			a.fail(plan.steps[0], errors.New("sacctmgr accepts the change but does not keep it"))
		} else if err := a.run(ctx, plan); err != nil {
			return err
		}
		if len(plan.steps) == 0 || len(a.Failures) > 0 {
			a.Failures = append(a.Failures, plan.Problems...)
			return a.enforce(ctx, plan.enforcement)
		}
	}
}

// run goes on past a step that fails, so that one bad limit does not hold up every lab's new period.
func (a *applier) run(ctx context.Context, plan *Plan) error {
	// Written first, so that an apply which ends midway forgets no user whom a group brought, and no budget.
	a.ledger.Members, a.ledger.Pruned, a.ledger.Stale = plan.next.Members, plan.next.Pruned, plan.next.Stale
	a.ledger.closeChanging(plan.next.Budgets)
	if err := a.ledger.write(a.LedgerFile); err != nil {
		return err
	}
	failed := map[role]bool{}
	for _, s := range plan.steps {
		if s.role == removal && failed[ordinary] {
			continue
		}
		before := len(a.Failures)
		if err := a.take(ctx, s); err != nil {
			return err
		}
		failed[s.role] = failed[s.role] || len(a.Failures) > before
	}
	if !failed[reset] {
		a.ledger.Month = plan.next.Month
	}
	if !failed[reset] && !failed[ceiling] {
		a.ledger.Budgets = plan.next.Budgets
	}
	return a.ledger.write(a.LedgerFile)
}

// take makes a step's call or, if Slurm refuses that, those of its parts. The error is for no answer at all.
func (a *applier) take(ctx context.Context, s step) error {
	switch err := a.Slurm.Edit(ctx, s.edit); {
	case err == nil:
		a.report(s.changes...)
	case ctx.Err() != nil || errors.Is(err, slurm.ErrTimeout):
		return err
	case len(s.parts) < 2:
		a.fail(s, err)
	default:
		for _, part := range s.parts {
			if err := a.take(ctx, part); err != nil {
				return err
			}
		}
	}
	return nil
}

// enforce turns enforcement on only after everything else has succeeded, and off in any case.
func (a *applier) enforce(ctx context.Context, change *Change) error {
	if change == nil {
		return nil
	}
	if change.Action == Add && len(a.Failures) > 0 {
		a.Failures = append(a.Failures, "enforcement stays off until an apply succeeds")
		return nil
	}
	if err := a.switchEnforcement(ctx); err != nil {
		return err
	}
	a.ledger.Enforced, a.ledger.Stale = a.Declared.Enforce, true // running nodes have the old slurm.conf
	a.report(*change)
	return nil
}

func (a *applier) report(changes ...Change) {
	for _, c := range changes {
		a.Done++
		a.tell(c)
	}
}

func (a *applier) fail(s step, err error) {
	var names []string
	for _, c := range s.changes {
		names = append(names, strings.TrimSuffix(c.Name+" in "+c.Account, " in "))
	}
	first := s.changes[0]
	a.Failures = append(a.Failures, fmt.Sprintf("cannot %s %s %s: %v", first.Action, first.Kind, someOf(slices.Compact(names)), err))
}
