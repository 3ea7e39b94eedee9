package stack_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
)

const contactsKey = "arn:aws:kms:eu-west-1:123456789012:key/11111111-2222-3333-4444-555555555555"

// withContacts is in the middle of an upgrade, in which the lab a.b gets another contact.
func withContacts(t *testing.T) *settings.Settings {
	t.Helper()
	const budget = "budget: {cpu_hours: 1, per: year}"
	s, err := settings.Parse("pcacct.yaml", []byte(`
region: eu-west-1
kms_key: `+contactsKey+`
network: {no_internet: true}
clusters:
  - name: hpc
    pcluster_version: 3.14.2
    accounts: {tree: [{name: a.b, contacts: [old@example.org], `+budget+`}]}
  - name: hpc-2
    predecessors: [{name: hpc, pcluster_version: 3.14.2}]
    accounts:
      tree:
        - {name: A.b, contacts: [new@example.org, both@example.org], `+budget+`}
        - {name: a-b, contacts: [both@example.org], `+budget+`}
  - name: teaching
`))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestEachLabHasATopicOfItsOwn(t *testing.T) {
	tpl := synthesize(t, withContacts(t))
	var got []string
	for _, id := range tpl.ofType("AWS::SNS::Topic") {
		if topic := tpl.get(t, id); strings.HasPrefix(id, "Contacts") {
			var emails []string
			for _, other := range tpl.ofType("AWS::SNS::Subscription") {
				if subscription := tpl.get(t, other); strings.Contains(subscription.property("TopicArn"), unhashed(id)) {
					emails = append(emails, subscription.property("Endpoint"))
				}
			}
			slices.Sort(emails)
			got = append(got, topic.properties("TopicName", "KmsMasterKeyId")+" | "+strings.Join(emails, " "))
		}
	}
	slices.Sort(got)
	expect.Equal(t, "the topics", got, []string{
		"<AWS::StackName>_hpc_a-b-2e7336dc8eba | " + contactsKey + " | both@example.org new@example.org",
		"<AWS::StackName>_hpc_a-b-d44362d67d92 | " + contactsKey + " | both@example.org",
	})

	const ofStack = "arn:<AWS::Partition>:sns:<AWS::Region>:<AWS::AccountId>:<AWS::StackName>"
	const throughSNS = " {StringEquals={kms:ViaService=sns.<AWS::Region>.amazonaws.com}}"
	publishing := []string{
		"kms:Decrypt " + contactsKey + throughSNS, "kms:GenerateDataKey* " + contactsKey + throughSNS,
		"sns:ListSubscriptionsByTopic " + ofStack + "_hpc_*", "sns:Publish " + ofStack + "_hpc_*",
	}
	for policy, want := range map[string][]string{
		"HpcHeadNode": publishing, "Hpc2HeadNode": publishing, "TeachingHeadNode": {}, "HpcComputeNode": {},
	} {
		grants := tpl.get(t, "NodeFiles"+policy+"Policy").grants()
		expect.Equal(t, policy, slices.DeleteFunc(grants, func(grant string) bool { return !strings.Contains(grant, "sns") }), want)
	}
	if markers := tpl.get(t, "NodeFilesReleaseCustomResource").property("SourceMarkers"); !strings.Contains(markers, "<AWS::StackName>") {
		t.Errorf("head nodes are not told of the topics: %s", markers)
	}
	expect.Equal(t, "the endpoint", tpl.get(t, "NetworkEndpointsns").property("ServiceName"), "com.amazonaws.eu-west-1.sns")
}

// CDK refuses a stack that has more resources than CloudFormation allows.
func TestTwoHundredLabsFitInTheStack(t *testing.T) {
	s := withContacts(t)
	lab := s.Clusters[1].Accounts.Tree[1]
	s.Clusters[0].Accounts, s.Clusters[1].Accounts.Tree = nil, nil
	for i := range 200 {
		lab.Name = fmt.Sprint("lab", i)
		s.Clusters[1].Accounts.Tree = append(s.Clusters[1].Accounts.Tree, lab)
	}
	tpl := synthesize(t, s)
	expect.Equal(t, "the subscriptions", len(tpl.ofType("AWS::SNS::Subscription")), 200)
}
