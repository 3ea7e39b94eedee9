package clusterconfig

import (
	"slices"

	"pcluster-accounting/internal/outputs"
	"pcluster-accounting/internal/release"
	"pcluster-accounting/internal/yamldoc"
)

func (r *renderer) hookHeadNode() {
	head := r.mapping(r.config.Node, "HeadNode")
	actions := r.mapping(head, "CustomActions")
	// The name guard goes before the user's scripts. The set-up goes after, to see what they did.
	r.hook(actions, "OnNodeStart", r.entryScript(release.Start), first)
	r.hook(actions, "OnNodeConfigured", r.entryScript(release.Configured), last)
	r.hook(actions, "OnNodeUpdated", r.entryScript(release.Updated), last)
	r.attachPolicies(head, r.output(outputs.HeadNodePolicy(r.cluster.Name)), r.sessionManagerPolicy())
}

// hookQueues gives compute nodes a hook only where they need one, since a failed download fails the node.
func (r *renderer) hookQueues() {
	if !r.cluster.Logs.ComputeNodes && !r.config.Get("Monitoring", "Logs", "Rotation", "Enabled").IsFalse() {
		return
	}
	for _, queue := range r.config.Queues() {
		r.hook(r.mapping(queue.Node, "CustomActions"), "OnNodeConfigured", r.script(release.ComputeScriptKey(r.cluster.Name)), last)
		r.attachPolicies(queue.Node, r.output(outputs.ComputeNodePolicy(r.cluster.Name)))
	}
}

func (r *renderer) script(key string) *yamldoc.Node {
	return yamldoc.Map().Set("Script", yamldoc.String("s3://"+r.output(outputs.NodeFilesBucket)+"/"+key))
}

func (r *renderer) entryScript(event release.Event) *yamldoc.Node {
	args := release.HookArgs(event, r.output(outputs.NodeFilesBucket), r.cluster.Name, r.output(outputs.Release))
	return r.script(release.EntryKey).Set("Args", yamldoc.Strings(args...))
}

// order is where our script goes among the user's.
type order bool

const first, last order = true, false

// hook makes an event run our script, beside any that the base already runs there.
func (r *renderer) hook(actions *yamldoc.Node, event string, ours *yamldoc.Node, where order) {
	action := r.mapping(actions, event)
	isOurs := func(n *yamldoc.Node) bool { return n.Get("Script").Text() == ours.Get("Script").Text() }
	if len(action.Children) == 0 || isOurs(action) {
		refresh(action, ours)
		return
	}
	if action.Get("Sequence") == nil {
		own := yamldoc.Map()
		own.Children = action.Children
		action.Become(yamldoc.Map().Set("Sequence", yamldoc.List(own)))
	}
	sequence := r.list(action, "Sequence")
	switch i := slices.IndexFunc(sequence.Children, isOurs); {
	case i >= 0:
		refresh(sequence.Children[i], ours)
	case where == first:
		sequence.Children = slices.Insert(sequence.Children, 0, ours)
	default:
		sequence.Children = append(sequence.Children, ours)
	}
}

// refresh brings a script of an earlier rendering up to date, and leaves it alone if it is.
func refresh(script, ours *yamldoc.Node) {
	for _, child := range ours.Children {
		if !slices.Equal(fill(script, child.Key, child).Texts(), child.Texts()) {
			script.Set(child.Key, child)
		}
	}
}
