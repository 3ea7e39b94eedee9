package stack_test

import (
	"testing"

	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
)

// Nothing in this file is a snapshot, and nothing in it may change: deployed stacks depend on it.
// A new logical id makes CloudFormation create an empty resource and let go of the old one.

func TestLogicalIDsNeverChange(t *testing.T) {
	tpl := synthesize(t, threeZones())
	for id, kind := range map[string]string{
		// These hold data.
		"DatabaseClusterC6094C50":  "AWS::RDS::DBCluster",
		"DatabasePassword246019AA": "AWS::SecretsManager::Secret",
		"DatabaseErrorLog7CF11521": "AWS::Logs::LogGroup",
		"NodeFilesBucket812AD86C":  "AWS::S3::Bucket",
		"NodeFilesArchiveE651A22F": "AWS::S3::Bucket",
		// The database cannot move off these.
		"DatabaseSubnets56F17B9A":        "AWS::RDS::DBSubnetGroup",
		"DatabaseWriter2C00925F":         "AWS::RDS::DBInstance",
		"DatabaseReaderBB729DC8":         "AWS::RDS::DBInstance",
		"NetworkDatabaseSubnet159E4EB95": "AWS::EC2::Subnet",
		"NetworkDatabaseSubnet2C24176D3": "AWS::EC2::Subnet",
		// Running clusters name these.
		"NetworkVpcFAC8F4A5":                    "AWS::EC2::VPC",
		"NetworkPublicSubnet13B56D098":          "AWS::EC2::Subnet",
		"NetworkHeadNodeSubnet109FA5146":        "AWS::EC2::Subnet",
		"NetworkComputeSubnet129513C87":         "AWS::EC2::Subnet",
		"NetworkComputeSubnet27E49FCB3":         "AWS::EC2::Subnet",
		"DatabaseClientGroupEEBF3D04":           "AWS::EC2::SecurityGroup",
		"NodeFilesHpcHeadNodePolicyA8798781":    "AWS::IAM::ManagedPolicy",
		"NodeFilesHpcComputeNodePolicy75D054C0": "AWS::IAM::ManagedPolicy",
		// Others may have put this address on an allow list, or subscribed to this topic.
		"NetworkNatAddress608763D4": "AWS::EC2::EIP",
		"AlarmsTopicFB8030DD":       "AWS::SNS::Topic",
		// A second one could not take the same name.
		"Catalog":   "AWS::Glue::Database",
		"RunsTable": "AWS::Glue::Table",
	} {
		expect.Equal(t, id, tpl.Resources[id].Type, kind)
	}
}

// Any change to the generator makes a new password, which the database never gets.
func TestPasswordGeneratorNeverChanges(t *testing.T) {
	eachNewSecret(t, func(t *testing.T, tpl *template) {
		expect.Equal(t, "generator",
			tpl.get(t, "DatabasePassword").property("GenerateSecretString"), "{ExcludePunctuation=true PasswordLength=32}")
	})
}

func TestPropertiesThatForceAReplacementNeverChange(t *testing.T) {
	tpl := synthesize(t, settings.Default())
	for _, pin := range []struct{ resource, property, value string }{
		{"DatabaseCluster", "DBClusterIdentifier", "pcacct"}, // fixed, so that a replacement is refused
		{"DatabaseCluster", "MasterUsername", "clusteradmin"},
		{"DatabaseCluster", "DatabaseName", ""},
		{"DatabaseCluster", "KmsKeyId", ""},
		{"DatabaseClientGroup", "GroupDescription", "Clients of the Slurm accounting database"},
		{"NodeFilesHpcHeadNodePolicy", "Description", ""},
		{"NetworkPublicSubnet1", "CidrBlock", "10.0.0.0/24"},
		{"NetworkHeadNodeSubnet1", "CidrBlock", "10.0.8.0/24"},
		{"NetworkDatabaseSubnet1", "CidrBlock", "10.0.16.0/24"},
		{"NetworkDatabaseSubnet2", "CidrBlock", "10.0.17.0/24"},
		{"NetworkComputeSubnet1", "CidrBlock", "10.0.128.0/19"},
	} {
		expect.Equal(t, pin.resource+"."+pin.property, tpl.get(t, pin.resource).property(pin.property), pin.value)
	}
}

// A deployed stack keeps these values, and would refuse a template that spells them otherwise.
func TestFixedChoicesNeverChange(t *testing.T) {
	for name, want := range map[string][]any{
		"govcloud":          {"aurora", "10.0.0.0/16", example(t, "govcloud").KMSKey},
		"existing-database": {"existing", "vpc-0a1b2c3d4e5f60000", "none"},
	} {
		p := synthesize(t, example(t, name)).Parameters
		expect.Equal(t, name, []any{p["FixedDatabase"].Default, p["FixedVpc"].Default, p["FixedKmsKey"].Default}, want)
	}
}

// Their names are generated, so that what one deployment leaves behind never blocks the next.
func TestSecretAndBucketsOutliveTheStack(t *testing.T) {
	tpl := synthesize(t, settings.Default())
	for name, onDelete := range map[string]string{
		"DatabasePassword": "RetainExceptOnCreate",
		"NodeFilesArchive": "RetainExceptOnCreate",
		"NodeFilesBucket":  "Retain", // already full when a first deployment rolls back
	} {
		r := tpl.get(t, name)
		expect.Equal(t, name+" on delete and on replace", r.DeletionPolicy+" "+r.UpdateReplacePolicy, onDelete+" Retain")
		expect.Equal(t, name+"'s name", r.property("Name")+r.property("BucketName"), "")
	}
}

func TestStackHasTerminationProtection(t *testing.T) {
	app := newApp(t)
	newStack(t, app, settings.Default())
	stack := object(object(manifestOf(t, app)["artifacts"])["pcacct"])
	expect.Equal(t, "protection", object(stack["properties"])["terminationProtection"], true)
}
