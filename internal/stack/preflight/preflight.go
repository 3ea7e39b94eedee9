// Package preflight checks, read-only, what pcluster's dry run misses or only warns about.
package preflight

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"pcluster-accounting/internal/cloud"
	"pcluster-accounting/internal/stack/headstatus"
	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/internal/ui/crash"
)

// Plan is what a cluster that is about to be created relies on.
type Plan struct {
	Cluster         string
	Predecessors    []string // their names
	Archive         string   // the s3:// address of the cluster's part of the archive bucket
	Account         string
	Region          string
	VPC             string
	PclusterVersion string
	SecretARN       string // empty with an external slurmdbd
	Database        string // the Aurora cluster's identifier; empty if the stack made none
	DatabaseURI     string // host:port, as in the cluster file
	ClientGroup     string
	AlarmTopic      string
	AlarmEmail      string // empty if the settings name none
	BillExport      string // its name; empty if the stack makes none
	HeadNode        Fleet
	Compute         []Fleet
	Addresses       map[string]int // how many the nodes need, by subnet
	StackFiles      []string       // the s3:// addresses of what the stack deploys for the nodes
	Scripts         []string       // the address of every script that the cluster file names
}

// Fleet is the head node, or one compute resource.
type Fleet struct {
	Name          string // for messages, such as "the head node"
	InstanceTypes []string
	Subnets       []string
	Nodes         int    // at most
	VCPUs         int    // of one node; zero if unknown
	CapacityType  string // as in the cluster file; empty means ONDEMAND
}

func (p Plan) fleets() []Fleet { return append([]Fleet{p.HeadNode}, p.Compute...) }

// AWS is what the checks ask of the client of package cloud/admin.
type AWS interface {
	Account(ctx context.Context) (string, error)
	SecretString(ctx context.Context, arn string) (string, error)
	Database(ctx context.Context, identifier string) (cloud.Database, error)
	SecurityGroup(ctx context.Context, id string) (cloud.SecurityGroup, error)
	Subnet(ctx context.Context, id string) (cloud.Subnet, error)
	FindObject(ctx context.Context, bucket, key string) error
	ZonesOffering(ctx context.Context, instanceTypes []string) (map[string][]string, error)
	EC2Quota(ctx context.Context, code string) (int, error)
	HeadNodes(ctx context.Context, clusters []string) ([]cloud.HeadNode, error)
	Subscribers(ctx context.Context, topic string) (map[string]bool, error)
	Export(ctx context.Context, region, name string) (cloud.Export, error)
	CostAllocationTags(ctx context.Context, region string, keys []string) (map[string]bool, error)
	ManualSnapshots(ctx context.Context, identifier string) ([]cloud.Snapshot, error)
}

// Checker compares a plan with the AWS account and with this machine.
type Checker struct {
	Plan     Plan
	AWS      AWS
	Open     headstatus.Opener
	Web      *http.Client // fetches https:// scripts
	Pcluster string       // the command; if it is empty, its version is not checked
}

// NewChecker returns a Checker that uses the pcluster on the PATH.
func NewChecker(plan Plan, aws AWS, open headstatus.Opener) Checker {
	return Checker{Plan: plan, AWS: aws, Open: open, Web: &http.Client{Timeout: 15 * time.Second}, Pcluster: "pcluster"}
}

// Run makes every check. It returns an error only if AWS cannot be asked at all, or ctx ends first.
func (c Checker) Run(ctx context.Context) (check.Report, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	var report check.Report
	account, err := c.AWS.Account(ctx)
	if err != nil {
		return report, fmt.Errorf("cannot reach AWS in %s: %w\nsign in, or set AWS_PROFILE to the profile that deployed the stack",
			c.Plan.Region, err)
	}
	identity := c.account(account)
	report.Add("account", identity)

	checks := c.steps()
	results := make([][]check.Result, len(checks))
	var running sync.WaitGroup
	for i, next := range checks {
		if next.usesAWS && identity.Status != check.OK {
			results[i] = []check.Result{check.Resultf(check.Skipped, "the credentials are for another account")}
			continue
		}
		running.Go(func() {
			defer crash.Report()
			results[i] = next.run(ctx)
		})
	}
	running.Wait()
	for i, done := range checks {
		report.Add(done.id, results[i]...)
	}
	if ctx.Err() != nil {
		return report, fmt.Errorf("the checks did not finish: %w", context.Cause(ctx))
	}
	return report, nil
}

// step is one check after that of the account.
type step struct {
	id      string
	usesAWS bool
	run     func(context.Context) []check.Result
}

func (c Checker) steps() []step {
	steps := []step{
		{"secret", true, singleResult(c.secret)},
		{"database", true, singleResult(c.database)},
		{"database-access", true, singleResult(c.databaseAccess)},
		{"subnets", true, c.subnets},
		{"scripts", true, c.scripts},
		{"instance-types", true, c.instanceTypes},
		{"vcpu-quota", true, c.quotas},
	}
	if c.Pcluster != "" {
		steps = append(steps, step{"pcluster-version", false, singleResult(c.pclusterVersion)})
	}
	if c.Plan.AlarmEmail != "" {
		steps = append(steps, step{"alarm-address", true, singleResult(c.alarmAddress)})
	}
	if c.Plan.BillExport != "" {
		steps = append(steps, step{"bill-export", true, singleResult(c.billExport)}, step{"cost-tags", true, c.costTags})
	}
	if len(c.Plan.Predecessors) > 0 {
		steps = append(steps, step{"predecessor", true, singleResult(c.predecessor)}, step{"snapshot", true, singleResult(c.snapshot)})
	}
	return steps
}

// singleResult adapts a check that has one result to a step.
func singleResult(run func(context.Context) check.Result) func(context.Context) []check.Result {
	return func(ctx context.Context) []check.Result { return []check.Result{run(ctx)} }
}

// account comes first because, seen from another account, everything would seem to be missing.
func (c Checker) account(account string) check.Result {
	if c.Plan.Account != account {
		return check.Resultf(check.Fail, "your credentials are for account %s, but the stack is in %s", account, c.Plan.Account).
			WithFix("set AWS_PROFILE to the profile that deployed the stack")
	}
	return check.Resultf(check.OK, "account %s, region %s", account, c.Plan.Region)
}

// couldNotAsk is the result of a check whose question AWS did not answer.
func couldNotAsk(err error) check.Result {
	return check.Resultf(check.Skipped, "could not ask AWS: %v", err).
		WithFix("run this again with credentials that are allowed that action")
}

// gone is the result for a part of the stack that no longer exists.
func gone(what string) check.Result {
	return check.Resultf(check.Fail, "%s does not exist", what).
		WithFix("if the outputs file is from an earlier stack, run cdk deploy; if it was deleted by hand, restore it")
}
