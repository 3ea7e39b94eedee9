package constructs

import (
	"cmp"
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssecretsmanager"
	cdk "github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"pcluster-accounting/settings"
)

// existingNetwork refers to a VPC by its ids alone, so its zones are unknown.
func existingNetwork(scope cdk.Construct, e *settings.ExistingVPC) *Network {
	awscdk.Annotations_Of(scope).AcknowledgeWarning(jsii.String("@aws-cdk/aws-ec2:noSubnetRouteTableId"), jsii.String("No route is added."))
	subnets := func(t tier, ids ...string) (found []awsec2.ISubnet) {
		for i, id := range ids {
			found = append(found, awsec2.Subnet_FromSubnetId(scope, jsii.String(fmt.Sprint(t.name, i+1)), &id))
		}
		return found
	}
	return &Network{
		Vpc: awsec2.Vpc_FromVpcAttributes(scope, jsii.String("VpcReference"), &awsec2.VpcAttributes{
			VpcId:             &e.VPC,
			AvailabilityZones: &[]*string{awscdk.Fn_Select(jsii.Number(0), awscdk.Fn_GetAzs(nil))}, // required, and never used
		}),
		HeadNodeSubnet:  subnets(headNodeTier, e.HeadNodeSubnet)[0],
		ComputeSubnets:  subnets(computeTier, e.ComputeSubnets...),
		DatabaseSubnets: subnets(databaseTier, e.DatabaseSubnets...),
	}
}

// existingDatabase refers to a server of the user's. It makes a client group unless they have one.
func existingDatabase(scope cdk.Construct, e *settings.ExistingDatabase, vpc awsec2.IVpc) *Database {
	d := &Database{
		Host:      &e.Host,
		Port:      cmp.Or(e.Port, databasePort),
		AdminUser: e.User,
		Secret:    existingPassword(scope, e.Secret),
	}
	if e.ClientSecurityGroup != "" {
		d.ClientSecurityGroup = awsec2.SecurityGroup_FromSecurityGroupId(scope, jsii.String("ClientGroup"), &e.ClientSecurityGroup, nil)
		return d
	}
	var server awsec2.IConnectable = awsec2.Peer_AnyIpv4() // its address is unknown
	if e.ServerSecurityGroup != "" {
		server = awsec2.SecurityGroup_FromSecurityGroupId(scope, jsii.String("ServerGroup"), &e.ServerSecurityGroup, nil)
	}
	d.addClientGroup(scope, vpc, server)
	return d
}

func existingPassword(scope cdk.Construct, arn string) awssecretsmanager.ISecret {
	return awssecretsmanager.Secret_FromSecretCompleteArn(scope, jsii.String("Password"), &arn)
}
