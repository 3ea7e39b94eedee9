package cloud

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

// A laptop's profile may name any region.
func TestAFolderIsFoundInItsOwnRegion(t *testing.T) {
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/s3/"):
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			w.WriteHeader(http.StatusMovedPermanently)
			fmt.Fprint(w, "<Error><Code>PermanentRedirect</Code></Error>")
		case r.URL.Query().Get("prefix") == "clusters/hpc/":
			fmt.Fprint(w, "<ListBucketResult><Contents><Key>clusters/hpc/a/b</Key></Contents></ListBucketResult>")
		default:
			fmt.Fprint(w, r.URL.Path)
		}
	})
	folder := client.Folder("s3://archive/clusters/hpc")
	names, err := folder.List(t.Context())
	if err != nil || len(names) != 1 {
		t.Fatal(names, err)
	}
	if got, err := folder.Read(t.Context(), names[0]); string(got) != "/archive/clusters/hpc/a/b" {
		t.Errorf("read %q (%v)", got, err)
	}
}
