package accounts

import (
	"context"
	"errors"
	"fmt"

	"pcluster-accounting/internal/slurm"
)

// slurmctld checks jobs against its own copy of the database, which can fall behind. These changes bring it up to date.
var (
	reconfigureChange = Change{Action: Modify, Kind: "slurmctld", Name: "reconfigure"}
	restartChange     = Change{Action: Modify, Kind: "slurmctld", Name: "restart"}
)

func (p *planner) planReconfigure(ctx context.Context) error {
	lacking, err := p.unknownToController(ctx)
	if err != nil {
		return err
	}
	if len(lacking) > 0 {
		p.warnf("slurmctld did not know %s; if this warning remains after an apply, run: sudo systemctl restart slurmctld", firstFew(lacking))
		if p.controller.ReloadsOnReconfigure() {
			p.next.NeedsReconfigure = true
		} else {
			p.needsRestart = true
			p.Changes = append(p.Changes, restartChange)
		}
	}
	if p.next.NeedsReconfigure {
		p.Changes = append(p.Changes, reconfigureChange)
	}
	return nil
}

// unknownToController lists the declared accounts and users that slurmctld's copy lacks. That happens because slurmdbd
// does not pass on changes made just after its own restart, and because a user may be declared before they exist.
func (p *planner) unknownToController(ctx context.Context) ([]string, error) {
	known, err := p.Slurm.KnownMembers(ctx, p.controller)
	if errors.Is(err, slurm.ErrPrivate) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var lacking []string
	incomplete := userSet{}
	for _, name := range p.want.topDown() {
		if _, ok := known[slurm.Member{Account: name}]; !ok && p.live.accounts[name] != nil {
			lacking = append(lacking, name)
			continue
		}
		for _, key := range sortedKeys(p.want.accounts[name].users) {
			user := p.live.get(name).users[key]
			if user == "" || p.live.defaults[key] == "" {
				continue // not whole in the database yet either
			}
			isComplete, isKnown := known[slurm.Member{Account: name, User: key}]
			if !isKnown {
				lacking = append(lacking, user+" in "+name)
			} else if !isComplete {
				incomplete.add(user)
			}
		}
	}
	// A new copy helps only with the users whom this machine can look up now.
	found, _ := usersByID(ctx, incomplete)
	for _, id := range sortedKeys(found) {
		lacking = append(lacking, found[id])
	}
	return lacking, nil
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

func (a *applier) restart(ctx context.Context) {
	if err := a.Slurm.RestartController(ctx); err != nil {
		a.Failures = append(a.Failures, fmt.Sprintf("cannot restart slurmctld; see /var/log/slurmctld.log: %v", err))
		return
	}
	a.report(restartChange)
}
