//go:build lab

package invoice_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

const settingsFile = `billing:
  timezone: Europe/Berlin
  rates:
    - {instance_type: g5.12xlarge, hourly: 6}
    - {instance_type: g6.12xlarge, hourly: 600}
`

var archive = "s3://" + lab.ArchiveBucket + "/" + prefix

// site is a lab with a past: two months that ended long enough ago to be due, and to be purged.
type site struct {
	*lab.Lab
	bucket        *bucket
	first, second usage.Period
}

func name(month usage.Period) string { return month.Start.Format("2006-01") }

func TestMonthsOutliveTheDatabase(t *testing.T) {
	t.Parallel()
	lab.EachVersion(t, func(t *testing.T, slurm lab.Version) {
		s := start(t, slurm)
		s.SetBase(strings.Replace(lab.Base, "g5.12xlarge", "g6.12xlarge", 1))
		s.MustUpdate(settingsFile)

		live := s.figures("")
		s.wantCharges(t)
		s.interruptThenCatchUp(t)
		s.closeAgain(t)
		s.writeWeeklyReport(t)
		s.purge(t)

		s.StopDaemon(lab.Slurmdbd)
		expect.Equal(t, "the figures from the bucket", s.figures("--closed="+archive), live)
		expect.Equal(t, "the figures from a copy and the bucket together", s.figures("--closed=/tmp/again --closed="+archive), live)
		s.damage(t)
	})
}

func start(t *testing.T, slurm lab.Version) site {
	zone, _ := time.LoadLocation("Europe/Berlin")
	thisMonth := usage.Month(time.Now(), zone).Start
	s := site{
		Lab: lab.Start(t, lab.Options{Slurm: slurm, Settings: settingsFile}), bucket: &bucket{objects: map[string]string{}},
		first: usage.Month(thisMonth.AddDate(0, -4, 0), zone), second: usage.Month(thisMonth.AddDate(0, -3, 0), zone),
	}
	s.ServeS3(s.bucket)
	expect.Equal(t, "layouts recorded at creation", s.Run(`ls "$1" | wc -l`, string(headnode.This().Recorder().Layouts)), "1")
	s.Run(`rm "$1"/*; touch -d "$2" "$3"; pcacct record-nodes`,
		string(headnode.This().Recorder().Layouts), s.first.Start.Format(time.RFC3339), headnode.ClusterFile)

	at := func(hours int) time.Time { return s.second.Start.Add(time.Duration(hours) * time.Hour) }
	s.Seed(
		lab.Job{User: "alice", Account: "physics", Start: at(-100), End: at(-90), CPUs: 12, GPUs: 3, Step: true},
		lab.Job{User: "bob", Account: "biology", Start: at(-94), End: at(-90), CPUs: 24},
		lab.Job{User: "alice", Account: "physics", Start: at(-2), End: at(6), CPUs: 48},
		lab.Job{ID: 77, User: "bob", Account: "biology", Start: at(10), End: at(12), GPUs: 1, State: lab.NodeFail},
		lab.Job{ID: 77, User: "bob", Account: "biology", Submit: at(12), Start: at(13), End: at(17), GPUs: 1},
		lab.Job{User: "bob", Account: "biology", Start: at(30), CPUs: 8}, // a runaway
		lab.Job{
			User: "carol", Account: "last-week",
			Start: time.Now().AddDate(0, 0, -7).Add(-3 * time.Hour), End: time.Now().AddDate(0, 0, -7).Add(3 * time.Hour),
		},
	)
	s.Roll(at(-101), at(20))
	return s
}

// figures returns the reports and invoices of each month and of both, less the name of their source.
func (s site) figures(from string) (all []string) {
	source := regexp.MustCompile(`(?s)"sources": \[.*?\]|runs? from [^"]*`)
	bothMonths := "--start=" + name(s.first) + " --end=" + s.second.End.Format(time.DateOnly)
	for _, period := range []string{"--month=" + name(s.first), "--month=" + name(s.second), bothMonths} {
		for _, command := range []string{
			"report --by=account,user --show=usage,timeline,sizes,waits,outcomes,efficiency",
			"invoice --by=job --bill=500",
		} {
			all = append(all, source.ReplaceAllString(s.Run("pcacct "+command+" --format=json "+period+" "+from), ""))
		}
	}
	return all
}

// wantCharges holds although the node has since become a g6.12xlarge under the same name.
func (s site) wantCharges(t *testing.T) {
	for month, want := range map[string]string{
		name(s.first):  "biology 9.60 0.00 exact, physics 53.40 0.00 exact", // 4 h × 2/5, and 6 h × 3/4 + 4 h × 3/5 + 2 h
		name(s.second): "biology 6.00 3.00 exact, physics 36.00 0.00 exact",
	} {
		var invoice struct {
			Rows []struct{ Account, Charge, Waived, Basis string }
		}
		if err := json.Unmarshal([]byte(s.Run(`pcacct invoice --format=json --month="$1"`, month)), &invoice); err != nil {
			t.Fatal(err)
		}
		var rows []string
		for _, row := range invoice.Rows {
			rows = append(rows, strings.Join([]string{row.Account, row.Charge, row.Waived, row.Basis}, " "))
		}
		expect.Equal(t, month, strings.Join(rows, ", "), want)
	}
}

