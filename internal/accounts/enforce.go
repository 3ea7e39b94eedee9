package accounts

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"pcluster-accounting/internal/atomicfile"
	"pcluster-accounting/settings"
)

// Enforcement is a line of slurm.conf, which update-cluster keeps and every node shares. In the
// cluster file it would take effect before anyone has an account.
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

// withoutEnforcement goes by whole lines, since someone may have commented ours out.
func withoutEnforcement(conf []byte) string {
	lines := slices.Collect(strings.Lines(string(conf)))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == enforcementLine }), "")
}

func (p *planner) hasUsers() bool {
	return slices.ContainsFunc(p.Declared.Tree, func(a settings.Account) bool { return len(p.want.accounts[strings.ToLower(a.Name)].users) > 0 })
}

// switchEnforcement restarts slurmctld, since older releases show a reloaded value without heeding it.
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
