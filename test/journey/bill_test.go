//go:build journey

package journey

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/fakebill"
	"pcluster-accounting/test/harness/moto"
	"pcluster-accounting/test/harness/tool"
)

// billExport wants preflight to find the stack's export, and costs to read what is put at the stack's address for the bill.
func billExport(t *testing.T, s *site) {
	report, result := s.preflight(t, s.settings(t).Clusters[0].Name)
	if !slices.ContainsFunc(report.Checks, func(r check.Result) bool { return r.ID == "bill-export" && r.Status == check.OK }) {
		t.Errorf("want preflight to find the export, got %+v", result)
	}
	address := s.output(t, outputs.BillAddress)
	bucket, folder, _ := strings.Cut(strings.TrimPrefix(address, "s3://"), "/")
	start := time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)
	instance := fakebill.Instance{ID: "i-1", Type: "c6i.large", From: start, To: start.Add(time.Hour)}
	s.aws.MustCall(t, "s3", "put_object",
		parameters{"Bucket": bucket, "Key": folder + "/september.csv", "Body": string(fakebill.CSV(instance.OnDemand(2.5)))}, nil)
	if got := s.pcacct(t, "costs", "--format=csv", "--aws-bill", address); !strings.Contains(got.Stdout, "totals,,billed,2.50,") {
		t.Errorf("%s gives %+v", address, got)
	}
}

func TestABillIsReadFromS3AsAWSDeliversIt(t *testing.T) {
	t.Parallel()
	aws := moto.Start(t)
	aws.MustCall(t, "s3", "create_bucket", map[string]any{
		"Bucket": "bills", "CreateBucketConfiguration": map[string]any{"LocationConstraint": "eu-west-1"},
	}, nil)
	put := func(key string, body []byte) {
		aws.MustCall(t, "s3", "put_object", map[string]any{"Bucket": "bills", "Key": "bill/pcacct/" + key, "Body": string(body)}, nil)
	}
	start := time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC)
	const chunk = "data/BILLING_PERIOD=2026-09/pcacct-%05d.csv"
	// The second chunk is left from an earlier delivery.
	for i, life := range []time.Duration{3 * time.Hour, 2 * time.Hour} {
		instance := fakebill.Instance{ID: "i-1", Type: "c6i.large", From: start, To: start.Add(life)}
		put(fmt.Sprintf(chunk, i+1), fakebill.CSV(instance.OnDemand(2.5)))
	}
	manifest, err := json.Marshal(map[string]any{
		"dataFiles": []string{fmt.Sprintf("s3://bills/bill/pcacct/"+chunk, 1)}, "additionalInfo": map[string]any{"rowCount": 3},
	})
	expect.NoError(t, err)
	put("metadata/BILLING_PERIOD=2026-09/pcacct-Manifest.json", manifest)

	costs := func(address string) tool.Result {
		return tool.Run(t, t.TempDir(), aws.Env, pcacct(t), "costs", "--format=csv", "--aws-bill", address)
	}
	for _, address := range []string{"s3://bills/bill", "s3://bills", fmt.Sprintf("s3://bills/bill/pcacct/"+chunk, 1)} {
		if got := costs(address); !strings.Contains(got.Stdout, "totals,,billed,7.50,exact") {
			t.Errorf("%s gives %+v", address, got)
		}
	}
	for address, want := range map[string]string{"s3://bills/bil": "found no bill here", "s3://bills/bill/none.csv": "none.csv"} {
		if got := costs(address); got.ExitCode == 0 || !strings.Contains(got.Stderr, want) {
			t.Errorf("%s gives %+v", address, got)
		}
	}
}
