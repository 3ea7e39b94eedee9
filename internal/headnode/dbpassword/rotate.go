package dbpassword

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"pcluster-accounting/internal/cloud"
)

// AWS is what a rotation asks of the client of package cloud/admin.
type AWS interface {
	Database(ctx context.Context, identifier string) (cloud.Database, error)
	SetPassword(ctx context.Context, identifier, password string) error
	CurrentSecretVersion(ctx context.Context, arn string) (string, error)
	SecretVersion(ctx context.Context, arn, id string) (string, error)
	StageSecret(ctx context.Context, arn, id, text string) error
	PromoteSecret(ctx context.Context, arn, current, next string) error
}

// Rotation gives an Aurora cluster and its secret a new password.
type Rotation struct {
	AWS      AWS
	Database string // the cluster's identifier
	Host     string // its endpoint, which tells it from another account's cluster of the same name
	Secret   string
	Progress func(step string)
}

// Run stages a password in the secret, has RDS apply it, and only then makes it the current one.
// So the secret always holds the database's password, and a run finishes one that was interrupted.
func (r Rotation) Run(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Minute)
	defer cancel()
	if err := r.await(ctx, func(state string) bool { return state == available }); err != nil {
		return err
	}
	current, err := r.AWS.CurrentSecretVersion(ctx, r.Secret)
	if err != nil {
		return err
	}
	next := versionAfter(current)
	password, err := r.stage(ctx, next)
	if err != nil {
		return err
	}
	err = r.apply(ctx, password)
	if err == nil {
		err = r.AWS.PromoteSecret(ctx, r.Secret, current, next)
	}
	if err != nil {
		return fmt.Errorf("%w\nthe rotation is unfinished, and accounting may be held up until it is: run this again", err)
	}
	return nil
}

// versionAfter derives the next version's id from the current one, so a second run finds the password that
// the first staged. The label AWSPENDING cannot serve for this: it stays on a version after its rotation is over.
func versionAfter(current string) string {
	return fmt.Sprintf("pcacct-%.16x", sha256.Sum256([]byte(current)))
}

// stage returns the password in a version of the secret. It creates the version unless an earlier run has.
func (r Rotation) stage(ctx context.Context, version string) (string, error) {
	password, err := r.AWS.SecretVersion(ctx, r.Secret, version)
	switch {
	case err == nil:
		r.Progress("Finishing an earlier rotation.")
	case errors.Is(err, cloud.ErrNotFound):
		r.Progress("Staging a new password in the secret.")
		password = generate()
		err = r.AWS.StageSecret(ctx, r.Secret, version, password)
	}
	return password, err
}

// generate returns 32 letters, in both cases, and digits.
func generate() string { return rand.Text()[:16] + strings.ToLower(rand.Text()[:16]) }

// apply sets the password and waits until RDS has applied it. Just after accepting a change, RDS may still
// describe the cluster as available, so that state counts only after the reset was seen, or after a minute.
func (r Rotation) apply(ctx context.Context, password string) error {
	const timeToShow = time.Minute
	r.Progress("Asking RDS to apply it to " + r.Database + ".")
	if err := r.AWS.SetPassword(ctx, r.Database, password); err != nil {
		return err
	}
	asked, seen := time.Now(), false
	return r.await(ctx, func(state string) bool {
		seen = seen || state == resetting
		return state == available && (seen || time.Since(asked) > timeToShow)
	})
}

// Two of the statuses that RDS gives a cluster or an instance.
const (
	available = "available"
	resetting = "resetting-master-credentials"
)

func stateOf(d cloud.Database) string {
	switch {
	case d.PasswordPending:
		return resetting
	case d.Status != available:
		return d.Status
	default:
		return d.WriterStatus
	}
}

// await polls the database until done accepts its state.
func (r Rotation) await(ctx context.Context, done func(state string) bool) error {
	state := available
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 3*time.Second) {
		database, err := r.describe(ctx)
		if err != nil {
			return err
		}
		if done(stateOf(database)) {
			return nil
		}
		if stateOf(database) != state {
			state = stateOf(database)
			r.Progress("Waiting for the database, which is " + state + ".")
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("stopped waiting for the database %s, which is %s: %w", r.Database, state, context.Cause(ctx))
		case <-time.After(pause):
		}
	}
}

// describe refuses a database that is not the stack's, or that waiting would not make ready.
func (r Rotation) describe(ctx context.Context) (cloud.Database, error) {
	database, err := r.AWS.Database(ctx, r.Database)
	switch {
	case errors.Is(err, cloud.ErrNotFound), err == nil && database.Host != r.Host:
		return database, fmt.Errorf("this account has no database %s at %s; set AWS_PROFILE to the profile that deployed the stack",
			r.Database, r.Host)
	case err != nil:
		return database, err
	case database.Status == "stopped", database.Status == "stopping":
		return database, fmt.Errorf("the database is %s; start it with `aws rds start-db-cluster --db-cluster-identifier %s`",
			database.Status, r.Database)
	case database.WriterStatus == "":
		return database, fmt.Errorf("the database %s has no writer instance to take a password; see `pcacct preflight`", r.Database)
	}
	return database, nil
}
