package dbpassword

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pcluster-accounting/internal/cloud"
)

// AWS is what a rotation asks of [cloud.Client].
type AWS interface {
	Database(ctx context.Context, identifier string) (cloud.Database, error)
	SetPassword(ctx context.Context, identifier, password string) error
	SecretVersions(ctx context.Context, arn string) (cloud.SecretVersions, error)
	SecretVersion(ctx context.Context, arn, id string) (string, error)
	StageSecret(ctx context.Context, arn, text string) (string, error)
	PromoteSecret(ctx context.Context, arn string, versions cloud.SecretVersions) error
}

// Rotation gives an Aurora cluster and its secret a new password.
type Rotation struct {
	AWS      AWS
	Database string // the cluster's identifier
	Host     string // its endpoint, which tells it from another account's cluster of the same name
	Secret   string
	Say      func(step string)
}

// Run stages a password in the secret, has RDS apply it, and only then makes it the current one.
// So the secret always holds the database's password, and a run finishes one that was cut short.
func (r Rotation) Run(ctx context.Context) error {
	if err := r.await(ctx, isIdle); err != nil {
		return err
	}
	version, password, err := r.stage(ctx)
	if err != nil {
		return err
	}
	if err := r.finish(ctx, version, password); err != nil {
		return fmt.Errorf("%w\nthe rotation is unfinished, and accounting may be held up until it is: run this again", err)
	}
	return nil
}

func (r Rotation) stage(ctx context.Context) (version, password string, err error) {
	versions, err := r.AWS.SecretVersions(ctx, r.Secret)
	if err != nil {
		return "", "", err
	}
	if versions.Pending != "" && versions.Pending != versions.Current {
		if password, err = r.AWS.SecretVersion(ctx, r.Secret, versions.Pending); err != nil {
			return "", "", err
		}
		if Flaw(password) == "" { // or else it is none of ours
			r.Say("Finishing an earlier rotation.")
			return versions.Pending, password, nil
		}
	}
	r.Say("Staging a new password in the secret.")
	password = generate()
	version, err = r.AWS.StageSecret(ctx, r.Secret, password)
	return version, password, err
}

// generate returns 32 letters, in both cases, and digits.
func generate() string { return rand.Text()[:16] + strings.ToLower(rand.Text()[:16]) }

func (r Rotation) finish(ctx context.Context, version, password string) error {
	r.Say("Waiting for RDS to apply it to " + r.Database + ".")
	if err := r.AWS.SetPassword(ctx, r.Database, password); err != nil {
		return err
	}
	if err := r.awaitApplied(ctx); err != nil {
		return err
	}
	versions, err := r.AWS.SecretVersions(ctx, r.Secret)
	switch {
	case err != nil:
		return err
	case versions.Pending != version:
		return errors.New("another rotation began meanwhile")
	case versions.Current == version: // another run has finished this one
		return nil
	}
	return r.AWS.PromoteSecret(ctx, r.Secret, versions)
}

// awaitApplied allows for RDS, which may describe a cluster as idle just after it has accepted a
// change: idle counts only once the change has been seen, or has had ample time to show.
func (r Rotation) awaitApplied(ctx context.Context) error {
	const ample = time.Minute
	asked, seen := time.Now(), false
	return r.await(ctx, func(d cloud.Database) bool {
		seen = seen || isResetting(d)
		return isIdle(d) && (seen || time.Since(asked) > ample)
	})
}

func isResetting(d cloud.Database) bool {
	return d.PasswordPending || slices.Contains([]string{d.Status, d.WriterStatus}, "resetting-master-credentials")
}

func isIdle(d cloud.Database) bool {
	return d.Status == "available" && d.WriterStatus == "available" && !d.PasswordPending
}

func (r Rotation) await(ctx context.Context, done func(cloud.Database) bool) error {
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 3*time.Second) {
		database, err := r.describe(ctx)
		if err != nil || done(database) {
			return err
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("stopped waiting for the database %s, which is %s: %w", r.Database, database.Status, context.Cause(ctx))
		case <-time.After(pause):
		}
	}
}

// describe refuses a database that is not the stack's, or that waiting would not make ready.
func (r Rotation) describe(ctx context.Context) (cloud.Database, error) {
	database, err := r.AWS.Database(ctx, r.Database)
	switch {
	case errors.Is(err, cloud.ErrNotFound), err == nil && database.Host != r.Host:
		err = fmt.Errorf("this account has no database %s at %s; set AWS_PROFILE to the profile that deployed the stack", r.Database, r.Host)
	case err != nil:
	case database.Status == "stopped", database.Status == "stopping":
		err = fmt.Errorf("the database is %s; start it with `aws rds start-db-cluster --db-cluster-identifier %s`", database.Status, r.Database)
	case database.WriterStatus == "":
		err = fmt.Errorf("the database %s has no writer instance to take a password; see `pcacct preflight`", r.Database)
	}
	return database, err
}
