package invoice

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
)

// recorded is a source that also knows its instances.
type recorded struct {
	runs
	instances []nodemap.Instance
}

func (r recorded) Instances(context.Context, usage.Period) (nodemap.Instances, error) {
	return nodemap.NewInstances(r.instances), nil
}

// record returns an instance of the cluster hpc. from and to are seconds into March.
func record(id, node string, from, to int64) nodemap.Instance {
	return nodemap.Instance{ID: id, Cluster: "hpc", Node: node, Launched: at(from).Unix(), Assigned: at(from).Unix(), Ended: at(to).Unix()}
}

func makeFrom(t testing.TB, o Options, from recorded) *Invoice {
	t.Helper()
	from.runs = slices.Clone(from.runs)
	for i := range from.runs {
		from.runs[i].Cluster = "hpc"
	}
	inv, err := Make(t.Context(), from, o)
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

// byCause gives each account's amounts that are not zero.
func byCause(inv *Invoice) string {
	var lines []string
	for _, a := range inv.Parts {
		line := a.Name
		names := []string{"charge", "qos", "unallocated", "boot", "idle", "unused", "shared", "waived"}
		for i, amount := range []Money{a.Charge, a.QOS, a.Unallocated, a.Boot, a.Idle, a.Unused, a.Shared, a.Waived} {
			if amount != 0 {
				line += fmt.Sprintf(" %s %s", names[i], inv.Currency.Format(amount))
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, ", ")
}

func warnings(summary trust.Summary) string {
	var texts []string
	for _, result := range summary.Checks {
		texts = append(texts, result.Message)
	}
	return strings.Join(texts, "\n")
}

const block = "cr-0123456789abcdef0"

var causeLayout = func() nodemap.Layout {
	static := group("s", "on-demand", 8, 0, "a.big")
	static.Queue, static.StaticNodes, static.Reservation = "own", 2, block
	return layout(-day, append(slices.Clone(testLayout.Groups), static)...)
}()

var tenHours = usage.Period{Start: at(0), End: at(10 * hour)}

type causeCase struct {
	name, billing string
	from          recorded
	bill          *Money
	want          string
}

// causeCases give each account's amounts, for ten hours on causeLayout at testRates.
func causeCases() []causeCase {
	const noStatic = ", owners: [{account: it, queue: own}]" // the static nodes' 20 hours then go to it
	quarter, whole := run("x", "q-dy-a-1", 2, hour, 5*hour), run("y", "q-dy-a-2", 8, 0, hour)
	onStatic := runs{run("x", "own-st-s-1", 8, 0, 3*hour), run("y", "own-st-s-1", 4, 3*hour, 5*hour), run("z", "q-dy-a-2", 8, 0, hour)}
	return []causeCase{
		{
			name: "the share that no job held", billing: noStatic,
			from: recorded{runs: runs{quarter, run("y", "q-dy-a-1", 4, hour, 4*hour)}},
			want: "it unused 20.00, x charge 1.00 unallocated 1.00, y charge 1.50 unallocated 0.50",
		},
		{
			name: "boot and idle time, where they are recorded", billing: noStatic,
			from: recorded{
				runs{run("x", "q-dy-a-1", 8, hour, 4*hour), run("y", "q-dy-a-1", 8, 5*hour, 6*hour)},
				[]nodemap.Instance{record("i-1", "q-dy-a-1", 0, 7*hour)},
			},
			want: "it unused 20.00, x charge 3.00 boot 0.75 idle 1.50, y charge 1.00 boot 0.25 idle 0.50",
		},
		{
			name: "the recorded type, of several", billing: noStatic,
			from: recorded{
				runs{run("x", "q-dy-mixed-1", 8, 0, hour)},
				[]nodemap.Instance{{ID: "i-1", Type: "b.big", Cluster: "hpc", Node: "q-dy-mixed-1", Launched: at(0).Unix(), Ended: at(hour).Unix()}},
			},
			want: "it unused 20.00, x charge 4.00",
		},
		{
			name: "an instance that ran nothing", billing: noStatic,
			from: recorded{runs{whole}, []nodemap.Instance{record("i-1", "q-dy-b-1", 0, hour)}},
			want: "it unused 20.00, y charge 1.00 unused 4.00",
		},
		{
			name: "static nodes with no owner", from: recorded{runs: onStatic},
			want: "x charge 3.00 unused 11.25, y charge 1.00 unallocated 1.00 unused 3.75, z charge 1.00",
		},
		{
			name: "a reservation's owner comes before its queue's", from: recorded{runs: onStatic},
			billing: ", owners: [{account: X, reservation: " + block + "}, {account: it, queue: own}]",
			want:    "x charge 3.00 unused 15.00, y charge 1.00 unallocated 1.00, z charge 1.00",
		},
		{
			name: "a static node that was stopped", billing: noStatic,
			from: recorded{runs{whole}, []nodemap.Instance{record("i-1", "own-st-s-1", -hour, 2*hour)}},
			want: "it unused 12.00, y charge 1.00",
		},
		{
			name: "static nodes that nobody used", from: recorded{runs: runs{quarter, whole}}, bill: new(Money(2500)),
			want: "x charge 1.00 unallocated 3.00 shared 16.00, y charge 1.00 shared 4.00",
		},
		{
			name: "shared costs in equal parts", billing: noStatic + ", shared_costs: evenly",
			from: recorded{runs: runs{whole}}, bill: new(Money(2500)),
			want: "it unused 20.00 shared 2.00, y charge 1.00 shared 2.00",
		},
		{
			name: "shared costs to one account", billing: noStatic + ", shared_costs_account: dean",
			from: recorded{runs: runs{whole}}, bill: new(Money(2500)),
			want: "dean shared 4.00, it unused 20.00, y charge 1.00",
		},
		{
			name: "shared costs absorbed", billing: noStatic + ", shared_costs: absorbed",
			from: recorded{runs: runs{whole}}, bill: new(Money(2500)),
			want: "it unused 20.00, y charge 1.00",
		},
		{
			name: "a node failure", billing: noStatic,
			from: recorded{runs: runs{with(quarter, func(r *usage.Run) { r.State = "NODE_FAIL" })}},
			want: "it unused 20.00, x waived 4.00",
		},
	}
}

func TestByCause(t *testing.T) {
	for _, c := range causeCases() {
		t.Run(c.name, func(t *testing.T) {
			o := options(t, "{spread: by-cause, "+testRates+c.billing+"}", causeLayout)
			o.Period, o.Bill = tenHours, c.bill
			inv := makeFrom(t, o, c.from)
			if got := byCause(inv); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if c.bill != nil && inv.Total()+inv.Absorbed != *c.bill {
				t.Errorf("%d and %d absorbed do not make the bill", inv.Total(), inv.Absorbed)
			}
		})
	}
}

func TestOneGPUPaysForTheNodeThatItKeepsUp(t *testing.T) {
	nodes := layout(0, group("c7i", "on-demand", 48, 0, "c7i.12xlarge"), group("p5", "on-demand", 192, 8, "p5.48xlarge"))
	const rates = "rates: [{instance_type: c7i.12xlarge, hourly: 2}, {instance_type: p5.48xlarge, hourly: 55}]"
	ml := with(run("ml", "q-dy-p5-1", 8, 0, 100*hour), func(r *usage.Run) { r.GPUs = 1 })
	for rule, want := range map[string]string{
		", spread: by-cause": "climate 2,000.00 exact, ml 5,500.00 exact",
		"":                   "climate 5,581.40 exact, ml 1,918.60 exact",
	} {
		o := options(t, "{"+rates+rule+"}", nodes)
		o.Bill = new(Money(750000))
		inv := mustMake(t, o, ml, run("climate", "q-dy-c7i-[1-10]", 480, 0, 100*hour))
		if got := summary(inv); got != want {
			t.Errorf("with %q: got %s, want %s", rule, got, want)
		}
		if warns := strings.Contains(warnings(inv.Summary()), "over a third"); warns != (rule == "") {
			t.Errorf("with %q: %s", rule, warnings(inv.Summary()))
		}
	}
}

func TestWhatPricingAssumesReachesTheVerdict(t *testing.T) {
	for _, c := range []struct {
		billing string
		bill    Money
		want    string
	}{
		{"", 1000, ""},
		{", spread: evenly", 2500, ""},
		{", spread: evenly", 100000, "over three times"},
		{", spread: by-cause", 100000, "over three times"},
		{"", 30, "less than half"},
		{", timezone: Europe/Berlin", 1000, "AWS's months are UTC's"},
		{", shared_costs: absorbed", 1000, "were not applied"},
		{", spread: by-cause, owners: [{account: x, queue: qq}]", 1000, "queue qq: an owner's queue"},
	} {
		o := options(t, "{"+testRates+c.billing+"}", testLayout)
		zone := o.Settings.Billing.Location()
		o.Bill, o.Period = &c.bill, usage.Period{Start: at(0).In(zone), End: at(10 * hour).In(zone), Zone: zone}
		got := mustMake(t, o, run("x", "q-dy-a-1", 8, 0, 10*hour)).Summary()
		if !strings.Contains(warnings(got), c.want) || (got.Level == trust.Exact) != (c.want == "") {
			t.Errorf("with %q and %d: %s: %s", c.billing, c.bill, got.Level, warnings(got))
		}
	}
}

func TestSettingsThatChangeANodesSize(t *testing.T) {
	hidden, limited := group("a", "on-demand", 8, 0, "a.big"), group("m", "on-demand", 8, 0, "a.big")
	hidden.UnreadSettings = []string{"CoreSpecCount"}
	limited.MemoryScheduled, limited.ReservedMiB = true, 1000
	inv := mustMake(t, options(t, "{"+testRates+"}", layout(0, hidden, limited, group("block", "capacity-block", 0, 0))),
		run("part", "q-dy-a-1", 4, 0, hour), run("whole", "q-dy-a-2", 8, 0, hour), run("untyped", "q-st-block-1", 8, 0, hour),
		with(run("memory", "q-dy-m-1", 1, 0, hour), func(r *usage.Run) { r.Memory = 3000 << 20 }))
	if got, want := summary(inv), "memory 0.50 exact, part 0.50 estimate, untyped null incomplete 8, whole 1.00 exact"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := inv.Summary(); got.Level != trust.Estimate || !strings.Contains(warnings(got), "CoreSpecCount") {
		t.Errorf("%s: %s", got.Level, warnings(got))
	}
}

const department = `
clusters:
  - name: hpc
    accounts:
      qos: [{name: urgent, usage_factor: 2}, {name: spare, usage_factor: 0.25}]
      tree: [{name: school}, {name: science, parent: school}, {name: x, parent: science}, {name: y, parent: science}]`

func TestQOSFactorsApplyOnlyIfAskedFor(t *testing.T) {
	inQOS := func(account, node, qos string) usage.Run {
		return with(run(account, node, 8, 0, 4*hour), func(r *usage.Run) { r.QOS = qos })
	}
	for more, want := range map[string]string{
		"":                          "x charge 4.00, y charge 4.00, z charge 4.00",
		", apply_qos_factors: true": "x charge 4.00 qos 4.00, y charge 4.00 qos -3.00, z charge 4.00",
	} {
		from := recorded{runs: runs{inQOS("x", "q-dy-a-1", "urgent"), inQOS("y", "q-dy-a-2", "spare"), inQOS("z", "q-dy-a-3", "normal")}}
		if got := byCause(makeFrom(t, options(t, "{"+testRates+more+"}"+department, testLayout), from)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheLedger(t *testing.T) {
	const funds = `, funds: [{account: x, code: "007", percent: 75, before: 2026-03-16}, {account: x, code: =B, percent: 25},
  {account: x, code: C, percent: 75, from: 2026-03-16}, {account: science, code: D, from: 2026-03-16}]`
	o := options(t, "{"+testRates+funds+"}"+department, testLayout)
	o.Period, o.Bill = usage.Month(march, march.Location()), new(Money(2400))
	const sixteenth = 15 * 24 * hour
	inv := mustMake(t, o, run("x", "q-dy-a-1", 8, sixteenth-6*hour, sixteenth+2*hour),
		run("y", "q-dy-a-2", 8, sixteenth-hour, sixteenth+2*hour), run("z", "q-dy-a-3", 8, 0, hour))
	ledger, err := inv.Ledger(inv.Parts)
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	if err := ledger.WriteCSV(&got); err != nil {
		t.Fatal(err)
	}
	const want = `invoice_number,first_day,last_day,account,parent,fund,amount,currency,basis,status,trust
pcacct-202603-x,2026-03-01,2026-03-31,x,science,007,9.00,USD,exact,final,VERDICT
pcacct-202603-x,2026-03-01,2026-03-31,x,science,'=B,4.00,USD,exact,final,VERDICT
pcacct-202603-x,2026-03-01,2026-03-31,x,science,C,3.00,USD,exact,final,VERDICT
pcacct-202603-y,2026-03-01,2026-03-31,y,science,,2.00,USD,exact,final,VERDICT
pcacct-202603-y,2026-03-01,2026-03-31,y,science,D,4.00,USD,exact,final,VERDICT
pcacct-202603-z,2026-03-01,2026-03-31,z,,,2.00,USD,exact,final,VERDICT
`
	if got.String() != strings.ReplaceAll(want, "VERDICT", "caution: purge bill") || !slices.Equal(ledger.Unfunded, []string{"y", "z"}) {
		t.Errorf("unfunded are %q in:\n%s", ledger.Unfunded, got.String())
	}
	if got := inv.StatementFor(inv.Parts[0], ByUser).Document().Subtitle; !strings.HasPrefix(got, "Number pcacct-202603-x.") {
		t.Errorf("the account's own invoice says %q", got)
	}
	var parents []string
	for _, row := range inv.Statement(ByAccount).Parents {
		parents = append(parents, row.Account+" "+*row.Total)
	}
	if !slices.Equal(parents, []string{"school 22.00", "science 22.00"}) {
		t.Errorf("the parents are %q", parents)
	}
}

func TestWideAndOftenSuspendedRuns(t *testing.T) {
	var all runs
	for i := range int64(1000) {
		all = append(all, run("wide", "q-dy-a-[2-65537]", 8*65536, i*36, i*36+36),
			suspendedFor(1000*hour-36, run("suspended", "q-dy-a-1", 8, i, i+1000*hour)))
	}
	inv := mustMake(t, options(t, "{"+testRates+"}", testLayout), all...)
	if got, want := summary(inv), "suspended 10.00 estimate, wide 655,360.00 exact"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTooManyNodesAreRefusedBeforeAnyIsPriced(t *testing.T) {
	var all runs
	for i := range int64(16000) {
		all = append(all, run("x", fmt.Sprintf("q-dy-a-[%d-%d]", i, i+16000), 8, i, i+1))
	}
	_, err := Make(t.Context(), all, options(t, "{"+testRates+"}", testLayout))
	if err == nil || !strings.Contains(err.Error(), "200 million") {
		t.Errorf("the error is %v", err)
	}
}

func TestARunIsExplained(t *testing.T) {
	o := options(t, "{spread: by-cause, "+testRates+"}", testLayout)
	o.Period, o.Observe = tenHours, func(*usage.Run, int) {}
	o.Explain = func(r *usage.Run) bool { return r.Account == "y" }
	inv := makeFrom(t, o, recorded{
		runs{run("x", "q-dy-a-1", 2, 0, 2*hour), run("y", "q-dy-a-1", 4, 0, 3*hour), run("z", "q-dy-a-1", 8, 3*hour, 4*hour)},
		[]nodemap.Instance{record("i-1", "q-dy-a-1", 0, 4*hour)},
	})
	charges := inv.Explained()
	if len(charges) != 1 {
		t.Fatalf("%d runs are explained", len(charges))
	}
	y, e := charges[0], charges[0].Explanation()
	if y.Number != 1 || y.Total() != 233 || e.Share != 0.5 || e.Instances[0].ID != "i-1" {
		t.Errorf("run %d costs %d, with %+v", y.Number, y.Total(), e)
	}
	if len(e.Neighbours) != 1 || e.Neighbours[0].Account != "x" {
		t.Errorf("its neighbours are %v", e.Neighbours)
	}
}

func TestAUserPaysTheSameWhetherOrNotRunsAreItemized(t *testing.T) {
	// Each user has the same node time, of which that of the first is in many runs. 19.01 are unused.
	var all runs
	for i := range int64(7) {
		all = append(all, run("x", "own-st-s-1", 8, i*257, (i+1)*257))
	}
	other := with(run("x", "own-st-s-2", 8, 0, 7*257), func(r *usage.Run) { r.User = "bob" })
	o := options(t, "{spread: by-cause, "+testRates+"}", causeLayout)
	o.Period = usage.Period{Start: at(0), End: at(10*hour + 17)}
	for _, itemize := range []bool{false, true} {
		o.Itemize = func(string) bool { return itemize }
		users := makeFrom(t, o, recorded{runs: append(all, other)}).Parts[0].Parts
		if users[0].Unused != 951 || users[1].Unused != 950 {
			t.Errorf("itemized is %v, and they pay %d and %d", itemize, users[0].Unused, users[1].Unused)
		}
	}
}
