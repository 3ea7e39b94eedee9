package admin

import (
	"net/http"
	"testing"

	"pcluster-accounting/test/harness/fakeaws"
)

func clientOf(t *testing.T, handler http.HandlerFunc) *Client {
	t.Helper()
	fakeaws.Serve(t, handler)
	client, err := New(t.Context(), "eu-west-1")
	if err != nil {
		t.Fatal(err)
	}
	return client
}
