package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"time"

	"pcluster-accounting/internal/cloud/admin"
	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/cli"
	"pcluster-accounting/internal/stack/preflight"
	"pcluster-accounting/internal/ui/check"
)

// New returns an Operator that works with the real AWS and the real tools. It calls nothing yet.
func New(ctx context.Context, p *project.Project, out, talk io.Writer) (*Operator, error) {
	if p.File == "" {
		return nil, fmt.Errorf("this folder has no %s; go to your project, or start one with `pcacct init`", project.SettingsFile)
	}
	settingsFile, err := filepath.Abs(p.File)
	if err != nil {
		return nil, err
	}
	aws, err := admin.New(ctx, p.Settings.EffectiveRegion())
	if err != nil {
		return nil, err
	}
	if aws.Region() == "" {
		return nil, errors.New("no AWS region is chosen; set region in " + p.File + ", or in your AWS profile")
	}
	o := &Operator{Project: p, Out: out, Talk: talk, aws: aws, pause: 15 * time.Second, patience: 3 * time.Minute}
	o.shell = cli.Shell{
		Dir: filepath.Dir(p.File), Talk: talk, Run: (*exec.Cmd).Run,
		Env: []string{project.SettingsVariable + "=" + settingsFile, "AWS_REGION=" + aws.Region()},
	}
	o.open = func(address string) store.Store { return aws.Folder(address) }
	o.preflight = func(ctx context.Context, plan preflight.Plan) (check.Report, error) {
		checker := preflight.NewChecker(plan, aws, o.open)
		checker.Pcluster = "" // the right one has been found
		return checker.Run(ctx)
	}
	return o, nil
}
