package jobs

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/invoice"
	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm/jobid"
	"pcluster-accounting/internal/ui/present"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
)

const hour = 3600

var april = time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC)

// records is a source of any period.
type records struct {
	runs      []usage.Run
	instances []nodemap.Instance
}

func (r records) Read(_ context.Context, _ source.Request, emit func(*usage.Run)) (trust.Evidence, error) {
	for _, run := range r.runs {
		emit(&run)
	}
	return trust.Evidence{GPUTracking: &trust.GPUTracking{Tracked: true}}, nil
}

func (records) Extent(period usage.Period) (usage.Period, error)              { return period, nil }
func (records) Layouts(context.Context, usage.Period) (nodemap.Lookup, error) { return nil, nil }

func (r records) Instances(context.Context, usage.Period) (nodemap.Instances, error) {
	return nodemap.NewInstances(r.instances), nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// prices are for nodes q-dy-a-N and q-dy-b-N, of 8 CPUs each. q-dy-c-N has no rate.
func prices(period usage.Period) (*invoice.Options, error) {
	s, err := settings.Parse("pcacct.yaml", []byte(`billing:
  rates:
    - {instance_type: c5.2xlarge, hourly: 0.34}
    - {instance_type: c5.2xlarge, hourly: 0.3171, from: 2026-04-01}
    - {instance_type: m5.2xlarge, hourly: 7.77}`))
	var layout nodemap.Layout
	for resource, instanceType := range map[string]string{"a": "c5.2xlarge", "b": "m5.2xlarge", "c": "r5.2xlarge"} {
		layout.Groups = append(layout.Groups,
			nodemap.Group{Queue: "q", Resource: resource, InstanceTypes: []string{instanceType}, Purchase: "on-demand", CPUs: 8})
	}
	return &invoice.Options{Settings: s, Period: period, Nodes: func(string) nodemap.History { return nodemap.History{layout} }}, err
}

// completed returns a run whose times are seconds after the start of April.
func completed(id uint32, account string, cpus, from, to int64) usage.Run {
	return usage.Run{
		ID: jobid.ID{Job: id}, RawID: id, Account: account, User: "alice", State: "COMPLETED", NodeList: "q-dy-b-1",
		Resources: usage.Resources{CPUs: cpus, Nodes: 1},
		Submit:    april.Unix() + from - 300, Start: april.Unix() + from, End: april.Unix() + to, Elapsed: to - from,
	}
}

// randomRuns share and overfill nodes. Some are requeued, lost, unpriced, in two parts, or never started.
func randomRuns(random *rand.Rand) (r records) {
	pick := func(names ...string) string { return names[random.IntN(len(names))] }
	for i := range 60 {
		from := random.Int64N(40*hour) - 20*hour
		run := completed(uint32(1+i%50), pick("physics", "biology", ""), 1+random.Int64N(8), from, from+random.Int64N(6*hour))
		run.User, run.State = pick("alice", "bob"), pick("COMPLETED", "COMPLETED", "FAILED", "NODE_FAIL")
		run.NodeList = pick("q-dy-a-1", "q-dy-a-[1-2]", "q-dy-b-1", "q-dy-a-2,q-dy-c-1", "q-dy-c-1")
		run.Used.CPUMillis = random.Int64N(1 + run.Elapsed*1000)
		run.Details = &usage.Details{Name: pick("a", "b"), Exit: &usage.Exit{Code: random.IntN(2)}, TimeLimit: hour}
		switch random.IntN(8) {
		case 0:
			run.Start, run.Elapsed, run.State = 0, 0, "CANCELLED"
		case 1:
			later := run
			later.Start, later.End, later.Continued = run.End+hour, run.End+hour+run.Elapsed, true
			r.runs = append(r.runs, later)
		case 2:
			run.GPUs, run.Details.GPUPeak = 1, &usage.GPUPeak{Percent: 50 * float64(random.IntN(2)), Memory: 1 << 30}
		}
		r.runs = append(r.runs, run)
	}
	return r
}

func rowsOf[T any](data any) []T {
	var text strings.Builder
	must(0, present.WriteJSON(&text, data))
	var parsed struct{ Rows []T }
	decoder := json.NewDecoder(strings.NewReader(text.String()))
	decoder.UseNumber()
	return must(&parsed, decoder.Decode(&parsed)).Rows
}

func cents(amount *string) invoice.Money {
	if amount == nil {
		return 0
	}
	return must(invoice.Currency("USD").Parse(*amount))
}

func TestCostsAddUpToTheInvoice(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		from := randomRuns(random)
		period := usage.Period{Start: april.Add(-time.Duration(random.IntN(24*hour)) * time.Second), End: april.Add(10 * time.Hour)}
		terms := func() *invoice.Options {
			o := must(prices(period))
			o.ByCause = seed%2 == 1
			return o
		}
		from.instances = []nodemap.Instance{{ID: "i-1", Node: "q-dy-b-1", Launched: april.Unix() - 21*hour, Assigned: april.Unix() - 21*hour}}
		want := map[string]invoice.Money{}
		for _, row := range rowsOf[invoice.Row](must(invoice.Make(t.Context(), from, *terms())).Statement(invoice.ByUser)) {
			want[row.Account+"/"+*row.User] = cents(row.Total)
		}
		// Lists that are filtered apart still add up, since a run's cost depends on those that are left out.
		got := map[string]invoice.Money{}
		for _, states := range [][]string{{"COMPLETED"}, {"FAILED", "NODE_FAIL", "CANCELLED"}} {
			o := Options{Period: period, Order: ByCost, Filter: usage.Filter{States: states}, Prices: terms()}
			list := must(Find(t.Context(), from, o))
			var sum invoice.Money
			for _, row := range rowsOf[Row](list) {
				got[*row.Account+"/"+*row.User] += cents(row.Cost)
				sum += cents(row.Cost)
			}
			if sum != cents(list.Totals.Cost) {
				t.Fatalf("seed %d: the rows add up to %d cents, and the total is %s", seed, sum, *list.Totals.Cost)
			}
		}
		withoutZeros := cmpopts.IgnoreMapEntries(func(_ string, amount invoice.Money) bool { return amount == 0 })
		if diff := cmp.Diff(want, got, withoutZeros); diff != "" {
			t.Fatalf("seed %d (-invoice +jobs):\n%s", seed, diff)
		}
	}
}

