package constructs

import (
	"errors"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	cdk "github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"pcluster-accounting/settings"
)

// AccountingProps configures [NewAccounting].
type AccountingProps struct {
	Settings *settings.Settings
	// NodeBinaries is the folder that holds pcacct-linux-amd64 and pcacct-linux-arm64.
	NodeBinaries string
	// Network is your own VPC and subnets. Unset, the settings decide.
	Network *Network
}

// Accounting is everything that pcacct deploys.
type Accounting struct {
	Network   *Network
	Database  *Database // nil with an external slurmdbd
	NodeFiles *NodeFiles
}

// NewAccounting creates the network, the database and the node files, and gives the enclosing stack
// the outputs that pcacct render reads. The outputs have fixed names, so a stack holds only one.
func NewAccounting(scope cdk.Construct, id string, props AccountingProps) (*Accounting, error) {
	if n := props.Network; n != nil && (n.Vpc == nil || n.HeadNodeSubnet == nil || len(n.ComputeSubnets) == 0) {
		return nil, errors.New("a Network of your own needs a Vpc, a HeadNodeSubnet and at least one of ComputeSubnets")
	}
	s := props.Settings
	return build(scope, id, s, func(scope cdk.Construct) (_ *Accounting, err error) {
		a := &Accounting{Network: props.Network}
		if a.Network == nil {
			if a.Network, err = NewNetwork(scope, "Network", s); err != nil {
				return nil, err
			}
		}
		if s.ExternalSlurmdbd == nil {
			if a.Database, err = NewDatabase(scope, "Database", DatabaseProps{Settings: s, Network: a.Network}); err != nil {
				return nil, err
			}
		}
		if a.NodeFiles, err = NewNodeFiles(scope, "NodeFiles", NodeFilesProps{Settings: s, NodeBinaries: props.NodeBinaries}); err != nil {
			return nil, err
		}
		a.letHeadNodesReadSecret(s)
		a.addRunsTable(scope, s)
		a.addAlarms(scope, s)
		a.createDatabaseLast(scope)
		a.addOutputs(scope, s)
		fixChoices(scope, s)
		for key, value := range s.Tags {
			awscdk.Tags_Of(scope).Add(&key, &value, nil)
		}
		awscdk.Validations_Of(scope).Acknowledge(&awscdk.Acknowledgment{
			Id:     jsii.String("CloudFormation-Validate::W3010"),
			Reason: jsii.String("Zones are named on purpose: not every zone has every instance type."),
		})
		return a, nil
	})
}

// letHeadNodesReadSecret gives what ParallelCluster leaves out: the use of a customer's key, and
// for a head node with a role of its own, the secret itself.
func (a *Accounting) letHeadNodesReadSecret(s *settings.Settings) {
	var secret *string
	var key string
	switch {
	case s.ExternalSlurmdbd != nil:
		secret, key = &s.ExternalSlurmdbd.MungeKeySecret, s.ExternalSlurmdbd.SecretKMSKey
	case s.Database.Existing != nil:
		secret, key = a.Database.Secret.SecretArn(), s.Database.Existing.SecretKMSKey
	default:
		secret, key = a.Database.Secret.SecretArn(), s.KMSKey
	}
	for _, policy := range a.NodeFiles.HeadNodePolicies {
		policy.AddStatements(allow([]string{"secretsmanager:GetSecretValue"}, secret))
		if key != "" {
			policy.AddStatements(allowKey(key, "secretsmanager", "kms:Decrypt"))
		}
	}
}

// createDatabaseLast lets a first deployment that fails anywhere else roll back, which it cannot do
// past a protected database. So the other parts name the cluster only by its Identifier.
func (a *Accounting) createDatabaseLast(scope cdk.Construct) {
	if a.Database == nil || a.Database.cluster == nil {
		return
	}
	cluster := a.Database.cluster.Node()
	database := *cluster.Scope().Node().Path()
	var others []cdk.IDependable
	for _, part := range *scope.Node().Children() {
		if *part.Node().Path() != database {
			others = append(others, part)
		}
	}
	cluster.AddDependency(others...)
}
