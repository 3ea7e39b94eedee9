package accounts

import (
	"context"
	"errors"
	"fmt"

	"pcluster-accounting/internal/slurm"
)

// slurmctld judges jobs by a copy of the database, which slurmdbd keeps current as best it can.
// Reconfiguring makes it take a new copy.
var refreshing = Change{Action: Modify, Kind: "slurmctld", Name: "reconfigure"}

// planRefresh finds the declared accounts and users that the copy lacks: slurmdbd tells of no change
// made just after its own restart, and a user's id is looked up only once an hour.
func (p *planner) planRefresh(ctx context.Context) error {
	known, err := p.Slurm.KnownMembers(ctx, p.controller)
	if errors.Is(err, slurm.ErrPrivate) {
		return nil
	} else if err != nil {
		return err
	}
	var lacking []string
	withoutID := people{}
	for _, name := range p.want.topDown() {
		if _, ok := known[slurm.Member{Account: name}]; !ok && p.live.accounts[name] != nil {
			lacking = append(lacking, name)
			continue
		}
		for _, key := range sortedKeys(p.want.accounts[name].users) {
			user := p.live.get(name).users[key]
			if hasID, ok := known[slurm.Member{Account: name, User: key}]; user != "" && !ok {
				lacking = append(lacking, user+" in "+name)
			} else if user != "" && !hasID {
				withoutID.add(user)
			}
		}
	}
	found, _ := usersByID(ctx, withoutID) // who does not resolve now would not for slurmctld either
	for _, id := range sortedKeys(found) {
		lacking = append(lacking, found[id])
	}
	if p.next.Stale = p.next.Stale || len(lacking) > 0; p.next.Stale {
		p.Changes = append(p.Changes, refreshing)
	}
	if len(lacking) > 0 {
		p.warnf("slurmctld did not know %s; if that outlasts an apply, run: sudo systemctl restart slurmctld", someOf(lacking))
	}
	return nil
}

// refresh leaves the ledger stale if it fails, so that the next apply tries again.
func (a *applier) refresh(ctx context.Context) {
	if err := a.Slurm.Reconfigure(ctx); err != nil {
		a.Warnings = append(a.Warnings, fmt.Sprintf("some changes wait for `scontrol reconfigure`, which the next apply tries again: %v", err))
		return
	}
	a.ledger.Stale = false
	a.report(refreshing)
}
