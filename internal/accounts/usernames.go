package accounts

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
)

// checkUsersExist warns of declared users whom this machine does not know. Slurm takes any name, so
// a typing mistake would otherwise show only when someone is locked out.
func (p *planner) checkUsersExist(ctx context.Context) {
	named, found := userSet{}, userSet{}
	for _, declared := range p.Declared.Tree {
		named.add(declared.Users...)
	}
	byID, err := usersByID(ctx, named)
	found.add(slices.Collect(maps.Values(byID))...)
	// A directory may answer under another spelling, so the count decides.
	if err == nil && len(byID) < len(named) {
		p.warnf("this machine has no user called %s; check the spelling, and that the directory is up", firstFew(named.without(found)))
	}
}

// checkLetterCase finds users such as Ann, whom Slurm has stored as ann, on a machine where ann does not
// exist or is someone else. Their jobs find no account, so enforcement would lock them out.
func (p *planner) checkLetterCase(ctx context.Context) {
	spelled, stored := userSet{}, userSet{}
	for name, a := range p.want.accounts {
		for key, user := range a.users {
			for _, kept := range []string{p.live.get(name).users[key], p.live.users[key]} {
				if kept != "" && kept != user {
					spelled.add(user)
					stored.add(kept)
				}
			}
		}
	}
	meant, errMeant := usersByID(ctx, spelled)
	found, errFound := usersByID(ctx, stored)
	if err := errors.Join(errMeant, errFound); err != nil {
		p.problemf("cannot read the Unix users: %v", err)
		return
	}
	maps.DeleteFunc(meant, func(id, _ string) bool { return found[id] != "" })
	if len(meant) > 0 {
		p.problemf("the jobs of %s find no account, as Slurm holds their names in another case; set Parameters=PreserveCaseUser "+
			"in slurmdbd.conf, restart slurmdbd, and rename each with: sacctmgr modify user NAME set NewName=NAME",
			firstFew(slices.Sorted(maps.Values(meant))))
	}
}

// usersByID looks users up, and returns the names of those who exist by their user id.
func usersByID(ctx context.Context, users userSet) (map[string]string, error) {
	if len(users) == 0 {
		return nil, nil // getent would list everyone
	}
	lines, err := getent(ctx, "passwd", users.sorted()...)
	names := map[string]string{}
	for _, line := range lines {
		if f := strings.Split(line, ":"); len(f) > 2 {
			names[f[2]] = f[0]
		}
	}
	return names, err
}
