package lifecycle

import (
	"context"

	"pcluster-accounting/internal/cloud"
	"pcluster-accounting/internal/stack/headstatus"
	"pcluster-accounting/internal/stack/outputs"
)

// inspect describes a cluster whose stacks are at rest, and refuses one that must not be created or updated.
func (o *Operator) inspect(ctx context.Context, t *target) (traces headstatus.Traces, err error) {
	switch {
	case t.stack.Exists() && !t.stack.IsUsable():
		err = o.explainBrokenStack(ctx, o.Project.Settings.Stack, t.stack)
	case t.clusterStack.WasNeverCreated():
		err = o.explainFailure(ctx, t)
	case t.clusterStack.IsUsable():
		err = t.describe(ctx)
	case t.clusterStack.Exists():
		err = o.explainBrokenStack(ctx, t.Name, t.clusterStack)
	}
	if err != nil {
		return traces, err
	}
	traces, err = o.traces(ctx, t.stack, t.Cluster, t.description.HeadNode.InstanceID)
	if err != nil {
		return traces, err
	}
	return traces, o.checkHistory(t, traces)
}

// checkHistory keeps a cluster from using a database that has moved on without it, or from repeating job ids.
func (o *Operator) checkHistory(t *target, traces headstatus.Traces) error {
	_, isRetired := traces.Retired()
	successor, hasSuccessor := o.Project.Settings.Successor(t.Cluster)
	exists := t.clusterStack.Exists()
	switch {
	case exists && isRetired:
		return refuse("%s is retired, so it cannot be updated; delete it with `pcacct down %[1]s`", t.Name)
	case exists && !t.stack.Exists() && !t.Adopted:
		return refuse("a cluster named %s exists already, and the stack %s does not; to add accounting to that cluster, set adopted: true, "+
			"or else give yours another name", t.Name, o.Project.Settings.Stack)
	case exists:
		return nil
	case t.Adopted:
		return refuse("%s is marked as adopted, but there is no such cluster in %s; check its name, or remove adopted", t.Name, o.aws.Region())
	case hasSuccessor:
		return refuse("%s has taken over the history of %s, which must not be created again; run `pcacct up %[1]s`", successor.Name, t.Name)
	case len(t.Predecessors) == 0 && (isRetired || traces.LastMonth != nil):
		return refuse("a cluster named %s has run before, and a new one would repeat its job ids. To continue its history, add this to its "+
			"entry, with the version that it had: predecessors: [{name: %[1]s, pcluster_version: %s}]", t.Name, t.PclusterVersion)
	}
	return nil
}

// checkNoClusterIsDropped refuses to delete the alarms and the policies of a cluster that still exists, as renaming
// its entry would.
func (o *Operator) checkNoClusterIsDropped(ctx context.Context, stack cloud.Stack) error {
	if !stack.Exists() {
		return nil
	}
	deployed, err := o.releasedSettings(ctx, stack, stack.Outputs[outputs.Release])
	if err != nil {
		o.say("warning: cannot tell which clusters the stack serves: %v", err) // the deployment may be what repairs that
		return nil
	}
	for _, cluster := range deployed.Clusters {
		if _, err := o.Project.Settings.Cluster(cluster.Name); err == nil {
			continue
		}
		dropped, err := o.clusterStack(ctx, cluster.Name)
		if err != nil {
			return err
		}
		if dropped.Exists() {
			return refuse("the cluster %s still exists, and needs its alarms and IAM policies. "+
				"Put its entry back in %s until `pcacct down %[1]s` has deleted it", cluster.Name, o.Project.File)
		}
	}
	return nil
}

// explainBrokenStack says how to get a stack out of a state that no update can start from. That is left to the
// user, because it may take a deletion.
func (o *Operator) explainBrokenStack(ctx context.Context, name string, stack cloud.Stack) error {
	events, _ := o.aws.LastOperation(ctx, name) // the state is worth telling without them
	o.sayFailedResources(name, events)
	switch {
	case stack.WasNeverCreated():
		return refuse("the stack %s is %s, and must be deleted before it is deployed again; "+
			"see \"When the first deployment fails\" in the manual's reference/stack.md", name, stack.Status)
	case stack.Status == "UPDATE_ROLLBACK_FAILED":
		return refuse("the stack %s is %s. Correct the cause, and run: "+
			"aws cloudformation continue-update-rollback --region %s --stack-name %[1]s", name, stack.Status, o.aws.Region())
	default:
		return refuse("the stack %s is %s, so it cannot be updated; see its events in the CloudFormation console", name, stack.Status)
	}
}

func (o *Operator) refuseStoppedHeadNode(t *target) error {
	return refuse("the head node of %s is stopped. Start it, and run this again: aws ec2 start-instances --region %s --instance-ids %s",
		t.Name, o.aws.Region(), t.description.HeadNode.InstanceID)
}
