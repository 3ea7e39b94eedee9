package invoice

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/settings"
)

type chargeOfRun struct {
	Amounts
	Basis       Basis
	Rates       []RateRow
	Explanation Explanation
}

func chargesOfAccount(inv *Invoice, account string) map[int]chargeOfRun {
	charges := map[int]chargeOfRun{}
	for run := range inv.RunCharges() {
		charge := chargeOfRun{Amounts: run.Amounts, Basis: run.Basis, Rates: run.Rates()}
		if e := run.Explanation(); e != nil {
			charge.Explanation = *e
			charge.Explanation.seen = nil
		}
		if run.Account == account {
			charges[run.Number] = charge
		}
	}
	return charges
}

// oddities each change a run in a way that bears on its price, its neighbours' or the verdict.
var oddities = []func(*usage.Run){
	func(r *usage.Run) { r.Elapsed /= 2 },
	func(r *usage.Run) { r.End = 0 },
	func(r *usage.Run) { r.State = "NODE_FAIL" },
	func(r *usage.Run) { r.QOS = "urgent" },
	func(r *usage.Run) { r.Cluster = "second" },
	func(r *usage.Run) { r.CPUs = 500 },
	func(r *usage.Run) { r.Lacks = usage.FieldTRES },
	func(r *usage.Run) { r.NodeList = "unknown-1" },
	func(r *usage.Run) { r.NodeList = "q-dy-spot-1" },
	func(r *usage.Run) { r.NodeList = "q-dy-unpriced-1" },
	func(r *usage.Run) { r.NodeList = "q-dy-a-[0-2]" },
	func(r *usage.Run) { r.NodeList = "q-dy-a-0,q-dy-spot-1,q-dy-a-2" },
}

// oddCrowd is a [crowd] in which a few runs have an oddity. The seed also chooses how the invoice is made.
func oddCrowd(t *testing.T, seed uint64) (Options, runs) {
	o, all, random := crowd(t, seed, []string{"", "", ", spread: by-cause"}[seed%3])
	nodes := layout(0, o.Nodes("")[0].Groups[0], group("spot", "spot", 8, 0, "a.big"), group("unpriced", "on-demand", 8, 0, "z.big"))
	o.Nodes = options(t, "{}", nodes).Nodes
	billing := &o.Settings.Billing
	billing.Rates = append(billing.Rates, settings.Rate{InstanceType: "a.big", Purchase: settings.Spot, Hourly: "900"})
	billing.ApplyQOSFactors = true
	o.Settings.Clusters = []settings.Cluster{{Accounts: &settings.Accounts{QOS: []settings.QOS{{Name: "urgent", UsageFactor: new(1.7)}}}}}
	if seed%5 == 0 {
		o.Bill = new(Money(123457))
	}
	for i := range all {
		r := &all[i]
		if seed%2 == 0 { // a run on several nodes can bring a warning, so its nodes are never skipped
			r.NodeList, _, _ = strings.Cut(r.NodeList, ",")
			r.CPUs, r.GPUs, r.Nodes = (r.CPUs+1)/2, r.GPUs/2, 1
		}
		if seed%7 == 1 && i%2 == 0 { // suspended runs compete for what the others leave free
			r.Elapsed, r.CPUs, r.GPUs, r.Memory = (r.Elapsed+1)/2, 1+r.CPUs/2, 0, 0
		}
		if random.IntN(8) == 0 {
			oddities[random.IntN(len(oddities))](r)
		}
	}
	return o, all
}

func TestChargesOnlyGivesTheWholeInvoicesChargesAndVerdict(t *testing.T) {
	compared, skipping := 0, 0
	for seed := range uint64(900) {
		o, all := oddCrowd(t, seed)
		if len(all) == 0 || all[0].Elapsed == 0 {
			continue
		}
		o.Explain = func(r *usage.Run) bool { return r.ID.Job == 0 }
		whole := mustMake(t, o, all...)
		o.ChargesOnly, o.Itemize = true, func(string) bool { return false }
		quick := mustMake(t, o, all...)
		want, got := chargesOfAccount(whole, all[0].Account), chargesOfAccount(quick, all[0].Account)
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(Explanation{})); diff != "" {
			t.Fatalf("seed %d, the charges (-whole +charges only):\n%s", seed, diff)
		}
		if diff := cmp.Diff(whole.Summary(), quick.Summary()); diff != "" {
			t.Fatalf("seed %d, the verdict (-whole +charges only):\n%s", seed, diff)
		}
		compared += len(want)
		if quick.Charge < whole.Charge {
			skipping++
		}
	}
	if compared < 3000 || skipping < 100 {
		t.Errorf("only %d charges were compared, and only %d invoices skipped a run", compared, skipping)
	}
}

func TestVisitRunChargesGivesEachChargeOnce(t *testing.T) {
	for seed := range uint64(20) {
		o, all := oddCrowd(t, seed)
		got, want := make([][]Amounts, len(all)), make([][]Amounts, len(all))
		mustMake(t, o, all...).VisitRunCharges(func(run RunCharge) { got[run.Number] = append(got[run.Number], run.Amounts) })
		for run := range mustMake(t, o, all...).RunCharges() {
			want[run.Number] = []Amounts{run.Amounts}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("seed %d (-one by one +at once):\n%s", seed, diff)
		}
	}
}

// Each of these runs claims the whole node for more than half of the same hour, so one gets less than it claims.
func TestTheOrderOfTheRecordsDoesNotDecideBetweenLikeRuns(t *testing.T) {
	o := options(t, "{rates: [{instance_type: a.big, hourly: 60}]}", layout(0, group("a", "on-demand", 8, 0, "a.big")))
	var all runs
	for id := range uint32(4) {
		r := run(fmt.Sprint("lab", id), "q-dy-a-1", 8, 0, hour)
		r.ID.Job, r.Elapsed = id, 40*60
		all = append(all, r)
	}
	o.Explain, o.Itemize = func(r *usage.Run) bool { return r.ID.Job == 0 }, func(string) bool { return true }
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		inv := mustMake(t, o, all...)
		var charges []Money
		for _, account := range inv.Parts {
			charges = append(charges, account.Charge)
		}
		var neighbours []uint32
		for _, neighbour := range inv.Explained()[0].Explanation().Neighbours {
			neighbours = append(neighbours, neighbour.ID.Job)
		}
		if !slices.Equal(charges, []Money{4000, 2000, 0, 0}) || !slices.Equal(neighbours, []uint32{1, 2, 3}) {
			t.Fatalf("got the charges %v and the neighbours %v", charges, neighbours)
		}
	}
}
