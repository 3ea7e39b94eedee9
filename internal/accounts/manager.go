package accounts

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/slurm"
	"pcluster-accounting/settings"
)

// Manager looks after the accounts of the cluster that it runs on.
type Manager struct {
	Slurm    slurm.Client
	Declared settings.Accounts
	Currency string
	// Now is the present, in the zone whose calendar budgets follow.
	Now time.Time
	// DefaultUser is the one that ParallelCluster logs administrators in as.
	DefaultUser string
	// LedgerFile is where an apply keeps its records, and SlurmConf where it turns enforcement on.
	LedgerFile, SlurmConf string
}

// New returns the manager for a head node. The cluster is the one that the hooks set up, or else the only one.
func New(s *settings.Settings) (Manager, error) {
	cluster, err := s.Cluster(headnode.Variable("PCACCT_CLUSTER"))
	return Manager{
		Slurm:       slurm.Client{Timeout: 5 * time.Minute},
		Declared:    *cmp.Or(cluster.Accounts, &settings.Accounts{}),
		Currency:    s.Billing.EffectiveCurrency(),
		Now:         time.Now().In(s.Billing.Location()),
		DefaultUser: headnode.DefaultUser(),
		LedgerFile:  "/var/lib/pcacct/accounts.json",
		SlurmConf:   "/opt/slurm/etc/slurm.conf",
	}, err
}

// planner is a plan in the making.
type planner struct {
	Manager
	Plan
	controller slurm.Config
	editor     slurm.Editor
	last       ledger
	live       liveTree
	want       tree
	// leaving holds, by account, the users to take out of it.
	leaving map[string]people
	// ceilings holds, by account, the attributes that its budget asks for.
	ceilings map[string]slurm.Attributes
}

// survey reads the ledger and what Slurm has.
func (m Manager) survey(ctx context.Context) (*planner, error) {
	last, err := readLedger(m.LedgerFile)
	if err != nil {
		return nil, err
	}
	config, err := m.Slurm.ControllerConfig(ctx)
	if err != nil {
		return nil, err
	}
	cluster := strings.ToLower(config.Get("ClusterName"))
	registry, err := m.Slurm.Registry(ctx, cluster)
	if err != nil {
		return nil, err
	}
	return &planner{
		Manager: m, Plan: Plan{Changes: []Change{}, Problems: []string{}, Warnings: []string{}, next: last},
		controller: config, editor: slurm.Editor{Cluster: cluster}, last: last, live: newLiveTree(registry), want: newTree(),
		leaving: map[string]people{}, ceilings: map[string]slurm.Attributes{},
	}, nil
}

// Plan compares the settings with Slurm, and changes nothing.
func (m Manager) Plan(ctx context.Context) (*Plan, error) {
	p, err := m.survey(ctx)
	if err != nil {
		return nil, err
	}
	return &p.Plan, p.plan(ctx)
}

// LastFailure returns why the last apply failed, or nothing.
func (m Manager) LastFailure() (string, error) {
	last, err := readLedger(m.LedgerFile)
	return last.Failure, err
}

// plan lists the steps in an order in which each finds what it needs.
func (p *planner) plan(ctx context.Context) error {
	p.declare()
	p.followGroups(ctx)
	p.checkSpelling(ctx)
	p.checkCapitals(ctx)
	p.chooseDefaults()
	if err := p.openBudgets(ctx); err != nil {
		return err
	}
	p.planQOS()
	p.planNewAccounts()
	p.planAccountChanges()
	p.planCeilings()
	p.planNewUsers()
	p.planDefaults()
	p.planNewCoordinators()
	if err := p.planRemovals(ctx); err != nil {
		return err
	}
	p.warnOfWaysAround()
	if err := p.checkEndlessJobs(ctx); err != nil {
		return err
	}
	return errors.Join(p.planEnforcement(), p.planRefresh(ctx))
}
