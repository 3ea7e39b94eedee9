package invoice

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/internal/invoice/bill"
	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/test/harness/fakebill"
)

const day = 24 * hour

var (
	// plainJob has an instance to itself for an hour, which costs 3.00 in plainRows.
	plainJob  = recorded{runs{run("y", "q-dy-a-2", 8, hour, 2*hour)}, []nodemap.Instance{record("i-2", "q-dy-a-2", hour, 2*hour)}}
	plainRows = billed("i-2", "a", hour, 2*hour).Spot(3)
)

func besidePlainJob(r usage.Run, instance nodemap.Instance) recorded {
	return recorded{append(runs{r}, plainJob.runs...), append([]nodemap.Instance{instance}, plainJob.instances...)}
}

func headNode(id string, hours int64) []fakebill.Row {
	return retagged(billed(id, "", 0, hours*hour), fakebill.Tags{Cluster: "hpc", NodeType: "HeadNode"}).OnDemand(1)
}

func database(tags fakebill.Tags) []fakebill.Row {
	return []fakebill.Row{fakebill.Usage("AmazonRDS", "InstanceUsage:db.t4g.small", "db", tags, at(0), 2)}
}

func changed(rows []fakebill.Row, column, value string) (all []fakebill.Row) {
	for _, row := range rows {
		all = append(all, row.With(column, value))
	}
	return all
}

// instanceCases are about which job pays for an instance.
func instanceCases() []billCase {
	spotJob := run("x", "q-dy-spot-1", 8, 300, 900)
	spotRecord := record("i-1", "q-dy-spot-1", 0, 1500)
	storage := fakebill.Usage("AmazonS3", "TimedStorage-ByteHrs", "bucket", fakebill.Tags{}, at(0), 1).
		With("line_item_usage_end_date", "2026-03-02T00:00:00Z")
	return []billCase{
		{
			name: "a node's name is used twice in an hour",
			from: recorded{
				runs{run("x", "q-dy-a-1", 8, 300, 900), run("y", "q-dy-a-1", 8, 1800, 3000)},
				[]nodemap.Instance{record("i-1", "q-dy-a-1", 0, 1700), record("i-2", "q-dy-a-1", 1500, hour)},
			},
			rows: slices.Concat(billed("i-1", "a", 0, 1200).Spot(3), billed("i-2", "a", 1500, hour).OnDemand(6)),
			want: "x charge 0.50 boot 0.25 idle 0.25, y charge 2.00 boot 0.50 idle 1.00",
		},
		{
			name: "a job of under a second", from: besidePlainJob(run("x", "q-dy-a-1", 1, 600, 600), record("i-1", "q-dy-a-1", 0, 1800)),
			rows: slices.Concat(plainRows, billed("i-1", "a", 0, 1800).OnDemand(6)),
			want: "x boot 1.00 idle 2.00, y charge 3.00",
		},
		{
			name: "a job of under a second beside a longer one", rows: plainRows,
			from: recorded{append(runs{run("x", "q-dy-a-2", 1, hour, hour)}, plainJob.runs...), plainJob.instances},
			want: "y charge 3.00",
		},
		{
			name: "an instance that never became a node", from: plainJob,
			rows: slices.Concat(plainRows, billed("i-1", "a", 0, 600).OnDemand(6)),
			want: "y charge 3.00 unused 1.00",
		},
		{
			name: "a job from the month before",
			from: recorded{runs{run("x", "q-dy-a-1", 8, -hour, hour/2)}, []nodemap.Instance{record("i-1", "q-dy-a-1", -2*hour, hour)}},
			rows: billed("i-1", "a", -2*hour, hour).OnDemand(4),
			want: "x charge 2.00 idle 2.00",
		},
		{
			name: "a Spot instance that AWS took back", billing: "charge_node_failures: true", rows: plainRows,
			from: besidePlainJob(with(spotJob, func(r *usage.Run) { r.State = "NODE_FAIL" }), spotRecord),
			want: "x, y charge 3.00",
		},
		{
			name: "a Spot instance that the bill may just lack", from: besidePlainJob(spotJob, spotRecord), rows: plainRows,
			want: "x, y charge 3.00", warning: "taken to be free",
		},
		{
			name: "storage that is billed further than the instances", rows: fakebill.Provisional(append([]fakebill.Row{storage}, plainRows...)),
			from: recorded{runs{run("y", "q-dy-a-2", 8, hour, 9*hour)}, plainJob.instances},
			want: "y charge 3.00", warning: "only as far as 1 Mar 2026 02:00", notOurs: 100,
		},
	}
}