// chargesByJob returns what the invoice by job charges for each id.
func chargesByJob(t *testing.T, from records, o *invoice.Options) map[string]invoice.Money {
	invoice.Select(o, usage.Filter{}, invoice.ByJob)
	charges := map[string]invoice.Money{}
	for _, row := range rowsOf[invoice.Row](must(invoice.Make(t.Context(), from, *o)).Statement(invoice.ByJob)) {
		if row.JobRow != nil {
			charges[row.Job] += cents(row.Total)
		}
	}
	return charges
}

func TestAJobCostsWhatItsMonthsInvoicesCharge(t *testing.T) {
	for seed := range uint64(10) {
		from := randomRuns(rand.New(rand.NewPCG(seed, 1)))
		terms := func(period usage.Period) (*invoice.Options, error) {
			o, err := prices(period)
			o.ByCause = seed%2 == 1
			return o, err
		}
		want, listed := map[string]invoice.Money{}, map[string]invoice.Money{}
		for _, month := range []usage.Period{usage.Month(april.Add(-time.Hour), time.UTC), usage.Month(april, time.UTC)} {
			for id, charge := range chargesByJob(t, from, must(terms(month))) {
				want[id] += charge
			}
			for _, row := range rowsOf[Row](must(Find(t.Context(), from, Options{Order: ByTime, Prices: must(terms(month))}))) {
				listed[row.JobID] += cents(row.Cost)
			}
		}
		for id, cost := range want {
			job := must(Explain(t.Context(), from, Question{ID: must(jobid.Parse(id)), ByMonth: true, Prices: terms}))
			if got, parts := cents(job.Totals.Cost), sumOfArithmetic(job); got != cost || parts != cost || listed[id] != cost {
				t.Errorf("seed %d: job %s costs %d cents, in parts of %d, is listed at %d, and is invoiced at %d",
					seed, id, got, parts, listed[id], cost)
			}
		}
	}
}

func sumOfArithmetic(job *Job) (sum invoice.Money) {
	for _, run := range job.Runs {
		for _, charge := range run.Charges {
			for _, rate := range charge.Rates {
				sum += cents(&rate.Charge)
			}
			for _, addition := range charge.Additions {
				sum += cents(&addition.Amount)
			}
		}
	}
	return sum
}

func explained(t *testing.T, from records, id string) string {
	var text strings.Builder
	must(0, must(Explain(t.Context(), from, Question{ID: must(jobid.Parse(id)), Prices: prices})).Document().WriteText(&text))
	return text.String()
}

