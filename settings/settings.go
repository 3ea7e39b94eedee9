// Package settings is pcacct.yaml: its types, defaults and validation.
//
// The file holds only what a ParallelCluster file has no keys for. Read one with [Load], or start
// from [Default] and call [Settings.Validate] after changing it.
package settings

import (
	"errors"
	"fmt"
	"strings"

	"pcluster-accounting/internal/files/yamldoc"
	"pcluster-accounting/internal/ui/problem"
)

// Settings is one CloudFormation stack and the clusters that it serves.
type Settings struct {
	// Stack is the name of the CloudFormation stack. Changing it makes a new stack with an empty database.
	Stack string `json:"stack"`
	// Region is the AWS region. If unset, it comes from network.zones, or else from your AWS profile.
	Region string `json:"region,omitempty"`
	// KMSKey is the ARN of your own KMS key for the database, its password, both buckets and budget warnings. It cannot
	// change after the first deployment.
	KMSKey string `json:"kms_key,omitempty"`
	// PermissionsBoundary is the ARN of a permissions boundary for the IAM roles of the stack and the clusters.
	PermissionsBoundary string `json:"permissions_boundary,omitempty"`
	// Tags is a map of tags for the stack and its resources. A cluster's tags go in its base file.
	Tags map[string]string `json:"tags,omitempty"`
	// Network is the VPC that holds the clusters and the database.
	Network Network `json:"network"`
	// Database is the server that slurmdbd writes to.
	Database Database `json:"database"`
	// Restore rebuilds the stack from what an earlier stack left. It can be added only before the first deployment.
	Restore *Restore `json:"restore,omitempty"`
	// ExternalSlurmdbd is your own slurmdbd, for every cluster to use. The stack then makes no database.
	ExternalSlurmdbd *ExternalSlurmdbd `json:"external_slurmdbd,omitempty"`
	// Clusters lists every cluster that may use this stack. If unset, there is one cluster, named hpc.
	Clusters []Cluster `json:"clusters"`
	// Alarms says who is notified of failed checks and other faults.
	Alarms Alarms `json:"alarms,omitzero"`
	// Billing sets prices, and who pays.
	Billing Billing `json:"billing,omitzero"`
	// ExportBill has AWS deliver its hourly bill to a new bucket, for --aws-bill. It needs the region to be named.
	ExportBill bool `json:"export_bill,omitempty"`
	// InstanceTypes maps the name of each EC2 instance type that pcacct does not know yet to its description.
	InstanceTypes map[string]InstanceType `json:"instance_types,omitempty"`

	source     *yamldoc.Node // the parsed file, which gives each problem its line
	unreadable problem.List  // the keys and values of that file that could not be decoded
}

// Default returns the settings that an empty pcacct.yaml stands for.
func Default() *Settings {
	return &Settings{
		Stack:    "pcacct",
		Network:  defaultNetwork(),
		Database: defaultDatabase(),
		Clusters: []Cluster{DefaultCluster("hpc")},
	}
}

// EffectiveRegion returns the region that the settings name or that their zones are in, or "" if
// the AWS profile decides.
func (s *Settings) EffectiveRegion() string {
	if zones := s.Network.Zones; s.Region == "" && len(zones) > 0 && zonePattern.MatchString(zones[0]) {
		return zones[0][:len(zones[0])-1]
	}
	return s.Region
}

// Cluster returns the cluster of that name. An empty name stands for the only cluster.
func (s *Settings) Cluster(name string) (Cluster, error) {
	if s == nil {
		return Cluster{}, errNoSettings
	}
	if len(s.Clusters) == 0 {
		return Cluster{}, errors.New("the settings declare no cluster; list at least one under clusters")
	}
	var names []string
	for _, c := range s.Clusters {
		if c.Name == name || (name == "" && len(s.Clusters) == 1) {
			return c, nil
		}
		names = append(names, c.Name)
	}
	if name == "" {
		return Cluster{}, fmt.Errorf("the settings declare %d clusters; name one of %s", len(names), strings.Join(names, ", "))
	}
	return Cluster{}, fmt.Errorf("the settings declare no cluster %q; %s", name, problem.Choices(name, names))
}
