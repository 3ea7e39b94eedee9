package preflight

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"pcluster-accounting/internal/cloud"
	"pcluster-accounting/internal/lists"
	"pcluster-accounting/internal/ui/check"
)

func (c Checker) scripts(ctx context.Context) []check.Result {
	addresses := lists.Distinct(slices.Concat(c.Plan.StackFiles, c.Plan.Scripts))
	var findings []check.Result
	for _, address := range addresses {
		err := c.findScript(ctx, address)
		shown, _, _ := strings.Cut(address, "?") // a query may hold a signature
		if parsed, parseErr := url.Parse(shown); parseErr == nil && parsed.User != nil {
			shown = parsed.Redacted()
		}
		switch {
		case errors.Is(err, cloud.ErrNotFound) && slices.Contains(c.Plan.StackFiles, address):
			findings = append(findings, check.Resultf(check.Fail, "%s does not exist", shown).
				WithFix("if it was deleted, restore its last version, which the bucket keeps; otherwise run cdk deploy"))
		case errors.Is(err, cloud.ErrNotFound):
			findings = append(findings, check.Resultf(check.Fail, "%s does not exist", shown).
				WithFix("upload it, or correct its address in the base file"))
		case err != nil:
			findings = append(findings, check.Resultf(check.Skipped, "could not look for %s: %v", shown, err).
				WithFix("make sure that it exists and that the nodes may read it"))
		}
	}
	return check.OrElse(findings, check.Resultf(check.OK, "every script and node file exists (%d)", len(addresses)))
}

func (c Checker) findScript(ctx context.Context, address string) error {
	if path, inS3 := strings.CutPrefix(address, "s3://"); inS3 {
		bucket, key, _ := strings.Cut(path, "/")
		if key == "" {
			return cloud.ErrNotFound
		}
		return c.AWS.FindObject(ctx, bucket, key)
	}
	err := c.findOnWeb(ctx, address)
	if withAddress, ok := errors.AsType[*url.Error](err); ok { // its text has the address, which may hold a signature
		return withAddress.Err
	}
	return err
}

// findOnWeb uses GET, as the nodes will: a signed address refuses any other method.
func (c Checker) findOnWeb(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := c.Web.Do(request)
	if err != nil {
		return err
	}
	_ = response.Body.Close() // only the status matters
	switch response.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusNotFound, http.StatusGone:
		return cloud.ErrNotFound
	}
	return fmt.Errorf("the server answered %s", response.Status)
}
