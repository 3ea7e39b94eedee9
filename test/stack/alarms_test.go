package stack_test

import (
	"strings"
	"testing"

	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
)

func (r resource) properties(names ...string) string {
	var values []string
	for _, name := range names {
		values = append(values, r.property(name))
	}
	return strings.Join(values, " | ")
}

func TestAClusterThatDoesNotExistPagesNobodyForEver(t *testing.T) {
	tpl := synthesize(t, threeZones())
	wiring := []string{"Namespace", "MetricName", "Dimensions", "TreatMissingData", "AlarmActions", "InsufficientDataActions"}
	const watched = "pcacct | FailedChecks | [{Name=Cluster Value=gpu-lab}] | missing | "
	expect.Equal(t, "failing", tpl.get(t, "AlarmsGpuLabFailing").properties(wiring...), watched+"[<AlarmsTopic>] | ")
	expect.Equal(t, "silent", tpl.get(t, "AlarmsGpuLabSilent").properties(wiring...), watched+" | [<AlarmsTopic>]")
	expect.Equal(t, "output", tpl.output(outputs.AlarmTopicArn), "<AlarmsTopic>")
}

func TestCloudWatchCanPublishToTheTopic(t *testing.T) {
	eachScenario(t, func(t *testing.T, s *settings.Settings, tpl *template) {
		expect.Equal(t, "key", tpl.get(t, "AlarmsTopic").property("KmsMasterKeyId"), "")
		statements := list(object(tpl.get(t, "AlarmsTopicPolicy").Properties["PolicyDocument"])["Statement"])
		expect.Equal(t, "first statement",
			flat(statements[0]), "{Action=sns:Publish Condition={StringEquals={aws:SourceAccount=<AWS::AccountId>}} "+
				"Effect=Allow Principal={Service=cloudwatch.amazonaws.com} Resource=<AlarmsTopic> Sid=AllowAlarms}")
		var emails string
		for _, id := range tpl.ofType("AWS::SNS::Subscription") {
			if subscription := tpl.get(t, id); subscription.property("TopicArn") == "<AlarmsTopic>" {
				emails += subscription.property("Endpoint")
			}
		}
		expect.Equal(t, "subscribed", emails, s.Alarms.Email)
	})
}

func TestTheCapacityAlarmIsQuietOnAnIdleDatabase(t *testing.T) {
	fixed := settings.Default()
	fixed.Database.MinCapacity = fixed.Database.MaxCapacity
	for s, want := range map[*settings.Settings]string{
		settings.Default(): "ACUUtilization | [{Name=DBClusterIdentifier Value=pcacct}]",
		fixed:              "CPUUtilization | [{Name=DBClusterIdentifier Value=pcacct} {Name=Role Value=WRITER}]",
		threeZones():       "CPUUtilization | [{Name=DBClusterIdentifier Value=research} {Name=Role Value=WRITER}]",
	} {
		expect.Equal(t, "metric", synthesize(t, s).get(t, "AlarmsDatabaseCapacity").properties("MetricName", "Dimensions"), want)
	}
}
