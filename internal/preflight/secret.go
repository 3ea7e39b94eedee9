package preflight

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"pcluster-accounting/internal/check"
	"pcluster-accounting/internal/cloud"
)

func (c Checker) secret(ctx context.Context) check.Result {
	arn := c.Plan.SecretARN
	if arn == "" {
		return check.Resultf(check.Skipped, "only the external slurmdbd needs the database's password")
	}
	password, err := c.AWS.SecretString(ctx, arn)
	switch {
	case errors.Is(err, cloud.ErrNotFound):
		return gone("the secret " + arn)
	case errors.Is(err, cloud.ErrSecretDeleted):
		return check.Resultf(check.Fail, "the secret is scheduled for deletion").
			WithFix("aws secretsmanager restore-secret --region %s --secret-id %s", c.Plan.Region, arn)
	case err != nil:
		return couldNotAsk(err)
	}
	if flaw := passwordFlaw(password); flaw != "" {
		return check.Resultf(check.Fail, "the secret %s %s", arn, flaw).
			WithFix("store the database's password alone, as plain text; if it has such characters, change it to letters and digits in both places")
	}
	return check.Resultf(check.OK, "the secret holds a bare password that slurmdbd can read")
}

// passwordFlaw says why a secret would not survive ParallelCluster, which writes all of it,
// unquoted, into slurmdbd's configuration. It reveals no part of the secret.
func passwordFlaw(password string) string {
	unprintable := func(r rune) bool { return r <= ' ' || r > '~' }
	switch {
	case password == "":
		return "holds no text"
	case strings.HasPrefix(strings.TrimSpace(password), "{") && json.Valid([]byte(password)):
		return "holds JSON, all of which ParallelCluster would take for the password"
	case strings.ContainsAny(password, `#\"'`) || strings.ContainsFunc(password, unprintable):
		return `has a character that slurmdbd or Aurora cannot take: #, \, a quote, white space, or one outside ASCII`
	}
	return ""
}
