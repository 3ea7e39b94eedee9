package stack_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	cdk "github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"pcluster-accounting/constructs"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
)

func addAccounting(t *testing.T, stack awscdk.Stack, s *settings.Settings, network *constructs.Network) *constructs.Accounting {
	t.Helper()
	props := constructs.AccountingProps{Settings: s, NodeBinaries: standInBinaries, Network: network}
	accounting, err := constructs.NewAccounting(stack, "Accounting", props)
	if err != nil {
		t.Fatal(err)
	}
	return accounting
}

func TestCDKTakesEachPartForAConstruct(t *testing.T) {
	app := newApp(t)
	stack := awscdk.NewStack(app, jsii.String("Host"), nil)
	a := addAccounting(t, stack, settings.Default(), nil)
	parts := map[string]cdk.Construct{"": a, "/Network": a.Network, "/Database": a.Database, "/NodeFiles": a.NodeFiles}
	for path, part := range parts {
		expect.Equal(t, "the path", *part.Node().Path(), "Host/Accounting"+path)
		awscdk.Tags_Of(part).Add(jsii.String("in"+path), jsii.String("yes"), nil)
	}
	later := awscdk.NewCfnWaitConditionHandle(stack, jsii.String("Later"), nil)
	later.Node().AddDependency(a.Database)

	tpl := templateOf(t, app, stack)
	for resource, part := range map[string]string{"NetworkVpc": "Network", "DatabaseCluster": "Database", "NodeFilesArchive": "NodeFiles"} {
		tags := tpl.get(t, "Accounting"+resource).property("Tags")
		if !strings.Contains(tags, "{Key=in Value=yes}") || !strings.Contains(tags, "Key=in/"+part) ||
			strings.Count(tags, "Key=in/") != 1 {
			t.Errorf("%s has the tags %s, want those of Accounting and of %s", resource, tags, part)
		}
	}
	if writer := tpl.ofType("AWS::RDS::DBInstance")[0]; !slices.Contains(tpl.get(t, "Later").DependsOn, writer) {
		t.Errorf("what depends on the database does not wait for %s", writer)
	}
	expect.Equal(t, "a Stack's node", *newStack(t, newApp(t), settings.Default()).Node().Path(), "pcacct")
}

// rulesFor lists, sorted, the security group rules that have a description.
func (tpl *template) rulesFor(description string) []string {
	var rules []string
	for _, r := range tpl.Resources {
		if r.property("Description") == description {
			peer := r.property("SourceSecurityGroupId") + r.property("DestinationSecurityGroupId")
			kind := strings.TrimPrefix(r.Type, "AWS::EC2::SecurityGroup")
			rules = append(rules, strings.Join([]string{kind, r.property("GroupId"), peer, r.property("FromPort")}, " "))
		}
		for _, inline := range list(r.Properties["SecurityGroupEgress"]) {
			if rule := object(inline); rule["Description"] == description {
				rules = append(rules, "Egress "+flat(rule["CidrIp"])+" "+flat(rule["FromPort"]))
			}
		}
	}
	slices.Sort(rules)
	return rules
}

func TestAClientGetsToTheDatabaseAndItsSecret(t *testing.T) {
	const client, server, theirs = "<Client.GroupId>", "<DatabaseServerGroup.GroupId>", "sg-0123456789abcdef0"
	aurora := settings.Default()
	aurora.KMSKey = exampleKey
	withServer := func(group, key string) *settings.Settings {
		s := settings.Default()
		s.Network = example(t, "existing-vpc").Network
		s.Database.Existing = &settings.ExistingDatabase{
			Host: "db.example.org", Port: 3307, User: "slurm", Secret: exampleSecret, SecretKMSKey: key, ServerSecurityGroup: group,
		}
		return s
	}
	for name, c := range map[string]struct {
		settings *settings.Settings
		rules    []string
		secret   string
		usesKey  bool
	}{
		"Aurora": {
			aurora, []string{"Egress " + client + " " + server + " 3306", "Ingress " + server + " " + client + " 3306"},
			"<DatabasePassword>", true,
		},
		"a server with a group": {
			withServer(theirs, exampleKey),
			[]string{"Egress " + client + " " + theirs + " 3307", "Ingress " + theirs + " " + client + " 3307"},
			exampleSecret, true,
		},
		"a server elsewhere": {withServer("", ""), []string{"Egress 0.0.0.0/0 3307"}, exampleSecret, false},
	} {
		t.Run(name, func(t *testing.T) {
			stack, network := hostStack(t)
			database, err := constructs.NewDatabase(stack, "Database", constructs.DatabaseProps{Settings: c.settings, Network: network})
			if err != nil {
				t.Fatal(err)
			}
			group := awsec2.NewSecurityGroup(stack, jsii.String("Client"), &awsec2.SecurityGroupProps{
				Vpc: network.Vpc, AllowAllOutbound: jsii.Bool(false),
			})
			group.Connections().AllowToDefaultPort(database, jsii.String("a client"))
			if _, err := database.GrantSecretRead(awsiam.NewManagedPolicy(stack, jsii.String("Reader"), nil)); err != nil {
				t.Fatal(err)
			}

			tpl := templateOf(t, awscdk.Stage_Of(stack), stack)
			expect.Equal(t, "the rules", tpl.rulesFor("a client"), c.rules)
			want := []string{"secretsmanager:DescribeSecret " + c.secret, "secretsmanager:GetSecretValue " + c.secret}
			if c.usesKey {
				decrypt := "kms:Decrypt " + exampleKey + " {StringEquals={kms:ViaService=secretsmanager.<AWS::Region>.amazonaws.com}}"
				want = slices.Insert(want, 0, decrypt)
			}
			expect.Equal(t, "the grants", tpl.get(t, "Reader").grants(), want)
		})
	}
}

