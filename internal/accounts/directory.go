package accounts

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"pcluster-accounting/internal/lists"
)

// directory is the machine's view of users and groups. It asks getent, because a static binary
// would read only the files in /etc, and miss what comes from SSSD or LDAP.
type directory struct {
	groups map[string]*unixGroup // nil for a group that did not resolve
	byGID  map[string][]string   // the users whose primary group it is
}

type unixGroup struct {
	gid     string
	members []string
}

// getent returns the entries that were found. A missing key is no error, since getent cannot tell
// a name that does not exist from a directory that is down.
func getent(ctx context.Context, database string, keys ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "getent", append([]string{"--", database}, keys...)...)
	cmd.WaitDelay = time.Second
	text, err := cmd.Output()
	const notFound = 2
	if err != nil && cmd.ProcessState.ExitCode() != notFound {
		return nil, fmt.Errorf("getent %s: %w", database, err)
	}
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' }), nil
}

// readDirectory looks groups up one by one, as a directory may answer under another spelling.
func readDirectory(ctx context.Context, groups []string) (directory, error) {
	d := directory{groups: map[string]*unixGroup{}, byGID: map[string][]string{}}
	if len(groups) == 0 {
		return d, nil
	}
	// A group's entry leaves out those whose primary group it is.
	users, err := getent(ctx, "passwd")
	if err != nil {
		return d, err
	}
	for _, line := range users {
		if f := strings.Split(line, ":"); len(f) > 3 {
			d.byGID[f[3]] = append(d.byGID[f[3]], f[0])
		}
	}
	for _, name := range lists.Distinct(groups) {
		lines, err := getent(ctx, "group", name)
		if err != nil {
			return d, err
		}
		if f := strings.Split(strings.Join(lines, ""), ":"); len(f) == 4 {
			listed := strings.FieldsFunc(f[3], func(r rune) bool { return r == ',' })
			d.groups[name] = &unixGroup{f[2], append(listed, d.byGID[f[2]]...)}
		}
	}
	return d, nil
}

// nonMembers returns the users who are certainly in none of the groups: the user and every group can be
// looked up, and the user's own list of groups has none of them. A group's list of members is not proof,
// because a local group of the same name still answers while the directory is down.
func (d directory) nonMembers(ctx context.Context, users, groups []string) userSet {
	var gids []string
	for _, name := range groups {
		if d.groups[name] == nil {
			return nil
		}
		gids = append(gids, d.groups[name].gid)
	}
	nonMembers := userSet{}
	for _, user := range users {
		// initgroups answers even when the directory is down. Asking passwd afterwards shows whether it was up.
		memberships, err := getent(ctx, "initgroups", user)
		if err != nil || len(memberships) != 1 {
			return nil
		}
		entry, err := getent(ctx, "passwd", user)
		if err != nil {
			return nil
		}
		if f := strings.Split(strings.Join(entry, ""), ":"); len(f) > 3 {
			own := append(strings.Fields(memberships[0]), f[3])
			if !slices.ContainsFunc(gids, func(gid string) bool { return slices.Contains(own, gid) }) {
				nonMembers.add(user)
			}
		}
	}
	return nonMembers
}
