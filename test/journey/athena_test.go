//go:build journey

package journey

import (
	"context"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/records/closed"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/stack/release"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
)

// savedDatabase lets months be closed from a file, with one account renamed to what CSV readers trip on.
type savedDatabase struct{ source.Files }

func (d savedDatabase) Read(ctx context.Context, request source.Request, emit func(*usage.Run)) (trust.Evidence, error) {
	evidence, err := d.Files.Read(ctx, request, func(run *usage.Run) {
		renamed := *run
		if run.Account == "lab7" {
			renamed.Account = "a,\"b\"\\\nc"
		}
		renamed.Details, renamed.Lacks = &usage.Details{Name: "x\"\nhpc,1,1,mallory"}, 0
		emit(&renamed)
	})
	evidence.Runaways = &usage.Amount{}
	return evidence, err
}

func TestTheDocumentedQueryGivesTheReportsTotals(t *testing.T) {
	t.Parallel()
	s, jobs, bucket := newSite(t, ""), writeJobs(t, 20_000), t.TempDir()
	start := time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)
	// The second archive is a successor's, which closed the same months again and then the rest.
	for archive, days := range map[string]int{"research": 100, "teaching": 365} {
		closer := closed.Closer{
			Cluster: "hpc", Source: savedDatabase{source.Files{Paths: []string{jobs.path}}},
			Store: store.Folder(filepath.Join(bucket, release.ArchivePrefix(archive))),
		}
		expect.NoError(t, closer.Close(t.Context(), usage.Period{Start: start, End: start.AddDate(0, 0, days)}))
	}

	// A month of format version 1 has fewer columns.
	released := os.DirFS(tool.InRepo(t, "internal/records/closed/testdata/version1"))
	oldBucket := t.TempDir()
	expect.NoError(t, os.CopyFS(filepath.Join(oldBucket, release.ArchivePrefix("research")), released))
	const withoutNames = "SELECT sum(jobs) AS jobs FROM pcacct.runs WHERE job_name IS NULL OR job_name = ''"
	if got := askAthena(t, s, oldBucket, withoutNames).Stdout; !strings.Contains(got, `"jobs": 5}`) {
		t.Errorf("the months of version 1 give %s", got)
	}

	query := regexp.MustCompile("(?s)```sql\n(.*?)```").FindStringSubmatch(read(t, tool.InRepo(t, "docs/guides/closed-months.md")))[1]
	athena := askAthena(t, s, bucket, query)
	report := s.pcacct(t, "report", "--closed", bucket, "--by=month,account", "--format=json")
	if diff := cmp.Diff(byMonthAndAccount(t, jobs.check(t, report)), byMonthAndAccount(t, jobs.check(t, athena))); diff != "" {
		t.Error(diff)
	}
	if !strings.Contains(athena.Stdout, "a,%22b%22%5C%0Ac") {
		t.Error("the awkward account is missing")
	}
}

func askAthena(t *testing.T, s *site, bucket, query string) tool.Result {
	return tool.MustRun(t, s.dir, s.env, tool.Installed(t, "duckdb/bin/python"), tool.InRepo(t, "test/harness/athena/query.py"),
		tool.InRepo(t, "test/stack/testdata/all-options.template.json"), bucket, query)
}

func byMonthAndAccount(t *testing.T, result tool.Result) map[[2]string]usage.Amount {
	var table struct {
		Rows []struct {
			Month, Account string
			usage.Amount
		}
	}
	expect.NoError(t, json.Unmarshal([]byte(result.Stdout), &table))
	amounts := map[[2]string]usage.Amount{}
	for _, row := range table.Rows {
		account, err := url.PathUnescape(row.Account)
		expect.NoError(t, err)
		amounts[[2]string{row.Month, account}] = row.Amount
	}
	return amounts
}
