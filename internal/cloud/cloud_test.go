package cloud

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pcluster-accounting/test/harness/fakeaws"
)

// These tests cover the answers that moto never gives. The journey covers the others.

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	fakeaws.Serve(t, handler)
	client, err := New(t.Context(), "us-east-1")
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestFindObjectFollowsTheBucketToItsRegion(t *testing.T) {
	client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/"):
			w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
			w.WriteHeader(http.StatusMovedPermanently)
		case r.URL.Path != "/bucket/here.sh":
			w.WriteHeader(http.StatusNotFound)
		}
	})
	if err := client.FindObject(t.Context(), "bucket", "here.sh"); err != nil {
		t.Errorf("an object that exists: %v", err)
	}
	if err := client.FindObject(t.Context(), "bucket", "gone.sh"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a missing object: %v", err)
	}
}

func TestARefusalNamesTheActionAndIsNotAbsence(t *testing.T) {
	client := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"__type": "AccessDeniedException", "message": "not authorized"}`)
	})
	_, err := client.SecretString(t.Context(), "arn")
	if want := "secretsmanager:GetSecretValue: AccessDeniedException: not authorized"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