func TestAnOverfullNodeIsExplained(t *testing.T) {
	from := records{runs: []usage.Run{
		completed(1, "biology", 8, -2*hour, -hour), completed(2, "biology", 6, 0, hour), completed(3, "physics", 6, 0, hour),
		completed(4, "optics", 4, 1800, hour), completed(5, "physics", 4, hour, 2*hour),
	}}
	// For half an hour it has 6 of the 12 CPUs that are held, and then 6 of 16.
	expect.Contains(t, explained(t, from, "3"),
		"3.40 for 0.4375 node hours", "added up to more than 100%", "job 2 (alice, biology), job 4 (alice, optics)\n")
	if alone := explained(t, from, "5"); strings.Contains(alone, "more than 100%") || !strings.Contains(alone, "50% × 1 h × 1 node") {
		t.Errorf("of a run that was alone:\n%s", alone)
	}
}

func TestAJobOfLessThanASecondPaysForItsInstance(t *testing.T) {
	brief := completed(1, "physics", 1, 600, 600)
	instance := nodemap.Instance{ID: "i-1", Node: brief.NodeList, Launched: april.Unix(), Assigned: april.Unix(), Ended: april.Unix() + hour}
	from := records{runs: []usage.Run{brief}, instances: []nodemap.Instance{instance}}
	terms := func(usage.Period) (*invoice.Options, error) {
		o, err := prices(usage.Month(april, time.UTC))
		o.ByCause = true
		return o, err
	}
	list := must(Find(t.Context(), from, Options{Order: ByTime, Prices: must(terms(usage.Period{}))}))
	job := must(Explain(t.Context(), from, Question{ID: brief.ID, Prices: terms}))
	if listed, explained := cents(list.Totals.Cost), sumOfArithmetic(job); listed != 777 || explained != 777 {
		t.Errorf("an hour at 7.77 is listed at %d cents, and explained as %d", listed, explained)
	}
}

func TestCSVSaysWhatJSONSays(t *testing.T) {
	list := must(Find(t.Context(), randomRuns(rand.New(rand.NewPCG(1, 2))), Options{Order: ByTime, Prices: must(prices(usage.Period{}))}))
	var text strings.Builder
	must(0, list.Spreadsheet().WriteCSV(&text))
	table := must(csv.NewReader(strings.NewReader(text.String())).ReadAll())
	rows := rowsOf[map[string]any](list)
	if len(rows) != 60 || len(table) != 61 {
		t.Fatalf("60 runs gave %d rows in JSON, and %d lines in CSV", len(rows), len(table))
	}
	for i, row := range rows {
		delete(row, "requested") // an object
		for key, value := range row {
			got := table[1+i][slices.Index(table[0], key)]
			if want := strings.TrimPrefix(fmt.Sprint(value), "<nil>"); got != want {
				t.Errorf("job %v: %s is %q in CSV, and %q in JSON", row["job_id"], key, got, want)
			}
		}
	}
}

