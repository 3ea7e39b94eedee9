package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"pcluster-accounting/test/harness/tool"
)

// Whatever the head node's pcacct imports is compiled once for each architecture, in every first build.
func TestTheHeadNodeBinaryHasNoHeavyPackages(t *testing.T) {
	const services = "github.com/aws/aws-sdk-go-v2/service/"
	// This package takes two minutes to compile. Those below it, which internal/files/parquet uses, take five seconds.
	const parquetRoot = "github.com/parquet-go/parquet-go"
	allowedServices := map[string]bool{
		"cloudwatch": true, "s3": true, "secretsmanager": true, "sns": true,
		"internal": true, "signin": true, "sso": true, "ssooidc": true, "sts": true, // the SDK finds credentials with these
	}
	listed := tool.MustRun(t, ".", os.Environ(), "go", "list", "-tags", "headnode", "-deps", ".").Stdout
	if !strings.Contains(listed, services+"s3\n") {
		t.Fatalf("go list does not name the S3 client:\n%s", listed)
	}
	for name := range strings.FieldsSeq(listed) {
		path, isService := strings.CutPrefix(name, services)
		service, _, _ := strings.Cut(path, "/")
		if (isService && !allowedServices[service]) || name == parquetRoot {
			t.Errorf("the head node's pcacct imports %s; see \"A call to AWS\" in docs/contributing/extending.md", name)
		}
	}
}

func TestEveryCommandIsOnAHeadNodeOrSaysWhereToRunIt(t *testing.T) {
	program := filepath.Join(t.TempDir(), "pcacct")
	tool.MustRun(t, ".", os.Environ(), "go", "build", "-tags", "headnode", "-buildvcs=false", "-ldflags=-s -w", "-o", program, ".")
	env := []string{"AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL=" + tool.Nowhere}
	runElsewhere := map[string][]string{
		"pcacct plan":            {"--detailed-exit-code"},
		"pcacct up":              {"--yes"},
		"pcacct status":          nil,
		"pcacct down":            {"hpc"},
		"pcacct preflight":       {"hpc", "--format", "json"},
		"pcacct rotate-password": {"--settings", "other.yaml"},
	}
	for _, cmd := range allCommands(newRootCommand()) {
		t.Run(cmd.CommandPath(), func(t *testing.T) {
			words := strings.Fields(cmd.CommandPath())[1:]
			if args, found := runElsewhere[cmd.CommandPath()]; found {
				result := tool.Run(t, t.TempDir(), env, program, append(words, args...)...)
				if result.ExitCode != exitCannotRun || !strings.Contains(result.Stderr, "run it on the machine from which you deploy") {
					t.Errorf("exited %d, saying: %s", result.ExitCode, result.Stderr)
				}
				return
			}
			help := tool.MustRun(t, t.TempDir(), env, program, append(words, "--help")...).Stdout
			if !strings.Contains(help, cmd.UseLine()) || strings.HasPrefix(help, "Not on a head node") {
				t.Errorf("the command is missing; its help is:\n%s", help)
			}
			cmd.Flags().VisitAll(func(flag *pflag.Flag) {
				if !flag.Hidden && !strings.Contains(help, "--"+flag.Name) {
					t.Errorf("--%s is missing", flag.Name)
				}
			})
		})
	}
}
