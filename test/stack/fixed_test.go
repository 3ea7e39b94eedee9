package stack_test

import (
	"strings"
	"testing"

	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
)

// refusals returns what the rules say when this template is deployed over another, whose
// parameters cdk deploy keeps.
func (tpl *template) refusals(deployed *template) string {
	var said []string
	for _, rule := range tpl.Rules {
		sides := list(rule.Assertions[0].Assert["Fn::Equals"])
		if sides == nil {
			continue // CDK's own rule
		}
		// A parameter that is new takes its default, which satisfies its rule.
		previous, isKept := deployed.Parameters[flat(object(sides[0])["Ref"])]
		if isKept && previous.Default != sides[1] {
			said = append(said, rule.Assertions[0].AssertDescription)
		}
	}
	return strings.Join(said, "\n")
}

func TestADestructiveChangeDoesNotStart(t *testing.T) {
	for _, c := range []struct {
		names  string
		change func(*settings.Settings)
	}{
		{"database.existing", func(s *settings.Settings) { s.Database = example(t, "on-premises-database").Database }},
		{"external_slurmdbd", func(s *settings.Settings) {
			s.ExternalSlurmdbd = &settings.ExternalSlurmdbd{Host: "10.0.32.10", MungeKeySecret: exampleSecret}
		}},
		{"network.existing", func(s *settings.Settings) { s.Network = example(t, "existing-vpc").Network }},
		{"network.cidr", func(s *settings.Settings) { s.Network.CIDR = "10.1.0.0/16" }},
		{"kms_key", func(s *settings.Settings) { s.KMSKey = exampleKey }},
	} {
		s := settings.Default()
		before := synthesize(t, s)
		c.change(s)
		after := synthesize(t, s)
		for _, said := range []string{after.refusals(before), before.refusals(after)} {
			if !strings.Contains(said, c.names) || strings.Contains(said, "\n") {
				t.Errorf("want one refusal that names %s, got %q", c.names, said)
			}
		}
	}
}

func TestEveryOtherChangeStarts(t *testing.T) {
	eachScenario(t, func(t *testing.T, _ *settings.Settings, tpl *template) {
		expect.Equal(t, "with no change", tpl.refusals(tpl), "")
	})
	s := threeZones()
	s.Network.CIDR = settings.Default().Network.CIDR
	s.Tags = map[string]string{"CostCenter": "0420"}
	expect.Equal(t, "with zones, sizes, clusters and tags", synthesize(t, s).refusals(synthesize(t, settings.Default())), "")
}
