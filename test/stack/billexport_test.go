package stack_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
)

func exportingBill(region string) *settings.Settings {
	s := settings.Default()
	s.Region, s.ExportBill = region, true
	return s
}

// exportTemplate returns the template that the stack set deploys.
func (tpl *template) exportTemplate(t *testing.T) *template {
	t.Helper()
	inner := &template{text: []byte(tpl.get(t, "BillStackSet").property("TemplateBody"))}
	if err := json.Unmarshal(inner.text, inner); err != nil {
		t.Fatal(err)
	}
	return inner
}

func TestTheStackSetsRolesHaveThePermissionsBoundary(t *testing.T) {
	s := exportingBill("eu-west-1")
	s.PermissionsBoundary = "arn:aws:iam::111122223333:policy/boundary"
	tpl := synthesize(t, s)
	for _, role := range []string{"BillAdministrationRole", "BillExecutionRole"} {
		expect.Equal(t, role, tpl.get(t, role).property("PermissionsBoundary"), s.PermissionsBoundary)
	}
}

func TestTheBillsExportIsCreatedInItsRegionAfterItsPolicy(t *testing.T) {
	for region, kind := range map[string]string{"us-east-1": "AWS::BCMDataExports::Export", "eu-west-1": "AWS::CloudFormation::StackSet"} {
		tpl := synthesize(t, exportingBill(region))
		var waitsFor []string
		for id := range tpl.needs(tpl.ofType(kind)[0]) {
			waitsFor = append(waitsFor, unhashed(id))
		}
		want, holder, name := []string{"BillBucketPolicy"}, tpl, "BillExport"
		if region != "us-east-1" {
			want = append(want, "AdministrationRoleDefaultPolicy", "ExecutionRoleDefaultPolicy")
			holder, name = tpl.exportTemplate(t), "Export"
			expect.Equal(t, "targets", tpl.get(t, "BillStackSet").property("StackInstancesGroup"),
				"[{DeploymentTargets={Accounts=[<AWS::AccountId>]} Regions=[us-east-1]}]")
		}
		for _, policy := range want {
			if !strings.Contains(strings.Join(waitsFor, " "), policy) {
				t.Errorf("in %s, the export waits only for %v, and not for %s", region, waitsFor, policy)
			}
		}
		described := holder.get(t, name).property("Export") + tpl.get(t, "BillBucketPolicy").property("PolicyDocument")
		for _, part := range []string{
			"TIME_GRANULARITY=HOURLY", "INCLUDE_RESOURCES=TRUE", "S3Region=" + region,
			"aws:SourceArn=arn:<AWS::Partition>:bcm-data-exports:us-east-1:<AWS::AccountId>:export/*",
		} {
			if !strings.Contains(described, part) {
				t.Errorf("in %s, %s is not in %s", region, part, described)
			}
		}
		expect.Equal(t, "output", tpl.output(outputs.BillAddress), "s3://<BillBucket>/bill")
	}
}
