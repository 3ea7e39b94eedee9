package closed

import (
	"encoding/json"
	"os"
	"testing"

	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/test/harness/expect"
)

func TestAReleasedManifestIsWrittenBackByteForByte(t *testing.T) {
	file, err := os.ReadFile("../../../test/released/testdata/b522cd7/site/closed/months/2026-03/manifest.json")
	if err != nil {
		t.Fatal(err)
	}
	manifest, err := decodeManifest(file)
	if err != nil {
		t.Fatal(err)
	}
	manifest.SHA256 = ""
	again, err := manifest.encode()
	if err != nil {
		t.Fatal(err)
	}
	expect.Equal(t, "the manifest", string(again), string(file))
}

// version1Evidence has every field of the evidence that format version 1 can hold.
const version1Evidence = `{
	"sources": ["db"], "precision": "floor", "caveats": ["late"], "file_timezone": "UTC",
	"rejected_rows": 1, "rejections": ["line 3"],
	"runaways": {"jobs": 2, "cpu_seconds": 3, "gpu_seconds": 4},
	"gpu_tracking": {"tracked": true, "since": "2026-01-02T00:00:00Z", "inferred": true},
	"purge": {"horizon": "2026-01-03T00:00:00Z", "reached": true},
	"sreport": {
		"start": "2026-01-04T00:00:00Z", "end": "2026-01-05T00:00:00Z", "differing_accounts": 11,
		"reported": {"cpu_seconds": 5, "gpu_seconds": 6}, "runaways": {"cpu_seconds": 7}, "suspended": {"cpu_seconds": 8},
		"unseen": {"cpu_seconds": 9}, "ours": {"cpu_seconds": 10}
	},
	"no_sreport": "why"
}`

func TestAllOfTheEvidenceIsStored(t *testing.T) {
	want := trust.Evidence{
		Sources: []string{"db"}, Precision: usage.Floor, Caveats: []string{"late"}, Zone: "UTC",
		RejectedRows: 1, Rejections: []string{"line 3"},
		Runaways:    &usage.Amount{Jobs: 2, CPUSeconds: 3, GPUSeconds: 4},
		GPUTracking: &trust.GPUTracking{Tracked: true, Since: day(1, 2), Inferred: true},
		Purge:       &trust.Purge{Horizon: day(1, 3), Reached: true},
		Sreport: &trust.Comparison{
			Start: day(1, 4), End: day(1, 5), Differing: 11,
			Sreport: trust.Seconds{CPU: 5, GPU: 6}, Runaways: trust.Seconds{CPU: 7}, Suspended: trust.Seconds{CPU: 8},
			Unseen: trust.Seconds{CPU: 9}, Ours: trust.Seconds{CPU: 10},
		},
		NoSreport: "why",
	}
	var stored storedVerdict
	if err := json.Unmarshal([]byte(version1Evidence), &stored); err != nil {
		t.Fatal(err)
	}
	expect.Equal(t, "what is read", stored.evidence(), want)
	expect.Equal(t, "what is written", newStoredVerdict(trust.Verdict{Evidence: want}), stored)
}
