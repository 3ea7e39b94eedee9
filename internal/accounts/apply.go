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

// Summary says in a sentence how far the apply got, given the error that it returned. It is empty if the
// apply failed without changing anything.
func (o Outcome) Summary(err error) string {
	failed := err != nil || len(o.Failures) > 0
	switch {
	case o.Done > 0 && failed:
		return "Only the changes listed were made. Fix the cause, and apply again for the rest."
	case o.Done > 0:
		return "The changes listed were made."
	case failed:
		return ""
	default:
		return "No changes."
	}
}

// maxRounds limits how often an apply plans again. Slurm's changes have side effects, such as a moved
// account losing the coordinators above it, which the next round sees and corrects.
const maxRounds = 4

// Apply makes Slurm match the settings, and calls onChange as soon as each change is made. An error
// means that the apply could not run to its end. Changes that Slurm refused are in the outcome.
func (m Manager) Apply(ctx context.Context, onChange func(Change)) (Outcome, error) {
	if m.Node.Shared {
		return Outcome{}, errNotRoot
	}
	lock, err := lockState(ctx, m.StateFile)
	if err != nil {
		return Outcome{}, err
	}
	defer lock.Close() //nolint:errcheck // nothing was written to it
	last, err := readState(m.StateFile)
	if err != nil {
		return Outcome{}, err
	}
	a := applier{Manager: m, state: last, onChange: onChange}
	inBucket, historyErr := a.fetchHistory(ctx)
	err = a.planAndRun(ctx)
	if err == nil && a.state.NeedsReconfigure {
		a.reconfigure(ctx)
	}
	if err == nil {
		err = a.noteWarnings(ctx)
	}
	// Without the history, nobody knows which warnings an earlier head node has sent.
	if err == nil && historyErr == nil {
		err = a.sendWarnings(ctx)
	}
	if historyErr == nil {
		historyErr = inBucket.update(ctx, a.state.history)
	}
	a.state.HistoryFailure = ""
	if historyErr != nil {
		a.state.HistoryFailure = historyErr.Error()
		a.Failures = append(a.Failures, "cannot keep the budgets' history in the archive bucket: "+historyErr.Error())
	}
	err = errors.Join(err, a.share(ctx))
	a.state.Failure = strings.Join(a.Failures, "\n")
	if err != nil {
		a.state.Failure = strings.TrimSpace(a.state.Failure + "\n" + err.Error())
	}
	return a.Outcome, errors.Join(err, a.state.write(m.StateFile))
}

// applier is an apply in progress.
type applier struct {
	Manager
	Outcome
	state            state
	onChange         func(Change)
	afterReconfigure []slurm.Edit
}

func (a *applier) planAndRun(ctx context.Context) error {
	var unpriced []string
	for round := 1; ; round++ {
		plan, err := a.planRound(ctx)
		if err != nil {
			return err
		}
		unpriced = append(unpriced, plan.unpriced...)
		a.Warnings = slices.Concat(plan.Warnings, unpriced)
		if round == maxRounds && len(plan.steps) > 0 {
			a.fail(plan.steps[0], errors.New("sacctmgr accepts the change but does not keep it"))
		} else if err := a.run(ctx, plan); err != nil {
			return err
		}
		if len(plan.steps) == 0 || len(a.Failures) > 0 {
			a.Failures = append(a.Failures, plan.Problems...)
			a.afterReconfigure = plan.afterReconfigure
			return a.enforce(ctx, plan.enforcement)
		}
	}
}

// planRound also gives all the rest of the apply the present that its first round found.
func (a *applier) planRound(ctx context.Context) (*Plan, error) {
	p, err := a.newPlanner(ctx)
	if err != nil {
		return nil, err
	}
	a.Manager, p.isApplying = p.Manager, true
	return &p.Plan, p.plan(ctx)
}

// run goes on past a step that fails, so that one bad limit does not keep every other budget from renewing.
func (a *applier) run(ctx context.Context, plan *Plan) error {
	// Saved before any step, so that an interrupted apply still knows which users came from groups, and which budgets are ours.
	a.state.Members = plan.next.Members
	a.state.Pruned, a.state.Months = plan.next.Pruned, plan.next.Months
	a.state.NeedsReconfigure = plan.next.NeedsReconfigure
	a.state.invalidateBaselines(plan.next.Budgets)
	if err := a.state.write(a.StateFile); err != nil {
		return err
	}
	failed := map[stepKind]bool{}
	for _, s := range plan.steps {
		if s.kind == removalStep && failed[ordinaryStep] {
			continue
		}
		failuresBefore := len(a.Failures)
		if err := a.runStep(ctx, s); err != nil {
			return err
		}
		if len(a.Failures) > failuresBefore {
			failed[s.kind] = true
		}
	}
	if !failed[resetStep] {
		a.state.Month = plan.next.Month
	}
	if !failed[resetStep] && !failed[budgetStep] {
		a.state.Budgets, a.state.Refunded = plan.next.Budgets, plan.next.Refunded
	}
	return a.state.write(a.StateFile)
}

// runStep makes a step's call. If Slurm refuses it, the step's parts are tried one by one, and each
// refusal is recorded as a failure. An error means that Slurm did not answer.
func (a *applier) runStep(ctx context.Context, s step) error {
	err := a.Slurm.Edit(ctx, s.edit)
	switch {
	case err == nil:
		a.report(s.changes...)
	case ctx.Err() != nil || errors.Is(err, slurm.ErrTimeout):
		return err
	case len(s.parts) < 2:
		a.fail(s, err)
	default:
		for _, part := range s.parts {
			if err := a.runStep(ctx, part); err != nil {
				return err
			}
		}
	}
	return nil
}

// enforce turns enforcement on only if everything else has succeeded. Turning it off has no such condition.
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
	a.state.Enforced = a.Declared.Enforce
	a.state.NeedsReconfigure = true // running nodes have the old slurm.conf
	a.report(*change)
	return nil
}

func (a *applier) report(changes ...Change) {
	for _, c := range changes {
		a.Done++
		a.onChange(c)
	}
}

func (a *applier) fail(s step, err error) {
	var names []string
	for _, c := range s.changes {
		names = append(names, c.subject())
	}
	first := s.changes[0]
	a.Failures = append(a.Failures, fmt.Sprintf("cannot %s %s %s: %v", first.Action, first.Kind, firstFew(slices.Compact(names)), err))
}
