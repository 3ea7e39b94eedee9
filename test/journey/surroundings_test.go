//go:build journey

package journey

import (
	"fmt"
	"strings"
	"testing"

	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/test/harness/tool"
)

func TestExistingVPC(t *testing.T) {
	s := newSite(t, tool.InRepo(t, "examples/existing-vpc"))
	t.Parallel()
	s.bootstrap(t)
	vpc, subnets := s.useOwnVPC(t)
	settings := s.path(project.SettingsFile)
	write(t, settings, read(t, settings)+"export_bill: true\n")
	s.deploy(t)
	file := s.render(t)
	s.mustPassPreflight(t, "hpc")
	s.mustPassDryRun(t, "hpc", file)

	if got := s.output(t, outputs.VpcID); got != vpc {
		t.Errorf("the stack is in %s, not in %s", got, vpc)
	}
	mustContain(t, file, "SubnetId: "+subnets[0], "- "+subnets[1])

	t.Run("the bill is exported", func(t *testing.T) { billExport(t, s) })

	// moto evaluates no rule, so this looks at what a rule would be given.
	t.Run("cdk deploy keeps the first VPC for the rule to refuse another", func(t *testing.T) {
		write(t, settings, read(t, edited(t, settings, vpc, "vpc-0123456789abcdef0")))
		s.cdk(t, "deploy", "--app", s.app, "--require-approval", "never", "--method", "prepare-change-set")
		var changeSet struct {
			Parameters []struct{ ParameterKey, ParameterValue string }
		}
		s.aws.MustCall(t, "cloudformation", "describe_change_set",
			parameters{"StackName": "pcacct", "ChangeSetName": "cdk-deploy-change-set"}, &changeSet)
		if got := fmt.Sprint(changeSet.Parameters); !strings.Contains(got, "{FixedVpc "+vpc+"}") {
			t.Errorf("want FixedVpc to stay %s, got %s", vpc, got)
		}
	})
}

func TestNoInternet(t *testing.T) {
	s := newSite(t, tool.InRepo(t, "examples/no-internet"))
	t.Parallel()
	s.bootstrap(t)
	s.deploy(t)
	file := s.render(t)
	s.mustPassPreflight(t, "hpc")
	s.mustPassDryRun(t, "hpc", file)
	mustContain(t, file, "DisableManagedDns: true", "UseEc2Hostnames: true")

	var found struct {
		VpcEndpoints []struct{ ServiceName string }
		NatGateways  []any
	}
	s.aws.MustCall(t, "ec2", "describe_vpc_endpoints", nil, &found)
	s.aws.MustCall(t, "ec2", "describe_nat_gateways", nil, &found)
	if len(found.NatGateways) > 0 || !strings.Contains(fmt.Sprint(found.VpcEndpoints), ".secretsmanager") {
		t.Errorf("want an endpoint for the password and no NAT gateway, got %+v", found)
	}

	t.Run("cdk synth says nothing of feature flags", func(t *testing.T) {
		if said := s.cdk(t, "synth", "--quiet", "--app", "cdk.out"); strings.Contains(said.Stdout+said.Stderr, "feature flags") {
			t.Errorf("%+v", said)
		}
	})
}

func (s *site) cdk(t *testing.T, args ...string) tool.Result {
	t.Helper()
	return tool.MustRun(t, s.dir, s.env, tool.Installed(t, "bin/cdk"), append(args, "--no-notices")...)
}

// useOwnVPC makes a VPC outside the stack, and puts its ids in place of the examples' own.
func (s *site) useOwnVPC(t *testing.T) (vpc string, subnets []string) {
	t.Helper()
	var made struct {
		Vpc    struct{ VpcID string }
		Subnet struct{ SubnetID string }
	}
	s.aws.MustCall(t, "ec2", "create_vpc", parameters{"CidrBlock": "172.20.0.0/16"}, &made)
	vpc = made.Vpc.VpcID
	s.aws.MustCall(t, "ec2", "modify_vpc_attribute", parameters{"VpcId": vpc, "EnableDnsHostnames": parameters{"Value": true}}, nil)
	ids := []string{"vpc-0a1b2c3d4e5f60000", vpc}
	for i, zone := range []string{"a", "a", "a", "b"} {
		s.aws.MustCall(t, "ec2", "create_subnet",
			parameters{"VpcId": vpc, "CidrBlock": fmt.Sprintf("172.20.%d.0/20", 16*i), "AvailabilityZone": tool.Region + zone}, &made)
		subnets = append(subnets, made.Subnet.SubnetID)
		ids = append(ids, fmt.Sprint("subnet-0a1b2c3d4e5f6000", i+1), made.Subnet.SubnetID)
	}
	settings := s.path(project.SettingsFile)
	write(t, settings, strings.NewReplacer(ids...).Replace(read(t, settings)))
	return vpc, subnets
}

func mustContain(t *testing.T, file string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(read(t, file), text) {
			t.Errorf("the file lacks %q:\n%s", text, read(t, file))
		}
	}
}
