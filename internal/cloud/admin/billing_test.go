package admin

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
	"testing"

	"pcluster-accounting/internal/cloud"
)

func TestBillingIsAskedInItsOwnRegion(t *testing.T) {
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.Header.Get("Authorization"), "/us-east-1/") {
			t.Errorf("%s was signed for another region", r.Header.Get("X-Amz-Target"))
		}
		_, _ = io.WriteString(w, `{
			"Exports": [{"ExportName": "ours", "ExportStatus": {"StatusCode": "UNHEALTHY", "StatusReason": "INSUFFICIENT_PERMISSION"}}],
			"CostAllocationTags": [{"TagKey": "a", "Status": "Active"}, {"TagKey": "b", "Status": "Inactive"}]}`)
	})
	if got, err := client.Export(t.Context(), "us-east-1", "ours"); got != (cloud.Export{Trouble: "UNHEALTHY INSUFFICIENT_PERMISSION"}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := client.Export(t.Context(), "us-east-1", "other"); !errors.Is(err, cloud.ErrNotFound) {
		t.Errorf("got %v for an export that does not exist", err)
	}
	got, err := client.CostAllocationTags(t.Context(), "us-east-1", []string{"a", "b", "c"})
	if !maps.Equal(got, map[string]bool{"a": true, "b": false}) {
		t.Errorf("got %v, %v", got, err)
	}
}
