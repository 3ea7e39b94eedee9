package constructs

import (
	"cmp"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	cdk "github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"pcluster-accounting/settings"
)

// fixChoices has CloudFormation refuse to start a deployment that would delete the database's
// instances or the clusters' routes, or take away the key to their archives.
func fixChoices(scope cdk.Construct, s *settings.Settings) {
	database, vpc := "existing", s.Network.CIDR
	if s.OwnsDatabase() {
		database = "aurora"
	}
	if s.Network.Existing != nil {
		vpc = s.Network.Existing.VPC
	}
	fixChoice(scope, "FixedDatabase", database, "kind of database (its own, or else database.existing or external_slurmdbd)")
	fixChoice(scope, "FixedVpc", vpc, "VPC (network.cidr or network.existing.vpc)")
	fixChoice(scope, "FixedKmsKey", cmp.Or(s.KMSKey, "none"), "key (kms_key)")
}

// fixChoice works although synthesis cannot see what is deployed: cdk deploy keeps a parameter's
// previous value rather than take a new default, and a rule compares the two.
func fixChoice(scope cdk.Construct, name, value, what string) {
	first := awscdk.NewCfnParameter(scope, &name, &awscdk.CfnParameterProps{Default: value, Description: jsii.String("The stack's first " + what)})
	first.OverrideLogicalId(&name)
	awscdk.NewCfnRule(scope, jsii.String(name+"Rule"), &awscdk.CfnRuleProps{Assertions: &[]*awscdk.CfnRuleAssertion{{
		Assert:            awscdk.Fn_ConditionEquals(first.ValueAsString(), value),
		AssertDescription: jsii.Sprintf("A deployed stack cannot change its %s. Undo that in pcacct.yaml, or give the stack a new name.", what),
	}}})
}