// ownershipCases are about which rows are ours.
func ownershipCases() []billCase {
	const otherBlock = "cr-0fffffffffffffff0"
	namesake := slices.Concat(headNode("i-8", 3), billed("i-9", "a", 0, hour).OnDemand(5), database(fakebill.Tags{Stack: "pcacct"}))
	functions := changed(billed("", "", hour, 2*hour).SavingsPlan(plan, 9, 6), "line_item_usage_type", "Lambda-GB-Second")
	return []billCase{
		{
			name: "the record comes before another cluster's tag, and no tag is not ours", from: plainJob,
			rows: slices.Concat(headNode("i-7", 1), retagged(billed("i-2", "a", hour, 2*hour), fakebill.Tags{Cluster: "other"}).Spot(3),
				retagged(billed("i-9", "a", 0, hour), fakebill.Tags{}).OnDemand(5)),
			want: "y charge 3.00 shared 1.00", notOurs: 500,
		},
		{
			name: "the same names in another AWS account", from: plainJob,
			rows: slices.Concat(plainRows, headNode("i-7", 3), changed(namesake, "line_item_usage_account_id", "444455556666")),
			want: "y charge 3.00 shared 3.00", notOurs: 1000,
		},
		{
			name: "the same names in another region", from: plainJob, rows: slices.Concat(plainRows, headNode("i-7", 3), namesake),
			want: "y charge 3.00 unused 5.00 shared 8.00", warning: "two head nodes",
		},
		{
			name: "a database with no tag", from: plainJob, rows: slices.Concat(plainRows, database(fakebill.Tags{})),
			want: "y charge 3.00", warning: "activate aws:cloudformation:stack-name", notOurs: 200,
		},
		{
			name: "an unused plan, of which functions use three quarters", from: plainJob,
			rows: slices.Concat(billed("i-2", "a", hour, 2*hour).SavingsPlan(plan, 3, 2), changed(functions, "resource_tags", "{}"),
				fakebill.SavingsPlanFee(plan, at(hour), at(2*hour), 12, 8)),
			want: "y charge 2.00 unused 1.00", notOurs: 900,
		},
		{
			name: "Reserved Instances with an owner", billing: "owners: [{account: it, reservation: " + plan + "}]", from: plainJob,
			rows: append(billed("i-2", "a", hour, 2*hour).Reserved(plan, 2), fakebill.ReservedFee(plan, "c6i.2xlarge", march, 50, 48)),
			want: "it unused 48.00, y charge 2.00",
		},
		{
			name: "an owner's reservation is mistyped", billing: "owners: [{account: it, reservation: " + otherBlock + "}]", from: plainJob,
			rows: slices.Concat(plainRows, fakebill.UnusedReservation(block, "c6i.2xlarge", at(0), at(hour), 7)),
			want: "y charge 3.00 shared 7.00", warning: "has no owner in " + block,
		},
		{
			name: "a credit, a refund and tax that name the instance", from: plainJob,
			rows: slices.Concat(plainRows, changed(billed("i-2", "a", hour, 2*hour).Spot(-1), "line_item_line_item_type", "Credit"),
				changed(billed("i-2", "a", hour, 2*hour).Spot(-1), "line_item_line_item_type", "Refund"),
				changed(plainRows, "line_item_line_item_type", "Tax")),
			want: "y charge 3.00",
		},
	}
}

