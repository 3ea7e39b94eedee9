package settings

import (
	"iter"
	"slices"
	"strings"
)

// Accounts is who may use a cluster, at what priority, and how much.
type Accounts struct {
	// Enforce refuses the jobs of undeclared users, and makes limits and budgets hold jobs.
	// It takes effect once the accounts have been applied without a failure.
	Enforce bool `json:"enforce,omitempty"`
	// Prune removes the accounts, users, coordinators, QOS and limits that are not declared here.
	Prune bool `json:"prune,omitempty"`
	// DefaultTime is the time limit of a job that names none, where budgets are enforced. The default is 24:00:00.
	DefaultTime TimeLimit `json:"default_time,omitempty"`
	// QOS lists the levels of service that accounts can be given.
	QOS []QOS `json:"qos,omitempty"`
	// Tree lists the accounts, in any order.
	Tree []Account `json:"tree,omitempty"`
	// DefaultAccounts gives, by user, the account of a job that names none.
	// Without it, a new user's default is the first account that has the user.
	DefaultAccounts map[string]string `json:"default_accounts,omitempty"`
}

// Account is a lab, a project or a department. What is unset stays as it is in Slurm.
type Account struct {
	// Name is what jobs give to --account. Slurm keeps it in lower case.
	Name string `json:"name"`
	// Parent is the account above this one. Unset, the account is at the top.
	Parent string `json:"parent,omitempty"`
	// Description is free text. Slurm keeps it in lower case, with backticks for quotation marks.
	Description string `json:"description,omitempty"`
	// Shares is the account's fair-share weight among those with the same parent. Slurm's default is 1.
	Shares *int `json:"shares,omitempty"`
	// Users lists the account's users by name.
	Users []string `json:"users,omitempty"`
	// Groups lists Unix groups whose members are the account's users too.
	Groups []string `json:"groups,omitempty"`
	// Coordinators lists the users who may manage this account and those below it.
	Coordinators []string `json:"coordinators,omitempty"`
	// QOS lists the levels that the account's jobs may use, the default first. Unset, they are the parent's.
	QOS []string `json:"qos,omitempty"`
	// Limits caps what the account and those below it have at once.
	Limits Limits `json:"limits,omitzero"`
	// Budget caps what the account and those below it use in a period.
	Budget *Budget `json:"budget,omitempty"`
}

// lineage yields the account of that name, whatever its case, and then each one above it. It stops
// at a parent that is not declared, or that it has already yielded.
func (a *Accounts) lineage(name string) iter.Seq[Account] {
	return func(yield func(Account) bool) {
		for seen := map[int]bool{}; name != ""; {
			i := slices.IndexFunc(a.Tree, func(account Account) bool { return strings.EqualFold(account.Name, name) })
			if i < 0 || seen[i] || !yield(a.Tree[i]) {
				return
			}
			seen[i], name = true, a.Tree[i].Parent
		}
	}
}

// QOS is a level of service. What is unset stays as it is in Slurm.
type QOS struct {
	// Name is what jobs give to --qos. Slurm's own level is called normal.
	Name string `json:"name"`
	// Description is free text.
	Description string `json:"description,omitempty"`
	// Priority ranks the level's jobs against those of other levels. Slurm's default is 0.
	Priority *int `json:"priority,omitempty"`
	// UsageFactor multiplies what the level's jobs count for in fair share and budgets. Slurm's default is 1.
	UsageFactor *float64 `json:"usage_factor,omitempty"`
	// MaxTime is the longest time limit that a job may have, such as 30, 12:00:00 or 2-00:00:00.
	MaxTime TimeLimit `json:"max_time,omitempty"`
	// PerJob caps the size of one job.
	PerJob Resources `json:"per_job,omitzero"`
	// PerUser caps what one user has at once at this level.
	PerUser Limits `json:"per_user,omitzero"`
	// PerAccount caps what one account has at once at this level.
	PerAccount Limits `json:"per_account,omitzero"`
	// Total caps what everyone together has at once at this level. For its jobs, each cap replaces the same one in an account's limits.
	Total Limits `json:"total,omitzero"`
}

// Resources is the most of each resource that may be in use.
type Resources struct {
	// CPUs is the most CPUs.
	CPUs *int `json:"cpus,omitempty"`
	// GPUs is the most GPUs.
	GPUs *int `json:"gpus,omitempty"`
	// Nodes is the most nodes.
	Nodes *int `json:"nodes,omitempty"`
}

// Limits is the most resources and jobs that there may be at once.
type Limits struct {
	Resources
	// RunningJobs is the most jobs that run.
	RunningJobs *int `json:"running_jobs,omitempty"`
	// SubmittedJobs is the most jobs that run or wait.
	SubmittedJobs *int `json:"submitted_jobs,omitempty"`
}
