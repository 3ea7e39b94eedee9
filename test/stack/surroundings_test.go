package stack_test

import (
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
)

const (
	exampleSecret = "arn:aws:secretsmanager:us-east-1:111122223333:secret:slurm/password-AbC123"
	exampleKey    = "arn:aws:kms:us-east-1:111122223333:key/11111111-2222-3333-4444-555555555555"
)

func (tpl *template) lacks(t *testing.T, typePrefixes ...string) {
	t.Helper()
	for id, r := range tpl.Resources {
		if slices.ContainsFunc(typePrefixes, func(prefix string) bool { return strings.HasPrefix(r.Type, prefix) }) {
			t.Errorf("%s (%s) should not exist", id, r.Type)
		}
	}
}

// grantsOf keeps those of a policy's grants that are for the given services.
func (tpl *template) grantsOf(t *testing.T, policy string, services ...string) []string {
	t.Helper()
	return slices.DeleteFunc(tpl.get(t, policy).grants(), func(grant string) bool {
		service, _, _ := strings.Cut(grant, ":")
		return !slices.Contains(services, service)
	})
}

func (tpl *template) interfaceEndpoints(t *testing.T) (services []string) {
	t.Helper()
	for _, id := range tpl.ofType("AWS::EC2::VPCEndpoint") {
		if endpoint := tpl.get(t, id); endpoint.property("VpcEndpointType") == "Interface" {
			expect.Equal(t, id, endpoint.property("PrivateDnsEnabled")+endpoint.property("SubnetIds")+endpoint.property("SecurityGroupIds"),
				"true[<NetworkHeadNodeSubnet1>][<NetworkEndpointGroup.GroupId>]")
			services = append(services, endpoint.property("ServiceName"))
		}
	}
	return services
}

func TestExistingVpcGainsOnlySecurityGroups(t *testing.T) {
	tpl := synthesize(t, example(t, "existing-vpc"))
	tpl.lacks(t, "AWS::EC2::VPC", "AWS::EC2::Subnet", "AWS::EC2::Route", "AWS::EC2::NatGateway", "AWS::EC2::EIP")
	expect.Equal(t, "outputs", []string{tpl.output(outputs.VpcID), tpl.output(outputs.HeadNodeSubnetID), tpl.output(outputs.ComputeSubnetIDs)},
		[]string{"vpc-0a1b2c3d4e5f60000", "subnet-0a1b2c3d4e5f60001", "subnet-0a1b2c3d4e5f60002"})
	expect.Equal(t, "database subnets",
		tpl.get(t, "DatabaseSubnets").property("SubnetIds"), "[subnet-0a1b2c3d4e5f60003 subnet-0a1b2c3d4e5f60004]")
	expect.Equal(t, "the client group's VPC", tpl.get(t, "DatabaseClientGroup").property("VpcId"), "vpc-0a1b2c3d4e5f60000")
	expect.Equal(t, "the writer's zone, which the subnets may lack", tpl.get(t, "DatabaseWriter").property("AvailabilityZone"), "")
}

func TestNoInternetHasEndpointsAndNoWayOut(t *testing.T) {
	s := example(t, "no-internet")
	s.Network.ExtraEndpoints = append(s.Network.ExtraEndpoints, "ec2", "s3") // already there
	tpl := synthesize(t, s)
	tpl.lacks(t, "AWS::EC2::InternetGateway", "AWS::EC2::NatGateway", "AWS::EC2::EIP")
	expect.Equal(t, "routes", len(tpl.ofType("AWS::EC2::Route")), 0)
	expect.Equal(t, "services", strings.ReplaceAll(strings.Join(tpl.interfaceEndpoints(t), " "), "com.amazonaws.us-east-1.", ""),
		"autoscaling cloudformation ec2 elasticloadbalancing logs monitoring secretsmanager ssm ssmmessages")
	expect.Equal(t, "who may use them", tpl.get(t, "NetworkEndpointGroup").property("SecurityGroupIngress"),
		"[{CidrIp=10.0.0.0/16 FromPort=443 IpProtocol=tcp ToPort=443}]")
	expect.Equal(t, "S3's routes", tpl.get(t, "NetworkS3Endpoint").property("RouteTableIds"), "[<NetworkPrivateRoutes>]")
	expect.Equal(t, "endpoints by default", len(synthesize(t, settings.Default()).interfaceEndpoints(t)), 0)
}

func TestChinaGetsItsOwnEndpointNames(t *testing.T) {
	services := synthesize(t, example(t, "china")).interfaceEndpoints(t)
	for _, want := range []string{"cn.com.amazonaws.cn-northwest-1.ec2", "com.amazonaws.cn-northwest-1.secretsmanager"} {
		if !slices.Contains(services, want) {
			t.Errorf("%s is not among %v", want, services)
		}
	}
}

func TestNoPartitionIsAssumed(t *testing.T) {
	for _, name := range []string{"china", "govcloud"} {
		if strings.Contains(string(synthesize(t, example(t, name)).text), "arn:aws:") {
			t.Errorf("the template for %s has an ARN of the commercial partition", name)
		}
	}
}

