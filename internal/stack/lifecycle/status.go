package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"time"

	"pcluster-accounting/internal/cloud"
	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/stack/cli"
	"pcluster-accounting/internal/stack/headstatus"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/settings"
)

// Status is how a project stands in AWS. In JSON, what is unknown or does not exist is null.
type Status struct {
	Account  string          `json:"account"`
	Region   string          `json:"region"`
	Stack    StackStatus     `json:"stack"`
	Database *DatabaseStatus `json:"database"` // nil unless the stack has made one
	Clusters []ClusterStatus `json:"clusters"`
	// Warnings says what could not be looked up.
	Warnings []string `json:"warnings"`
}

// StackStatus is the project's stack.
type StackStatus struct {
	Name    string  `json:"name"`
	State   *string `json:"state"`
	Release *string `json:"release"`
	// MatchesSettings compares the digest, so it ignores prices and what only rendering reads.
	MatchesSettings bool `json:"matches_settings"`
}

// DatabaseStatus is the stack's Aurora cluster.
type DatabaseStatus struct {
	Name  string  `json:"name"`
	State *string `json:"state"`
}

// ClusterStatus is one cluster.
type ClusterStatus struct {
	Name    string  `json:"name"`
	State   *string `json:"state"` // its stack's
	Retired bool    `json:"retired"`
	Fleet   *string `json:"fleet"`
	Version *string `json:"version"`
	// Release is what the head node last said that it runs.
	Release          *string       `json:"release"`
	IsCurrentRelease *bool         `json:"current_release"`
	Doctor           *DoctorCounts `json:"doctor"`
	LastClosedMonth  *string       `json:"last_closed_month"`
}

// DoctorCounts is the result of the doctor's last timed run.
type DoctorCounts struct {
	Time   time.Time `json:"time"`
	Failed int       `json:"failed"`
	Warned int       `json:"warned"`
}

// Status looks at the stack, and at the named cluster or else all of them. It shows what it can even if a part fails.
func (o *Operator) Status(ctx context.Context, name string) (*Status, error) {
	s := o.Project.Settings
	clusters := s.Clusters
	if name != "" {
		cluster, err := s.Cluster(name)
		if err != nil {
			return nil, err
		}
		clusters = []settings.Cluster{cluster}
	}
	account, stack, err := o.signIn(ctx)
	if err != nil {
		return nil, err
	}
	status := &Status{Account: account, Region: o.aws.Region(), Stack: StackStatus{Name: s.Stack}, Warnings: []string{}}
	if stack.Exists() {
		status.Stack.State, status.Stack.Release = &stack.Status, known(stack.Outputs[outputs.Release])
		status.Stack.MatchesSettings = outputs.Check(stack.Outputs, s) == nil
	}
	if identifier := stack.Outputs[outputs.DatabaseIdentifier]; identifier != "" {
		database, err := o.aws.Database(ctx, identifier)
		status.Database = &DatabaseStatus{Name: identifier, State: known(database.Status)}
		status.warn("the database", err)
	}
	for _, cluster := range clusters {
		found, err := o.clusterStatus(ctx, stack, cluster)
		if found == nil {
			return nil, err
		}
		status.Clusters = append(status.Clusters, *found)
		status.warn("the cluster "+cluster.Name, err)
	}
	return status, ctx.Err()
}

func (s *Status) warn(subject string, err error) {
	if err != nil {
		s.Warnings = append(s.Warnings, fmt.Sprintf("not all is known of %s: %v", subject, err))
	}
}

// clusterStatus returns nil only if it cannot tell whether the cluster exists.
func (o *Operator) clusterStatus(ctx context.Context, stack cloud.Stack, cluster settings.Cluster) (*ClusterStatus, error) {
	own, err := o.clusterStack(ctx, cluster.Name)
	if err != nil {
		return nil, err
	}
	status := &ClusterStatus{Name: cluster.Name, State: known(own.Status), Version: known(own.Tags[versionTag])}
	var description cli.Description
	var describeErr error
	if own.Exists() {
		description, describeErr = o.describe(ctx, cluster.Name, own.Tags[versionTag])
		status.Fleet = known(description.ComputeFleetStatus)
	}
	traces, err := o.traces(ctx, stack, cluster, description.HeadNode.InstanceID)
	if traces.LastMonth != nil {
		status.LastClosedMonth = &traces.LastMonth.Month
	}
	if own.Exists() {
		status.addNotes(traces, stack.Outputs[outputs.Release])
	}
	return status, errors.Join(describeErr, err)
}

func (o *Operator) describe(ctx context.Context, cluster, version string) (cli.Description, error) {
	pcluster, err := o.shell.FindPclusterSince(ctx, version, o.aws.Region())
	if err != nil {
		return cli.Description{}, err
	}
	return pcluster.Describe(ctx, cluster)
}

func (c *ClusterStatus) addNotes(traces headstatus.Traces, currentRelease string) {
	_, c.Retired = traces.Retired()
	if applied, found := traces.Notes[headnode.Applied]; found {
		c.Release, c.IsCurrentRelease = &applied.Release, new(applied.Release == currentRelease)
	}
	if checked, found := traces.Notes[headnode.Checked]; found {
		c.Doctor = &DoctorCounts{Time: checked.Time, Failed: checked.Failed, Warned: checked.Warned}
	}
}

func known(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
