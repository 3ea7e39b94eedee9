package cloud

import (
	"errors"
	"fmt"
	"net/http"
	"testing"
)

func TestAHeadNodeCanTellThatItsSecretIsDeleted(t *testing.T) {
	for message, deleted := range map[string]bool{
		"You can't perform this operation on the secret because it was marked for deletion.": true,
		"The secret is managed by another service.":                                          false,
	} {
		client := clientOf(t, func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			if r.Header.Get("X-Amz-Target") != "secretsmanager.GetSecretValue" { // all that ParallelCluster grants
				fmt.Fprint(w, `{"__type": "AccessDeniedException", "Message": "not authorized"}`)
				return
			}
			fmt.Fprintf(w, `{"__type": "InvalidRequestException", "Message": %q}`, message)
		})
		if _, err := client.SecretString(t.Context(), "arn"); err == nil || errors.Is(err, ErrSecretDeleted) != deleted {
			t.Errorf("%s: got %v", message, err)
		}
	}
}
