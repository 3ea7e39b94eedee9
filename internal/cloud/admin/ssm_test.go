package admin

import (
	"fmt"
	"net/http"
	"testing"

	"pcluster-accounting/internal/cloud"
)

func TestACommandThatHasNotArrivedIsToldFromOneThatFailed(t *testing.T) {
	for answer, want := range map[string]cloud.Command{
		`{"__type": "InvocationDoesNotExist"}`:                                         {Status: "Pending", IsUndelivered: true},
		`{"Status": "InProgress", "StatusDetails": "Delayed"}`:                         {Status: "InProgress", IsUndelivered: true},
		`{"Status": "TimedOut", "StatusDetails": "Delivery Timed Out"}`:                {Status: "TimedOut", IsUndelivered: true},
		`{"Status": "Failed", "StatusDetails": "Undeliverable"}`:                       {Status: "Failed", IsUndelivered: true},
		`{"Status": "TimedOut", "StatusDetails": "ExecutionTimedOut"}`:                 {Status: "TimedOut"},
		`{"Status": "Failed", "StatusDetails": "Failed", "StandardErrorContent": "x"}`: {Status: "Failed", Output: "x"},
	} {
		client := clientOf(t, func(w http.ResponseWriter, _ *http.Request) {
			if want.Status == "Pending" {
				w.WriteHeader(http.StatusBadRequest)
			}
			fmt.Fprint(w, answer)
		})
		if got, err := client.Command(t.Context(), "i-1", "id"); got != want || err != nil {
			t.Errorf("%s: got %+v (%v)", answer, got, err)
		}
	}
}
