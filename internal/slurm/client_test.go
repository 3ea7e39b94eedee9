package slurm

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestACommandSeesNoPersonalFormats(t *testing.T) {
	t.Setenv("SQUEUE_USERS", "me")
	t.Setenv("TZ", "Asia/Tokyo")
	if got, err := (Client{}).run(t.Context(), "sh", "-c", `echo "$SQUEUE_USERS/$TZ"`); err != nil || got != "/UTC\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFailuresAreToldApart(t *testing.T) {
	if _, err := (Client{Timeout: 10 * time.Millisecond}).run(t.Context(), "sleep", "600"); !errors.Is(err, ErrTimeout) {
		t.Errorf("hung: %v", err)
	}
	if _, err := (Client{}).run(t.Context(), "no-such-command"); !errors.Is(err, ErrNotInstalled) {
		t.Errorf("missing: %v", err)
	}
	if _, err := (Client{}).run(t.Context(), "sh", "-c", "echo refused >&2; exit 1"); err == nil || !strings.Contains(err.Error(), "refused") {
		t.Errorf("failed: %v", err)
	}
}
