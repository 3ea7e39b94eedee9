package accounts

import (
	"context"
	"errors"
	"fmt"

	"pcluster-accounting/internal/slurm"
)

// slurmctld checks jobs against its own copy of the database, which can fall behind.
// scontrol reconfigure makes it take a new copy.
var reconfigureChange = Change{Action: Modify, Kind: "slurmctld", Name: "reconfigure"}

// planReconfigure finds the declared accounts and users that slurmctld's copy lacks. That happens because slurmdbd
// does not pass on changes made just after its own restart, and slurmctld looks up new users' ids only once an hour.
func (p *planner) planReconfigure(ctx context.Context) error {
	known, err := p.Slurm.KnownMembers(ctx, p.controller)
	if errors.Is(err, slurm.ErrPrivate) {
		return nil
	}
	if err != nil {
		return err
	}
	var lacking []string
	withoutID := userSet{}
	for _, name := range p.want.topDown() {
		if _, ok := known[slurm.Member{Account: name}]; !ok && p.live.accounts[name] != nil {
			lacking = append(lacking, name)
			continue
		}
		for _, key := range sortedKeys(p.want.accounts[name].users) {
			user := p.live.get(name).users[key]
			if user == "" {
				continue // not in the database yet either
			}
			hasID, isKnown := known[slurm.Member{Account: name, User: key}]
			if !isKnown {
				lacking = append(lacking, user+" in "+name)
			} else if !hasID {
				withoutID.add(user)
			}
		}
	}
	// Reconfiguring helps only with the users whom this machine can look up now.
	found, _ := usersByID(ctx, withoutID)
	for _, id := range sortedKeys(found) {
		lacking = append(lacking, found[id])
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

// reconfigure leaves NeedsReconfigure set if it fails, so that the next apply tries again.
func (a *applier) reconfigure(ctx context.Context) {
	if err := a.Slurm.Reconfigure(ctx); err != nil {
		a.Warnings = append(a.Warnings, fmt.Sprintf("some changes wait for `scontrol reconfigure`, which the next apply tries again: %v", err))
		return
	}
	a.state.NeedsReconfigure = false
	a.report(reconfigureChange)
}
