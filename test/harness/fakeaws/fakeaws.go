// Package fakeaws lets a test answer AWS's requests itself, for the answers that moto never gives.
package fakeaws

import (
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
)

// Serve sends to the handler every request of the AWS clients that the test makes from now on.
// It also hides the developer's own profile and credentials.
func Serve(t *testing.T, handler http.HandlerFunc) {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_EC2_METADATA_DISABLED": "true", "AWS_PROFILE": "",
		"AWS_ENDPOINT_URL_STS": server.URL, // the SDK assumes a role without looking at AWS_ENDPOINT_URL
		"AWS_ACCESS_KEY_ID":    "testing", "AWS_SECRET_ACCESS_KEY": "testing",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
}