func TestQueuesThatNameOneReservationShareItsEmptyHours(t *testing.T) {
	first, second := group("a", "on-demand", 8, 0, "a.big"), group("b", "on-demand", 8, 0, "a.big")
	first.Reservation, second.Reservation = block, block
	o := withBill(t, "{}", slices.Concat(plainRows, billed("i-1", "b", 0, 3*hour).OnDemand(1),
		fakebill.UnusedReservation(block, "c6i.2xlarge", at(5*hour), at(9*hour), 2)))
	o.Nodes = func(string) nodemap.History { return nodemap.History{layout(0, first, second)} }
	inv := makeFrom(t, o, besidePlainJob(run("x", "q-dy-b-1", 8, 0, 3*hour), record("i-1", "q-dy-b-1", 0, 3*hour)))
	if got, want := byCause(inv), "x charge 3.00 unused 6.00, y charge 3.00 unused 2.00"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWhatMayPutACostInTheWrongLineIsSaid(t *testing.T) {
	for want, change := range map[string]func(*Options){
		"no commitment explains 0.40": func(o *Options) {
			o.AWSBill.Charges = []bill.Charge{{Kind: bill.Other, Cost: bill.Cost{Billed: bill.Unit * 4 / 10}}}
		},
		"within one of the bill's hours": func(o *Options) { o.AWSBill.Period.Start = at(hour / 2) },
		"cluster gpu: it is in the settings and the bill": func(o *Options) {
			o.Settings = options(t, "{}\nclusters: [{name: hpc}, {name: gpu}]").Settings
			o.AWSBill.Charges = []bill.Charge{{Kind: bill.Storage, Tags: bill.Tags{Cluster: "gpu"}}}
		},
	} {
		o := withBill(t, "{}", plainRows)
		change(&o)
		if got := warnings(makeFrom(t, o, plainJob).Summary()); !strings.Contains(got, want) {
			t.Errorf("got %s, want %q", got, want)
		}
	}
}

func TestTheSharedCostsAreListed(t *testing.T) {
	lost := with(run("x", "q-dy-a-1", 8, 0, hour), func(r *usage.Run) { r.State = "NODE_FAIL" })
	from := besidePlainJob(lost, record("i-1", "q-dy-a-1", 0, hour))
	from.runs[1].QOS = "urgent"
	o := withBill(t, "{apply_qos_factors: true}"+department, slices.Concat(plainRows, billed("i-1", "a", 0, hour).OnDemand(5),
		headNode("i-7", 4), database(fakebill.Tags{Stack: "pcacct"}), fakebill.UnusedReservation(block, "c6i.2xlarge", at(0), at(hour), 7),
		[]fakebill.Row{fakebill.Usage("AmazonFSx", "Storage.SSD", "fs", fakebill.Tags{Cluster: "hpc"}, at(0), 6)}))
	inv := makeFrom(t, o, from)
	var got []string
	for _, part := range inv.Statement(ByAccount).SharedCosts {
		got = append(got, part.Part+" "+part.Amount)
	}
	want := []string{"instances 4.00", "database 2.00", "storage 6.00", "unused 7.00", "node_failures 5.00", "qos -3.00"}
	if !slices.Equal(got, want) || inv.Shared != 2100 {
		t.Errorf("%d are shared, as %q", inv.Shared, got)
	}
}

func TestAnOwnersFundsPayForTheUnusedTimeOfTheirOwnDays(t *testing.T) {
	const billing = `{spread: by-cause, owners: [{account: it, queue: own}], rates: [{instance_type: a.big, hourly: 1}],
  funds: [{account: it, code: OLD, before: 2026-03-16}, {account: it, code: NEW, from: 2026-03-16}]}`
	// One static node is idle for 2 hours on the 1st, and the other for an hour on each side of the change.
	from := recorded{instances: []nodemap.Instance{
		record("i-1", "own-st-s-1", 0, 2*hour), record("i-2", "own-st-s-2", 0, 0), record("i-3", "own-st-s-2", 15*day-hour, 15*day+hour),
	}}
	rows := slices.Concat(billed("i-1", "s", 0, 2*hour).OnDemand(1), billed("i-3", "s", 15*day-hour, 15*day+hour).OnDemand(1),
		fakebill.UnusedReservation(block, "c6i.2xlarge", at(20*day), at(20*day+hour), 40))
	atRates := options(t, billing, causeLayout)
	atRates.Period = usage.Month(march, march.Location())
	for want, o := range map[string]Options{"NEW 1.00 OLD 3.00 ": atRates, "NEW 41.00 OLD 3.00 ": withBill(t, billing, rows)} {
		inv := makeFrom(t, o, from)
		ledger, err := inv.Ledger(inv.Parts)
		if err != nil {
			t.Fatal(err)
		}
		var got strings.Builder
		for _, row := range ledger.Sections[0].Rows {
			fmt.Fprintf(&got, "%s %s ", row[5].Text, row[6].Text)
		}
		if got.String() != want {
			t.Errorf("got %s, want %s", &got, want)
		}
	}
}

func TestAJobOfUnderASecondIsExplainedAtItsPriceOnTheInvoice(t *testing.T) {
	o := withBill(t, "{}", slices.Concat(plainRows, billed("i-1", "a", 0, 1800).OnDemand(6)))
	o.Observe, o.ChargesOnly, o.Itemize = func(*usage.Run, int) {}, true, func(string) bool { return false }
	o.Explain = func(r *usage.Run) bool { return r.Account == "x" }
	inv := makeFrom(t, o, besidePlainJob(run("x", "q-dy-a-1", 1, 600, 600), record("i-1", "q-dy-a-1", 0, 1800)))
	charges := inv.Explained()
	if len(charges) != 1 || charges[0].Number != 0 || charges[0].Total() != 300 {
		t.Errorf("the explained charges are %+v", charges)
	}
}