func TestALongCSVHasEveryRunInOrder(t *testing.T) {
	var from records
	var want, got []string
	for i := range int64(2500) {
		from.runs, want = append(from.runs, completed(uint32(i+1), "physics", 1, i, i+1)), append(want, fmt.Sprint(i+1))
	}
	var text strings.Builder
	must(0, must(Find(t.Context(), from, Options{Order: ByTime})).Spreadsheet().WriteCSV(&text))
	for _, row := range must(csv.NewReader(strings.NewReader(text.String())).ReadAll())[1:] {
		got = append(got, row[0])
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheWaitForABoot(t *testing.T) {
	first, second, elsewhere := completed(1, "physics", 4, 0, hour), completed(2, "physics", 4, 600, hour), completed(3, "physics", 4, 0, hour)
	elsewhere.NodeList = "q-dy-b-2"
	from := records{
		runs:      []usage.Run{first, second, elsewhere},
		instances: []nodemap.Instance{{ID: "i-1", Node: "q-dy-b-1", Launched: first.Start - 180, Assigned: first.Start - 170}},
	}
	for id, want := range map[string]string{
		"1": "5 min, of which its nodes took 3 min to boot", "2": "5 min; its nodes were up already", "3": "5 min, including any time",
	} {
		expect.Contains(t, explained(t, from, id), want)
	}
}

func TestARunWhoseNodesNeverCameUp(t *testing.T) {
	run := completed(1, "physics", 4, 0, hour)
	run.MarkNeverCameUp()
	list := must(Find(t.Context(), records{runs: []usage.Run{run}}, Options{Order: ByTime, Prices: must(prices(usage.Period{}))}))
	var text strings.Builder
	must(0, list.Document().WriteText(&text))
	row := rowsOf[Row](list)[0]
	if !row.NeverCameUp || *row.Cost != "0.00" || row.CPUSeconds != 0 || !strings.Contains(text.String(), "nodes never came up") {
		t.Errorf("got %+v, and:\n%s", row, &text)
	}
}

func TestALongListIsRefusedAsAPage(t *testing.T) {
	e := newPacker(usage.Period{}).pack(new(completed(1, "physics", 1, 0, hour)))
	_, err := (&List{entries: slices.Repeat([]*entry{e}, MaxPageRuns+1)}).Page()
	if err == nil || !strings.Contains(err.Error(), "at most 200,000 runs, and this list has 200,001; narrow it") {
		t.Errorf("got %v", err)
	}
}

func TestEachLabGetsPagesOfItsOwn(t *testing.T) {
	long := strings.Repeat("é", 150)
	accounts := []string{"physics", "Physics", "../up", ".hidden", "", long, long + "s"}
	var from records
	for i, account := range accounts {
		run := completed(uint32(i+1), account, 1, 0, hour)
		run.User, run.Details = fmt.Sprint("person", i), &usage.Details{Name: fmt.Sprint("project", i)}
		from.runs = append(from.runs, run)
	}
	o, dir := must(prices(usage.Period{})), t.TempDir()
	pages := NewLabPages(o)
	must(0, pages.Write(t.Context(), store.Folder(dir), must(invoice.Make(t.Context(), from, *o)), invoice.ByUser))
	if files := must(store.Folder(dir).List(t.Context())); len(files) != 2*len(accounts) {
		t.Errorf("%d accounts got the files %q", len(accounts), files)
	}
	for i, account := range accounts {
		for _, folder := range []string{".", "jobs"} {
			page := string(must(os.ReadFile(filepath.Join(dir, folder, fileName(account)+".html"))))
			for other := range accounts {
				for _, word := range []string{"person", "project"} {
					if strings.Contains(page, fmt.Sprint(word, other)) != (other == i) {
						t.Errorf("the page of %q in %s is wrong about %s%d", account, folder, word, other)
					}
				}
			}
		}
	}
}

func TestOnlyALabWithAPausedJobIsWarnedOfItsDays(t *testing.T) {
	paused := completed(1, "physics", 4, 20*hour, 30*hour)
	paused.Elapsed = hour
	from := records{runs: []usage.Run{paused, completed(2, "biology", 4, 20*hour, 30*hour)}}
	o, dir := must(prices(usage.Month(april, time.UTC))), t.TempDir()
	pages := NewLabPages(o)
	must(0, pages.Write(t.Context(), store.Folder(dir), must(invoice.Make(t.Context(), from, *o)), invoice.ByUser))
	for account, want := range map[string]bool{"physics": true, "biology": false} {
		page := string(must(os.ReadFile(filepath.Join(dir, account+".html"))))
		if got := strings.Contains(page, "a single day may be too high or too low"); got != want {
			t.Errorf("the page of %s warns: %t", account, got)
		}
		if got := strings.Contains(page, "assumes that each job ran without a pause"); got == want {
			t.Errorf("the page of %s assumes that no job paused: %t", account, got)
		}
	}
}

func TestAnOwnerWithNoJobsGetsOnlyItsInvoice(t *testing.T) {
	o, dir := must(prices(usage.Period{})), t.TempDir()
	o.ByCause, o.Bill, o.Settings.Billing.SharedCostsAccount = true, new(invoice.Money(1000)), "centre"
	pages := NewLabPages(o)
	inv := must(invoice.Make(t.Context(), records{runs: []usage.Run{completed(1, "physics", 8, 0, hour)}}, *o))
	must(0, pages.Write(t.Context(), store.Folder(dir), inv, invoice.ByUser))
	page, files := string(must(os.ReadFile(filepath.Join(dir, "centre.html")))), must(store.Folder(dir).List(t.Context()))
	if !strings.Contains(page, "2.23") || strings.Contains(page, "your jobs") || len(files) != 3 {
		t.Errorf("the files are %q, and the page:\n%s", files, page)
	}
}

func TestFileNames(t *testing.T) {
	for account, want := range map[string]string{"lab_1.a": "lab_1.a", "Lab": "%4Cab", "../x": "%2E.%2Fx", "": "(no account)"} {
		if got := fileName(account); got != want {
			t.Errorf("%q gives %s", account, got)
		}
	}
}
