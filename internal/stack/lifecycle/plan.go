package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"pcluster-accounting/internal/cloud"
	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/headstatus"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/internal/stack/release"
	"pcluster-accounting/settings"
)

// Outcome is what it takes to make a cluster match its settings.
type Outcome string

// The outcomes.
const (
	Unchanged  Outcome = "unchanged"
	Create     Outcome = "create"
	LiveUpdate Outcome = "live-update"
	StopFleet  Outcome = "stop-fleet"
	NewCluster Outcome = "new-cluster"
)

// Plan is what [Operator.Up] would do.
type Plan struct {
	Cluster string  `json:"cluster"`
	Account string  `json:"account"`
	Region  string  `json:"region"`
	Outcome Outcome `json:"outcome"`

	// Bootstrap means that the CDK has not been set up in this account and region.
	Bootstrap bool      `json:"bootstrap"`
	Stack     StackPlan `json:"stack"`
	// SettingsChanges says in words how the settings differ from those that the head node has.
	SettingsChanges []string `json:"settings_changes"`
	ClusterPlan
	Warnings []string `json:"warnings"`
}

// StackPlan is what cdk deploy would do.
type StackPlan struct {
	Name    string `json:"name"`
	Changes bool   `json:"changes"`
	Diff    string `json:"diff"` // as cdk diff prints it
}

// Plan works out what [Operator.Up] would do for the named cluster, or the only one. It changes nothing in AWS.
func (o *Operator) Plan(ctx context.Context, name string) (*Plan, error) {
	t, err := o.prepare(ctx, name)
	if err != nil {
		return nil, err
	}
	if t.stack.IsBusy() || t.clusterStack.IsBusy() {
		return nil, fmt.Errorf("CloudFormation is still at work on the stack %s or the cluster %s; wait, or follow it with `pcacct up %[2]s`",
			o.Project.Settings.Stack, t.Name)
	}
	return o.plan(ctx, t)
}

func (o *Operator) plan(ctx context.Context, t *target) (*Plan, error) {
	plan := &Plan{Cluster: t.Name, Account: t.account, Region: o.aws.Region(), Warnings: append([]string{}, t.warnings...)}
	traces, err := o.inspect(ctx, t)
	if err != nil {
		return nil, err
	}
	if !t.stack.Exists() {
		advice, err := o.checkZones(ctx)
		if err != nil {
			return nil, err
		}
		plan.Warnings = append(plan.Warnings, advice...)
	}
	expected, err := o.planStack(ctx, t, plan)
	if err != nil {
		return nil, err
	}
	if plan.Stack.Changes {
		if err := o.checkNoClusterIsDropped(ctx, t.stack); err != nil {
			return nil, err
		}
	}
	plan.ClusterPlan, err = o.planCluster(ctx, t, expected)
	if err != nil {
		return nil, err
	}
	plan.IsProvisional = plan.IsProvisional || plan.Stack.Changes
	plan.Warnings = append(plan.Warnings, plan.findings...)
	plan.Outcome = plan.outcome
	if plan.Outcome == Unchanged && plan.Stack.Changes {
		plan.Outcome = LiveUpdate
	}
	// Before 3.12, pcluster overlooks a new release if the user has a hook of their own beside ours.
	applied := traces.Notes[headnode.Applied].Release
	if plan.outcome == Unchanged && applied != "" && applied != expected[outputs.Release] {
		plan.Warnings = append(plan.Warnings, "warning: the head node runs another release, but pcluster sees no change. Force an update:\n  "+
			o.renderLine(t)+"\n  "+t.pcluster.Line("update-cluster", t.Name, "--cluster-configuration", o.clusterFile(t), "--force-update", "true"))
	}

	plan.SettingsChanges = []string{}
	if earlier, err := o.settingsInUse(ctx, t, traces); err != nil {
		plan.Warnings = append(plan.Warnings, fmt.Sprintf("warning: the changes in the settings cannot be listed: %v", err))
	} else {
		plan.SettingsChanges = differences(earlier, o.Project.Settings)
	}
	return plan, nil
}

// planStack fills in the stack's part of the plan, and returns the outputs that the stack will have.
// It returns none if only the deployment can tell some of them.
func (o *Operator) planStack(ctx context.Context, t *target, plan *Plan) (expected map[string]string, err error) {
	plan.Stack.Name = o.Project.Settings.Stack
	plan.Stack.Diff, plan.Stack.Changes, err = t.cdk.Diff(ctx)
	if err != nil {
		return nil, err
	}
	synthesized, err := t.cdk.Synthesized()
	if err != nil {
		return nil, err
	}
	// Someone who may only assume the CDK's roles cannot ask, and cdk deploy then finds out for itself.
	plan.Bootstrap = plan.Stack.Changes && errors.Is(o.aws.FindParameter(ctx, synthesized.BootstrapParameter), cloud.ErrNotFound)
	if plan.Bootstrap && t.toolkit.IsUsable() { // bootstrapping would update a stack that other apps rely on
		return nil, refuse("the stack %s exists, but not the parameter %s, so it has a qualifier of its own. "+
			`Add this to %s: "context": {"@aws-cdk/core:bootstrapQualifier": "QUALIFIER"}`,
			toolkitStack, synthesized.BootstrapParameter, project.CDKFile)
	}

	expected = synthesized.Outputs
	for name, value := range expected {
		deployed, isDeployed := t.stack.Outputs[name]
		if value == "" && !isDeployed {
			return nil, nil
		}
		if value == "" {
			expected[name] = deployed
		}
	}
	return expected, nil
}

// settingsInUse returns the settings of the release that the head node runs or, failing that, of the stack's.
// Before the first deployment, they are today's without the accounts and the rates.
func (o *Operator) settingsInUse(ctx context.Context, t *target, traces headstatus.Traces) (*settings.Settings, error) {
	if !t.stack.Exists() {
		bare := *o.Project.Settings
		bare.Billing.Rates, bare.Clusters = nil, slices.Clone(bare.Clusters)
		for i := range bare.Clusters {
			bare.Clusters[i].Accounts = nil
		}
		return &bare, nil
	}
	hash := t.stack.Outputs[outputs.Release]
	if t.clusterStack.Exists() {
		hash = cmp.Or(traces.Notes[headnode.Applied].Release, hash)
	}
	return o.releasedSettings(ctx, t.stack, hash)
}

func (o *Operator) releasedSettings(ctx context.Context, stack cloud.Stack, hash string) (*settings.Settings, error) {
	return release.ReadSettings(ctx, o.open("s3://"+stack.Outputs[outputs.NodeFilesBucket]), hash)
}
