package constructs

import (
	"github.com/aws/aws-cdk-go/awscdk/v2/awskms"
	cdk "github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"pcluster-accounting/settings"
)

// customerKey returns nil when AWS's own keys are used.
func customerKey(scope cdk.Construct, s *settings.Settings) awskms.IKey {
	if s.KMSKey == "" {
		return nil
	}
	return awskms.Key_FromKeyArn(scope, jsii.String("Key"), &s.KMSKey)
}

// optional leaves a property out when its setting is empty.
func optional(value string) *string {
	if value == "" {
		return nil
	}
	return &value
}

// anyList suits the properties that take either ids or references to resources.
func anyList(ids []*string) *[]any {
	list := make([]any, len(ids))
	for i, id := range ids {
		list[i] = id
	}
	return &list
}
