// Package lifecycle takes a cluster from its settings to running, and back: plan, up, status and down.
//
// It keeps no state. Each command asks AWS how things stand and works out what is left to do, so one that
// was interrupted is finished by running it again. Every change is made by the real cdk and pcluster.
package lifecycle

import (
	"context"
	"fmt"
	"io"
	"time"

	"pcluster-accounting/internal/cloud"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/cli"
	"pcluster-accounting/internal/stack/headstatus"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/internal/stack/preflight"
	"pcluster-accounting/internal/stack/release"
	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/internal/ui/problem"
	"pcluster-accounting/settings"
)

// AWS is what the commands ask of the client of package cloud/admin.
type AWS interface {
	Region() string
	Account(ctx context.Context) (string, error)
	Stack(ctx context.Context, name string) (cloud.Stack, error)
	LastOperation(ctx context.Context, stack string) ([]cloud.StackEvent, error)
	FindParameter(ctx context.Context, name string) error
	Zones(ctx context.Context) ([]string, error)
	ZonesOffering(ctx context.Context, instanceTypes []string) (map[string][]string, error)
	Database(ctx context.Context, identifier string) (cloud.Database, error)
	StartCommand(ctx context.Context, instance, line string) (string, error)
	Command(ctx context.Context, instance, id string) (cloud.Command, error)
}

// Operator runs the commands for one project, in one account and region.
type Operator struct {
	Project *project.Project
	// Out gets the plan and the result. Talk gets the command lines and the progress.
	Out, Talk io.Writer
	// Ask puts a question to the user. It is nil where there is no terminal.
	Ask func(question string) (answer string, err error)

	aws       AWS
	shell     cli.Shell
	open      headstatus.Opener
	preflight func(context.Context, preflight.Plan) (check.Report, error)
	pause     time.Duration // the longest between two looks at something that is in progress
	patience  time.Duration // how long AWS may take to begin what it has accepted
}

func (o *Operator) say(format string, args ...any) { _, _ = fmt.Fprintf(o.Talk, format+"\n", args...) }

// refuse returns an error for which the settings or the cluster are to blame, so the command exits with 1.
func refuse(format string, args ...any) error { return problem.At(problem.Position{}, format, args...) }

// signIn returns the account and the project's stack. It comes before any change, so that credentials which
// have expired, or are for the wrong account, leave nothing half done.
func (o *Operator) signIn(ctx context.Context) (account string, stack cloud.Stack, err error) {
	name, region := o.Project.Settings.Stack, o.aws.Region()
	account, err = o.aws.Account(ctx)
	if err != nil {
		return "", stack, fmt.Errorf("cannot sign in to AWS: %w\n"+
			"Nothing was changed. Renew your credentials, as with `aws sso login`, or set AWS_PROFILE, and run this again", err)
	}
	stack, err = o.aws.Stack(ctx, name)
	if err != nil || stack.Exists() {
		return account, stack, err
	}
	last := o.Project.LastOutputs()
	for _, cluster := range o.Project.Settings.Clusters {
		lastAccount := cloud.AccountOf(last[outputs.HeadNodePolicy(cluster.Name)])
		if lastAccount != "" && (lastAccount != account || last[outputs.Region] != region) {
			return "", stack, refuse("the stack %s was deployed to account %s in %s, but you are in account %s in %s. "+
				"Set AWS_PROFILE and AWS_REGION, or remove %s if you want a second stack here",
				name, lastAccount, last[outputs.Region], account, region, project.OutputsFile)
		}
	}
	return account, stack, nil
}

// versionTag is on the stack of every cluster.
const versionTag = "parallelcluster:version"

// clusterStack describes the stack that pcluster made for a cluster, which has the cluster's name.
func (o *Operator) clusterStack(ctx context.Context, name string) (cloud.Stack, error) {
	stack, err := o.aws.Stack(ctx, name)
	if stack.Exists() && stack.Tags[versionTag] == "" {
		return stack, refuse("the CloudFormation stack %s is not a cluster, and a cluster's stack needs that name; rename the cluster", name)
	}
	return stack, err
}

// archiveBucket is empty before the first deployment, unless the stack is to take over an earlier one's.
func (o *Operator) archiveBucket(stack cloud.Stack) string {
	if restore := o.Project.Settings.Restore; restore != nil {
		return restore.ArchiveBucket
	}
	return stack.Outputs[outputs.ArchiveBucket]
}

// traces reads what a cluster's head node has left in the stack's archive bucket.
func (o *Operator) traces(ctx context.Context, stack cloud.Stack, cluster settings.Cluster, instanceID string) (headstatus.Traces, error) {
	bucket := o.archiveBucket(stack)
	if bucket == "" {
		return headstatus.Traces{}, nil
	}
	return headstatus.Read(ctx, o.open, "s3://"+bucket+"/"+release.ArchivePrefix(cluster.ArchiveName()), cluster.Name, instanceID)
}
