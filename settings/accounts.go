package settings

import (
	"iter"
	"slices"
	"strings"
)

// Accounts is who may use a cluster, at what priority, and how much.
type Accounts struct {
	// Enforce makes Slurm refuse the jobs of undeclared users, and hold jobs that would exceed a limit or a budget.
	Enforce bool `json:"enforce,omitempty"`
	// Prune removes the accounts, users, coordinators, QOS and limits that are not declared here.
	Prune bool `json:"prune,omitempty"`
	// DefaultTime is the time limit of a job that sets none, where budgets are enforced. The default is 24:00:00.
	DefaultTime TimeLimit `json:"default_time,omitempty"`
	// WarnAt lists the percentages of a budget at which contacts are warned. The default is 80 and 100.
	WarnAt []int `json:"warn_at,omitempty"`
	// WarnDaysBefore lists when contacts are warned, in days before a budget expires. The default is 30.
	WarnDaysBefore []int `json:"warn_days_before,omitempty"`
	// QOS lists the qualities of service that accounts can use.
	QOS []QOS `json:"qos,omitempty"`
	// Tree lists the accounts, in any order.
	Tree []Account `json:"tree,omitempty"`
	// DefaultAccounts maps each user to the account for jobs without --account. Other users keep their default, or get
	// the first account that lists them.
	DefaultAccounts map[string]string `json:"default_accounts,omitempty"`
}

// Account is a lab, a project or a department. What is unset stays as it is in Slurm.
type Account struct {
	// Name is what jobs give to --account. Slurm keeps it in lower case.
	Name string `json:"name" jsonschema:"required"`
	// Parent is the account above this one, if any.
	Parent string `json:"parent,omitempty"`
	// Description is free text. Slurm keeps it in lower case, with backticks for quotation marks.
	Description string `json:"description,omitempty"`
	// Shares is the fair-share weight among accounts with the same parent. Slurm's default is 1.
	Shares *int `json:"shares,omitempty"`
	// Users lists the account's users.
	Users []string `json:"users,omitempty"`
	// Groups lists Unix groups whose members are users too.
	Groups []string `json:"groups,omitempty"`
	// Coordinators lists the users who may manage this account and those below it.
	Coordinators []string `json:"coordinators,omitempty"`
	// QOS lists the QOS that its jobs may use, the default first. If unset, the parent's list applies.
	QOS []string `json:"qos,omitempty"`
	// Limits caps what this account and those below it may use at once.
	Limits Limits `json:"limits,omitzero"`
	// Budget caps what this account and those below it may use in each period. It needs at least one of cpu_hours,
	// gpu_hours and money, and all that are set apply.
	Budget *Budget `json:"budget,omitempty"`
	// Contacts lists the email addresses that get warnings about the budget.
	Contacts []string `json:"contacts,omitempty"`
}

// selfAndAncestors yields the account of that name, whatever its case, and then each one above it. It stops
// at a parent that is not declared, or that it has already yielded.
func (a *Accounts) selfAndAncestors(name string) iter.Seq[Account] {
	return func(yield func(Account) bool) {
		seen := map[int]bool{}
		for name != "" {
			i := slices.IndexFunc(a.Tree, func(account Account) bool { return strings.EqualFold(account.Name, name) })
			if i < 0 || seen[i] || !yield(a.Tree[i]) {
				return
			}
			seen[i] = true
			name = a.Tree[i].Parent
		}
	}
}

// QOS is one of Slurm's qualities of service. What is unset stays as it is in Slurm.
type QOS struct {
	// Name is what jobs give to --qos. Slurm's built-in QOS is called normal.
	Name string `json:"name" jsonschema:"required"`
	// Description is free text.
	Description string `json:"description,omitempty"`
	// Priority ranks its jobs against those of other QOS. Slurm's default is 0.
	Priority *int `json:"priority,omitempty"`
	// UsageFactor multiplies its jobs' usage in fair share and budgets. Slurm's default is 1.
	UsageFactor *float64 `json:"usage_factor,omitempty"`
	// MaxTime is the longest time limit allowed, such as 30, 12:00:00 or 2-00:00:00.
	MaxTime TimeLimit `json:"max_time,omitempty"`
	// PerJob caps the size of one job.
	PerJob Resources `json:"per_job,omitzero"`
	// PerUser caps what one user may use at once.
	PerUser Limits `json:"per_user,omitzero"`
	// PerAccount caps what one account may use at once.
	PerAccount Limits `json:"per_account,omitzero"`
	// Total caps what all users together may use at once. It overrides the same cap in an account's limits.
	Total Limits `json:"total,omitzero"`
}

// Resources caps each resource that may be in use.
type Resources struct {
	// CPUs is the maximum number of CPUs.
	CPUs *int `json:"cpus,omitempty"`
	// GPUs is the maximum number of GPUs.
	GPUs *int `json:"gpus,omitempty"`
	// Nodes is the maximum number of nodes.
	Nodes *int `json:"nodes,omitempty"`
}

// Limits caps the resources and the jobs that there may be at one time.
type Limits struct {
	Resources
	// RunningJobs is the maximum number of running jobs.
	RunningJobs *int `json:"running_jobs,omitempty"`
	// SubmittedJobs is the maximum number of running and waiting jobs.
	SubmittedJobs *int `json:"submitted_jobs,omitempty"`
}
