package constructs

import (
	"github.com/aws/aws-cdk-go/awscdk/v2"
	cdk "github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"pcluster-accounting/settings"
)

// StackProps configures [NewStack].
type StackProps struct {
	Settings *settings.Settings
	// NodeBinaries is the folder that holds pcacct-linux-amd64 and pcacct-linux-arm64.
	NodeBinaries string
}

// Stack is a stack that holds an [Accounting] and nothing else.
type Stack struct {
	Stack awscdk.Stack
	*Accounting
}

// NewStack creates the stack that the settings name, with termination protection.
func NewStack(scope cdk.Construct, props StackProps) (_ *Stack, err error) {
	s := props.Settings
	if err := validate(s); err != nil {
		return nil, err
	}
	defer catch(s.Stack, &err)
	tags := map[string]*string{}
	for key, value := range s.Tags {
		tags[key] = &value
	}
	stack := awscdk.NewStack(scope, &s.Stack, &awscdk.StackProps{
		StackName:             &s.Stack,
		Env:                   &awscdk.Environment{Region: optional(s.EffectiveRegion())},
		Tags:                  &tags,
		Description:           jsii.String("Slurm accounting for AWS ParallelCluster (pcacct)"),
		TerminationProtection: jsii.Bool(true),
	})
	// CDK leaves the id Default out of logical ids.
	accounting, err := NewAccounting(stack, "Default", AccountingProps{Settings: s, NodeBinaries: props.NodeBinaries})
	if err != nil {
		return nil, err
	}
	return &Stack{Stack: stack, Accounting: accounting}, nil
}
