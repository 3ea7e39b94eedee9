package dbpassword

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pcluster-accounting/internal/cloud"
)

// account keeps each version of its secret under its own text.
type account struct {
	versions      cloud.SecretVersions
	password      string
	resetting     bool
	whileApplying func()
}

func (a *account) Database(context.Context, string) (cloud.Database, error) {
	database := cloud.Database{Status: "available", WriterStatus: "available"}
	if a.resetting {
		database.Status, a.resetting = "resetting-master-credentials", false
	}
	return database, nil
}

func (a *account) SetPassword(_ context.Context, _, password string) error {
	a.password, a.resetting = password, true
	if a.whileApplying != nil {
		a.whileApplying()
	}
	return nil
}

func (a *account) SecretVersions(context.Context, string) (cloud.SecretVersions, error) {
	return a.versions, nil
}

func (a *account) SecretVersion(_ context.Context, _, id string) (string, error) { return id, nil }

func (a *account) StageSecret(_ context.Context, _, text string) (string, error) {
	a.versions.Pending = text
	return text, nil
}

func (a *account) PromoteSecret(_ context.Context, _ string, versions cloud.SecretVersions) error {
	a.versions.Current = versions.Pending
	return nil
}

func TestOnlyAnUnfinishedRotationsPasswordIsUsedAgain(t *testing.T) {
	for pending, reused := range map[string]bool{"Staged123": true, "Current123": false, `{"password":"x"}`: false} {
		a := &account{versions: cloud.SecretVersions{Current: "Current123", Pending: pending}}
		err := Rotation{AWS: a, Say: func(string) {}}.Run(t.Context())
		if err != nil || a.password != a.versions.Current || (a.password == pending) != reused {
			t.Errorf("with %s pending, got %+v and %v", pending, a, err)
		}
	}
}

func TestARotationThatIsOvertakenPromotesNothing(t *testing.T) {
	a := &account{versions: cloud.SecretVersions{Current: "Current123"}}
	a.whileApplying = func() { a.versions.Pending = "Another123" }
	err := Rotation{AWS: a, Say: func(string) {}}.Run(t.Context())
	if !strings.Contains(fmt.Sprint(err), "run this again") || a.versions.Current != "Current123" {
		t.Errorf("got %+v and %v", a, err)
	}
}

func TestARestartThatWasMissedIsMadeUpOnce(t *testing.T) {
	dir, logins, restarts := t.TempDir(), 0, 0
	h := HeadNode{
		ConfFile: filepath.Join(dir, "conf"), KeptFile: filepath.Join(dir, "kept"),
		LogIn:           func(string) error { logins++; return nil },
		RestartSlurmdbd: func() error { return errors.New("killed") },
		Say:             func(string) {},
	}
	if err := os.WriteFile(h.ConfFile, []byte("StorageUser=u\nStoragePass=old\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if h.Sync("new") == nil {
		t.Fatal("the failed restart went unreported")
	}
	h.RestartSlurmdbd, logins = func() error { restarts++; return nil }, 0
	if err := errors.Join(h.Sync("new"), h.Sync("new")); err != nil || restarts != 1 || logins != 1 {
		t.Errorf("got %d restarts, %d logins and %v", restarts, logins, err)
	}
}