func TestExistingServerAdmitsTheClientGroup(t *testing.T) {
	tpl := synthesize(t, example(t, "existing-database"))
	tpl.lacks(t, "AWS::RDS::", "AWS::SecretsManager::")
	rule := tpl.get(t, tpl.ofType("AWS::EC2::SecurityGroupIngress")[0])
	expect.Equal(t, "rule", rule.property("GroupId")+" "+rule.property("SourceSecurityGroupId")+" "+rule.property("FromPort"),
		"sg-0a1b2c3d4e5f60005 <DatabaseClientGroup.GroupId> 3306")
	expect.Equal(t, "secret", tpl.grantsOf(t, "NodeFilesHpcHeadNodePolicy", "kms", "secretsmanager"), []string{
		"kms:Decrypt " + exampleKey + " {StringEquals={kms:ViaService=secretsmanager.<AWS::Region>.amazonaws.com}}",
		"secretsmanager:GetSecretValue " + exampleSecret,
	})
}

func TestExistingClientGroupIsUsedAsItIs(t *testing.T) {
	s := example(t, "existing-database")
	s.Database.Existing.ServerSecurityGroup, s.Database.Existing.ClientSecurityGroup = "", "sg-0123abcd"
	tpl := synthesize(t, s)
	tpl.lacks(t, "AWS::EC2::")
	expect.Equal(t, "group", tpl.output(outputs.DatabaseClientSecurityGroup), "sg-0123abcd")
}

func TestServerOnPremises(t *testing.T) {
	tpl := synthesize(t, example(t, "on-premises-database"))
	for name, want := range map[string]string{
		outputs.DatabaseHost: "mariadb.example.org", outputs.DatabasePort: "3307", outputs.DatabaseAdminUser: "slurm",
		outputs.DatabaseSecretArn: exampleSecret, outputs.DatabaseIdentifier: "",
	} {
		expect.Equal(t, name, tpl.output(name), want)
	}
	expect.Equal(t, "the way out", tpl.get(t, "DatabaseClientGroup").property("SecurityGroupEgress"),
		"[{CidrIp=0.0.0.0/0 Description=slurmdbd to MySQL FromPort=3307 IpProtocol=tcp ToPort=3307}]")
}

func TestExternalSlurmdbdNeedsNoDatabase(t *testing.T) {
	s := example(t, "external-slurmdbd")
	tpl := synthesize(t, s)
	tpl.lacks(t, "AWS::RDS::", "AWS::SecretsManager::", "AWS::EC2::")
	expect.Equal(t, "host", tpl.output(outputs.DatabaseHost), "")
	expect.Equal(t, "secret", tpl.grantsOf(t, "NodeFilesTeachingHeadNodePolicy", "kms", "secretsmanager"),
		[]string{"secretsmanager:GetSecretValue " + s.ExternalSlurmdbd.MungeKeySecret})
}

func TestCustomerKeyEncryptsTheDataAndNodesMayUseIt(t *testing.T) {
	s := example(t, "govcloud")
	tpl := synthesize(t, s)
	expect.Equal(t, "database", tpl.get(t, "DatabaseCluster").property("KmsKeyId"), s.KMSKey)
	expect.Equal(t, "secret", tpl.get(t, "DatabasePassword").property("KmsKeyId"), s.KMSKey)
	for _, id := range tpl.ofType("AWS::S3::Bucket") {
		expect.Equal(t, id, tpl.get(t, id).property("BucketEncryption"),
			"{ServerSideEncryptionConfiguration=[{BucketKeyEnabled=true "+
				"ServerSideEncryptionByDefault={KMSMasterKeyID="+s.KMSKey+" SSEAlgorithm=aws:kms}}]}")
	}
	through := func(service string) string {
		return " " + s.KMSKey + " {StringEquals={kms:ViaService=" + service + ".<AWS::Region>.amazonaws.com}}"
	}
	expect.Equal(t, "head node", tpl.grantsOf(t, "NodeFilesHpcHeadNodePolicy", "kms"),
		[]string{"kms:Decrypt" + through("s3"), "kms:Decrypt" + through("secretsmanager"), "kms:GenerateDataKey" + through("s3")})
	expect.Equal(t, "compute nodes", tpl.grantsOf(t, "NodeFilesHpcComputeNodePolicy", "kms"), []string{"kms:Decrypt" + through("s3")})
	if uploader := tpl.grantsOf(t, tpl.ofType("AWS::IAM::Policy")[0], "kms"); !slices.Contains(uploader, "kms:GenerateDataKey* "+s.KMSKey) {
		t.Errorf("the uploader cannot encrypt: %v", uploader)
	}
}

func TestEveryRoleHasTheBoundary(t *testing.T) {
	s := example(t, "govcloud")
	tpl := synthesize(t, s)
	roles := tpl.ofType("AWS::IAM::Role")
	if len(roles) == 0 {
		t.Fatal("there is no role")
	}
	for _, id := range roles {
		expect.Equal(t, id, tpl.get(t, id).property("PermissionsBoundary"), s.PermissionsBoundary)
	}
}

func TestTagsReachTheStackAndWhatIsBilled(t *testing.T) {
	app := newApp(t)
	tpl := templateOf(t, app, newStack(t, app, example(t, "govcloud")).Stack)
	stack := object(object(manifestOf(t, app)["artifacts"])["pcacct"])
	expect.Equal(t, "the stack's", flat(object(stack["properties"])["tags"]), "{CostCenter=0420 Project=Wind tunnel}")
	for _, name := range []string{"DatabaseCluster", "DatabaseWriter", "DatabasePassword", "NetworkNatGateway", "NodeFilesArchive"} {
		if tags := tpl.get(t, name).property("Tags"); !strings.Contains(tags, "{Key=CostCenter Value=0420}") {
			t.Errorf("%s has the tags %s", name, tags)
		}
	}
}
