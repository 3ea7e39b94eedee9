package accounts

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"pcluster-accounting/internal/slurm"
)

// slurmctld checks jobs against its own copy of the database, which can fall behind. scontrol reconfigure brings
// it up to date. So would a restart, but on older Slurm that reopens the queues that an administrator has closed.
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
		key := strings.ToLower(found[id])
		if account := p.live.defaults[key]; account != "" && !p.controller.ReloadsOnReconfigure() {
			// Setting the default account again makes slurmdbd send it to slurmctld.
			p.afterReconfigure = append(p.afterReconfigure, p.editor.SetDefaultAccount(account, []string{p.live.users[key]}))
		}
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