func TestTheCallersVPCCannotChange(t *testing.T) {
	// vpc is a VPC's id, or the construct id of a new one, or empty to leave the network to the settings.
	templateWith := func(vpc, cidr string) *template {
		app := newApp(t)
		stack := awscdk.NewStack(app, jsii.String("Host"), nil)
		subnets := []awsec2.ISubnet{
			awsec2.Subnet_FromSubnetId(stack, jsii.String("A"), jsii.String("subnet-0000000a")),
			awsec2.Subnet_FromSubnetId(stack, jsii.String("B"), jsii.String("subnet-0000000b")),
		}
		network := &constructs.Network{HeadNodeSubnet: subnets[0], ComputeSubnets: subnets, DatabaseSubnets: subnets}
		switch {
		case vpc == "":
			network = nil
		case strings.HasPrefix(vpc, "vpc-"):
			attributes := &awsec2.VpcAttributes{VpcId: &vpc, AvailabilityZones: jsii.Strings("us-east-1a")}
			network.Vpc = awsec2.Vpc_FromVpcAttributes(stack, jsii.String("Imported"), attributes)
		default:
			network.Vpc = awsec2.NewVpc(stack, &vpc, nil)
		}
		s := settings.Default()
		s.Network.CIDR = cidr
		addAccounting(t, stack, s, network)
		return templateOf(t, app, stack)
	}
	const cidr = "10.0.0.0/16"
	deployed := templateWith("Vpc", cidr)
	expect.Equal[any](t, "the pinned VPC", deployed.Parameters["FixedOwnVpc"].Default, `{"Ref":"`+deployed.ofType("AWS::EC2::VPC")[0]+`"}`)
	expect.Equal(t, "with another unused range", templateWith("Vpc", "10.1.0.0/16").refusals(deployed), "")

	imported := templateWith("vpc-0000000a", cidr)
	expect.Equal(t, "the pinned id", imported.Parameters["FixedOwnVpc"].Default, "vpc-0000000a")
	for _, other := range []*template{imported, templateWith("Other", cidr), templateWith("", cidr)} {
		for _, said := range []string{other.refusals(deployed), deployed.refusals(other)} {
			if !strings.Contains(said, "the Network of AccountingProps") || strings.Contains(said, "\n") {
				t.Errorf("want one refusal that names the Network, got %q", said)
			}
		}
	}
}

func TestNilOrEmptyInputIsAnError(t *testing.T) {
	stack, network := hostStack(t)
	s := settings.Default()
	holes := *network
	holes.ComputeSubnets = []awsec2.ISubnet{nil}
	holes.DatabaseSubnets = []awsec2.ISubnet{nil, nil}
	database, err := constructs.NewDatabase(stack, "Database", constructs.DatabaseProps{Settings: s, Network: network})
	if err != nil {
		t.Fatal(err)
	}
	var noDatabase *constructs.Database
	failure := func(_ any, err error) error { return err }
	for _, c := range []struct {
		err  error
		want string
	}{
		{failure(constructs.NewStack(nil, constructs.StackProps{Settings: s})), "no scope"},
		{failure(constructs.NewAccounting(stack, "A", constructs.AccountingProps{})), "no settings"},
		{failure(constructs.NewAccounting(stack, "B", constructs.AccountingProps{Settings: s, Network: &holes})), "none of them nil"},
		{failure(constructs.NewNetwork(stack, "", s)), "id is empty"},
		{failure(constructs.NewNetwork(stack, "C", &settings.Settings{})), "stack is missing"},
		{failure(constructs.NewNodeFiles(stack, "D", constructs.NodeFilesProps{})), "no settings"},
		{failure(constructs.NewDatabase(stack, "E", constructs.DatabaseProps{})), "no settings"},
		{failure(constructs.NewDatabase(stack, "F", constructs.DatabaseProps{Settings: s, Network: &holes})), "DatabaseSubnets"},
		{failure(database.GrantSecretRead(nil)), "no grantee"},
		{failure(noDatabase.GrantSecretRead(nil)), "no database"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got error %v, want one that mentions %q", c.err, c.want)
		}
	}
}