func (s site) interruptThenCatchUp(t *testing.T) {
	s.bucket.with(func() { s.bucket.refused = prefix + "months/" + name(s.first) + "/manifest.json" })
	if r := s.RunTimer("close"); r.Code == 0 {
		t.Fatal(r)
	}
	fails(t, s.Try(`pcacct report --closed="$1" --month="$2"`, archive, name(s.first)), 2, "no closed month lies in the period")
	expect.Equal(t, "doctor's verdict on a new head node with an old record of nodes", s.doctor(t), "ok")
	s.Run("touch --date='3 months ago' /etc/systemd/system/pcacct-close.timer")
	expect.Equal(t, "doctor's verdict", s.doctor(t), "fail")

	s.bucket.with(func() { s.bucket.refused = "" })
	if r := s.RunTimer("close"); r.Code != 0 {
		t.Fatal(r)
	}
	expect.Equal(t, "doctor's verdict once caught up", s.doctor(t), "ok")
	expect.Equal(t, "layouts in the bucket", len(s.bucket.folder("nodes/")), 2)
}

func (s site) doctor(t *testing.T) string {
	var report check.Report
	if err := json.Unmarshal([]byte(s.Try("pcacct doctor --format=json").Stdout), &report); err != nil {
		t.Fatal(err)
	}
	return string(report.Checks[slices.IndexFunc(report.Checks, func(r check.Result) bool { return r.ID == "closed-months" })].Status)
}

func (s site) closeAgain(t *testing.T) {
	for _, month := range []string{name(s.first), name(s.second)} {
		s.Run(`pcacct close --to=/tmp/again --month="$1"`, month)
		const runs = "/runs/runs.csv.gz"
		expect.Equal(t, "the runs of "+month, s.ReadFile("/tmp/again/months/"+month+runs), s.bucket.folder("months/" + month)[runs])
	}
}

func (s site) writeWeeklyReport(t *testing.T) {
	if r := s.RunTimer("weekly-report"); r.Code != 0 {
		t.Fatal(r)
	}
	if pages := fmt.Sprint(s.bucket.folder("reports/week-")); !strings.Contains(pages, "last-week") {
		t.Errorf("no report has last week's job:\n%s", pages)
	}
}

// purge has slurmdbd itself purge both months. Closing then leaves them as they are, and a new head
// node, which starts with no layouts, gets the old layouts back.
func (s site) purge(t *testing.T) {
	before := s.bucket.folder("months/" + name(s.first))
	s.Run("sacctmgr -i archive dump Jobs Steps PurgeJobAfter=1months PurgeStepAfter=1months")
	s.AwaitOutput("", `sacct -anX -S "$1" -E "$2" -o End | sed /Unknown/d`,
		s.first.Start.Format(time.DateOnly), s.second.End.Format(time.DateOnly))
	s.Run(`pcacct close --month="$1"; rm -r "$2"`, name(s.first), string(headnode.This().Recorder().Layouts))
	s.storeThePresentMonth(t)
	expect.Equal(t, "the first month", s.bucket.folder("months/"+name(s.first)), before)
	s.Run(`grep -q g5.12xlarge "$1"/*`, string(headnode.This().Recorder().Layouts))
}

// storeThePresentMonth closes a month that has not ended, as a short retention or deleting the cluster requires.
func (s site) storeThePresentMonth(t *testing.T) {
	s.WriteFile("/tmp/brief.yaml", settingsFile+"clusters: [{name: hpc, retention: {jobs: 10 days}}]\n")
	for _, step := range [][2]string{{"--settings=/tmp/brief.yaml", `"final": false`}, {"--final", `"final": true`}} {
		month := name(usage.Month(time.Now().Add(-time.Minute), s.first.Zone))
		s.Run(`pcacct close "$1"`, step[0])
		stillThatMonth := month == name(usage.Month(time.Now(), s.first.Zone))
		manifest := s.bucket.folder("months/" + month)["/manifest.json"]
		if stillThatMonth && !strings.Contains(manifest, `"partial": true,`+"\n  "+step[1]) {
			t.Errorf("after %s the manifest is %q", step[0], manifest)
		}
	}
}

func (s site) damage(t *testing.T) {
	key := "months/" + name(s.second) + "/runs/runs.csv.gz"
	s.bucket.with(func() { s.bucket.objects[prefix+key] = s.bucket.objects[prefix+key][:100] })
	for _, command := range []string{"report", "invoice"} {
		fails(t, s.Try(`pcacct "$1" --closed="$2"`, command, archive), 1, archive+key+": it is damaged")
	}
}

func fails(t *testing.T, r lab.Result, code int, message string) {
	t.Helper()
	if r.Code != code || r.Stdout != "" || !strings.Contains(r.Stderr, message) {
		t.Errorf("%s\nwant exit status %d, and only: %s", r, code, message)
	}
}
