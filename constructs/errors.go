package constructs

import (
	"errors"
	"fmt"
	"runtime"

	cdk "github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"pcluster-accounting/settings"
)

// build validates the settings, then fills a new construct. CDK reports what it refuses, such as
// an id used twice, with a panic; build returns that as an error.
func build[T any](scope cdk.Construct, id string, s *settings.Settings, fill func(cdk.Construct) (*T, error)) (_ *T, err error) {
	if err := validate(s); err != nil {
		return nil, err
	}
	defer catch(id, &err)
	return fill(cdk.NewConstruct(scope, jsii.String(id)))
}

func validate(s *settings.Settings) error {
	if s == nil {
		return errors.New("no settings were given: start from settings.Default()")
	}
	return s.Validate()
}

// catch, when deferred, turns a panic from CDK into an error. A bug of ours still panics.
func catch(id string, err *error) {
	switch cause := recover().(type) {
	case nil:
	case runtime.Error:
		panic(cause)
	default:
		*err = fmt.Errorf("CDK cannot build %s: %v", id, cause)
	}
}
