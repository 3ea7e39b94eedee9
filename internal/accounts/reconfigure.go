package accounts

import (
	"context"
	"errors"
	"fmt"

	"pcluster-accounting/internal/slurm"
)

// slurmctld checks jobs against its own copy of the database, which can fall behind. We refresh the copy with
// scontrol reconfigure, because on older Slurm a restart reopens the queues that an administrator has closed.
var reconfigureChange = Change{Action: Modify, Kind: "slurmctld", Name: "reconfigure"}

// planReconfigure finds the declared accounts and users that slurmctld's copy lacks. That happens because slurmdbd
// does not pass on changes made just after its own restart, and because a user may be declared before they exist.
func (p *planner) planReconfigure(ctx context.Context) error {
	known, err := p.Slurm.KnownMembers(ctx, p.controller)
	if errors.Is(err, slurm.ErrPrivate) {
		return nil
	}
	if err != nil {
		return err
	}
	lacking, incomplete := p.compareWithController(known)
	// Reconfiguring helps only with the users whom this machine can look up now.
	found, _ := usersByID(ctx, incomplete)
	for _, id := range sortedKeys(found) {
		lacking = append(lacking, found[id])
	}
	if len(found) > 0 && !p.controller.ReloadsOnReconfigure() {
		p.planResendDefaults(incomplete) // by Slurm's names, since a directory may answer under another spelling
	}
	if len(lacking) > 0 {
		p.next.NeedsReconfigure = true
		p.warnf("slurmctld did not know %s; if this warning remains after an apply, run: sudo systemctl restart slurmctld", firstFew(lacking))
	}
	if p.next.NeedsReconfigure {
		p.Changes = append(p.Changes, reconfigureChange)
	}
	return nil
}

// planResendDefaults sets the users' default accounts again, which makes slurmdbd send them to slurmctld.
func (p *planner) planResendDefaults(users userSet) {
	byAccount := map[string][]string{}
	for _, key := range sortedKeys(users) {
		account := p.want.defaults[key]
		byAccount[account] = append(byAccount[account], users[key])
	}
	for _, account := range sortedKeys(byAccount) {
		p.afterReconfigure = append(p.afterReconfigure, p.editor.SetDefaultAccount(account, byAccount[account]))
	}
}

// compareWithController returns the members that slurmctld lacks, and the users whose id or default account it lacks.
// It passes over what the database itself lacks.
func (p *planner) compareWithController(known map[slurm.Member]bool) (lacking []string, incomplete userSet) {
	incomplete = userSet{}
	for _, name := range p.want.topDown() {
		if _, ok := known[slurm.Member{Account: name}]; !ok && p.live.accounts[name] != nil {
			lacking = append(lacking, name)
			continue
		}
		for _, key := range sortedKeys(p.want.accounts[name].users) {
			user := p.live.get(name).users[key]
			if user == "" {
				continue
			}
			isComplete, isKnown := known[slurm.Member{Account: name, User: key}]
			if !isKnown {
				lacking = append(lacking, user+" in "+name)
			} else if !isComplete && p.live.defaults[key] != "" {
				incomplete.add(p.live.users[key])
			}
		}
	}
	return lacking, incomplete
}

// reconfigure leaves NeedsReconfigure set if it fails, so that the next apply tries again.
func (a *applier) reconfigure(ctx context.Context) {
	if err := a.Slurm.Reconfigure(ctx); err != nil {
		a.Warnings = append(a.Warnings, fmt.Sprintf("some changes wait for `scontrol reconfigure`, which the next apply tries again: %v", err))
		return
	}
	a.state.NeedsReconfigure = false
	a.report(reconfigureChange)
	for _, edit := range a.afterReconfigure {
		if err := a.Slurm.Edit(ctx, edit); err != nil {
			a.Warnings = append(a.Warnings, fmt.Sprintf("cannot send slurmctld a default account, which the next apply tries again: %v", err))
		}
	}
}
