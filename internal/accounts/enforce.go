package accounts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"pcluster-accounting/internal/files/atomicfile"
	"pcluster-accounting/internal/slurm"
	"pcluster-accounting/settings"
)

// Enforcement is turned on by a line in slurm.conf, a file that every node shares and update-cluster keeps.
// It is not set in the cluster file, because there it would take effect before anyone has an account.
const (
	enforced        = "associations,limits,qos,safe"
	enforcementLine = "AccountingStorageEnforce=" + enforced + " # pcacct keeps this line; see accounts.enforce in pcacct.yaml\n"
)

func (p *planner) planEnforcement() error {
	text, err := os.ReadFile(p.SlurmConf)
	if err != nil && (p.Declared.Enforce || !errors.Is(err, fs.ErrNotExist)) {
		return err
	}
	isWritten := withoutEnforcement(text) != string(text)
	switch {
	case p.Declared.Enforce && (!isWritten || !p.last.Enforced):
		p.enforcement = &Change{Action: Add, Kind: "enforcement", Values: []Value{{Name: "AccountingStorageEnforce", To: enforced}}}
		if !p.hasUsers() {
			p.problemf("no account has a user yet, so enforcement would lock everyone out; give the groups members")
		}
	case !p.Declared.Enforce && (isWritten || p.last.Enforced):
		p.enforcement = &Change{Action: Remove, Kind: "enforcement"}
	default:
		return nil
	}
	p.Changes = append(p.Changes, *p.enforcement)
	return nil
}

// checkUnlimitedJobs finds running jobs with no time limit, for which Slurm reserves the whole budget.
// On ParallelCluster, most jobs that started before the first budget was declared have no limit.
func (p *planner) checkUnlimitedJobs(ctx context.Context) error {
	if !p.Declared.Enforce || !p.HasBudgets() {
		return nil
	}
	jobs, err := p.Slurm.UnlimitedJobs(ctx)
	if err != nil {
		return err
	}
	for _, b := range p.budgets() {
		var ids []string
		for _, job := range jobs {
			if p.spendsFrom(job, b) {
				ids = append(ids, job.ID)
			}
		}
		if len(ids) > 0 {
			p.problemf("jobs that run with no time limit (%s) reserve all of the budget of %s, so that no other can start; "+
				"let them end, or give each a limit longer than it has run so far: scontrol update job ID TimeLimit=7-0",
				firstFew(ids), b.account)
		}
	}
	return nil
}

func (p *planner) spendsFrom(job slurm.UnlimitedJob, b budget) bool {
	account := cmp.Or(job.Account, p.want.defaults[strings.ToLower(job.User)])
	if p.live.usageFactor(job.QOS) == 0 || !slices.Contains(p.plannedAncestry(account), b.account) {
		return false
	}
	return slices.ContainsFunc(b.tres(), func(tres string) bool { return job.Allocated[tres] > 0 })
}

// withoutEnforcement removes our line from slurm.conf. It compares whole lines, so a commented-out copy stays.
func withoutEnforcement(conf []byte) string {
	lines := slices.Collect(strings.Lines(string(conf)))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == enforcementLine }), "")
}

func (p *planner) hasUsers() bool {
	return slices.ContainsFunc(p.Declared.Tree, func(a settings.Account) bool {
		return len(p.want.accounts[strings.ToLower(a.Name)].users) > 0
	})
}

// switchEnforcement restarts slurmctld, since after a mere reconfigure older releases show the new value but ignore it.
func (m Manager) switchEnforcement(ctx context.Context) error {
	before, err := os.ReadFile(m.SlurmConf)
	if err != nil {
		return err
	}
	text := withoutEnforcement(before)
	if m.Declared.Enforce {
		text = strings.TrimSuffix(text, "\n") + "\n" + enforcementLine
	}
	if err := m.restartWith(ctx, []byte(text)); err != nil {
		return errors.Join(fmt.Errorf("enforcement stays as it was: %w", err), m.restartWith(context.WithoutCancel(ctx), before))
	}
	return nil
}

func (m Manager) restartWith(ctx context.Context, conf []byte) error {
	if err := atomicfile.Write(m.SlurmConf, conf); err != nil {
		return err
	}
	return m.Slurm.RestartController(ctx)
}
