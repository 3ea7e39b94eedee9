package bill

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/test/harness/corpus"
	"pcluster-accounting/test/harness/fakebill"
)

func TestEachWayToPayHasItsCost(t *testing.T) {
	b := mustRead(t, september, fakebill.File(t, everyKind()))
	checkTotal(t, b, 1052.70, 352.70)
	got := map[string]Cost{}
	add := func(name string, cost Cost) {
		cost.Add(got[name])
		got[name] = cost
	}
	for _, in := range b.Instances {
		for _, part := range in.Parts {
			add(strings.Join(strings.Fields(in.ID+" "+string(part.Purchase)+" "+part.Commitment+" "+part.Reservation), " "), part.Cost)
		}
	}
	for _, c := range b.Charges {
		add(strings.Join(strings.Fields(string(c.Kind)+" "+string(c.Purchase)+" "+c.Commitment+" "+c.Reservation), " "), c.Cost)
	}
	cost := func(billed, effective float64) Cost { return Cost{dollars(billed), dollars(effective)} }
	want := map[string]Cost{
		"i-ondemand on-demand": cost(15, 15), "i-spot spot": cost(6, 6), "i-spot": cost(0.5, 0.5),
		"i-plan savings-plan plan": cost(20, 14), "prepaid savings-plan plan": cost(-20, 0), "unused savings-plan plan": cost(18, 4),
		"i-reservation capacity-reservation cr-0aa": cost(10, 10), "unused capacity-reservation cr-0aa": cost(20, 20),
		"i-reserved reserved-instance ri": cost(0, 20), "unused reserved-instance ri": cost(50, 30),
		"i-block capacity-block cr-0bb": cost(0, 150), "unused capacity-block cr-0bb": cost(0, 50),
		"prepaid capacity-block cr-0bb": cost(200, 0), "prepaid savings-plan": cost(700, 0),
		"storage": cost(0.2, 0.2), "database": cost(2, 2), "network": cost(1, 1),
		"other": cost(15, 15), "tax": cost(45, 45), "credit": cost(-30, -30),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	onDemand := b.Instances[1]
	wantHours := []Hour{{at(2, 0).Unix(), 1800, dollars(5)}, {at(2, 1).Unix(), 3600, dollars(10)}}
	if !slices.Equal(onDemand.Hours, wantHours) || onDemand.Tags != Tags(gpuTags) || onDemand.Type != "p5.48xlarge" {
		t.Errorf("got %+v", onDemand)
	}
	if b.Provisional() || len(b.Doubts) > 0 || b.CheckJoinable(true) != nil {
		t.Errorf("provisional: %v, doubts: %v, joinable: %v", b.Provisional(), b.Doubts, b.CheckJoinable(true))
	}
}

func TestAdjoiningPeriodsAddUp(t *testing.T) {
	path := fakebill.File(t, everyKind())
	for _, edge := range []time.Time{at(2, 1), at(3, 1.5), at(8, 2), at(16, 0)} {
		total := mustRead(t, usage.Period{Start: september.Start, End: edge}, path).Total
		total.Add(mustRead(t, usage.Period{Start: edge, End: september.End}, path).Total)
		if want := (Cost{dollars(1052.70), dollars(352.70)}); total != want {
			t.Errorf("cut at %v, the parts cost %v, want %v", edge, total, want)
		}
	}
}

func TestACorrectionCountsInTheMonthThatBillsIt(t *testing.T) {
	late := instance("i-1", at(-3, 0), at(-3, 1)).OnDemand(4)[0].With("bill_billing_period_start_date", "2026-09-01T00:00:00Z")
	b := mustRead(t, september, fakebill.File(t, []fakebill.Row{late}))
	checkTotal(t, b, 4, 4)
	if len(b.Instances) > 0 {
		t.Errorf("August's hour was given to %+v", b.Instances[0])
	}
}

func TestADiscountCountsOnce(t *testing.T) {
	const net = "line_item_net_unblended_cost"
	used := instance("i-1", at(2, 0), at(2, 1)).OnDemand(10)[0]
	discount := fakebill.Line("EdpDiscount", "AmazonEC2", "BoxUsage:p5.48xlarge", at(2, 0), -1)
	covered := instance("i-2", at(2, 0), at(2, 1)).SavingsPlan("plan", 10, 7)
	for name, c := range map[string]struct {
		rows              []fakebill.Row
		billed, effective float64
	}{
		"as a row":                {[]fakebill.Row{used, discount}, 9, 9},
		"as a column":             {[]fakebill.Row{used.With(net, "9")}, 9, 9},
		"as both":                 {[]fakebill.Row{used.With(net, "9"), discount.With(net, "0")}, 9, 9},
		"as both, the row's bare": {[]fakebill.Row{used.With(net, "9"), discount}, 9, 9},
		"none, written as 0":      {[]fakebill.Row{used.With(net, "0")}, 10, 10},
		"on a Savings Plan": {[]fakebill.Row{
			covered[0].With(net, "10").With("savings_plan_net_savings_plan_effective_cost", "6.3"), covered[1].With(net, "-10"),
			fakebill.SavingsPlanFee("plan", at(2, 0), at(2, 1), 10, 7)[0].With(net, "9"),
		}, 9, 9},
	} {
		t.Run(name, func(t *testing.T) {
			checkTotal(t, mustRead(t, september, fakebill.File(t, c.rows)), c.billed, c.effective)
		})
	}
}

func TestStatedCostsArePreferred(t *testing.T) {
	stated := func(row fakebill.Row, billed, effective string) fakebill.Row {
		return row.With("cost_analytics_billed_cost", billed).With("cost_analytics_effective_cost", effective)
	}
	rows := []fakebill.Row{
		stated(instance("i-1", at(2, 0), at(2, 1)).SavingsPlan("plan", 10, 7)[0], "0", "6.5"),
		stated(fakebill.Monthly("Fee", at(1, 0), 15), "14", "0"), // support, which no other row carries
	}
	columns := append(slices.Clone(fakebill.Columns), "cost_analytics_billed_cost", "cost_analytics_effective_cost")
	checkTotal(t, mustRead(t, september, saved(t, withColumns(columns, rows))), 14, 20.5)
}

func TestCapacityBlocks(t *testing.T) {
	other := func(day int) []fakebill.Row { return instance("i-other", at(day, 0), at(day, 1)).Spot(1) }
	fee := []fakebill.Row{fakebill.BlockFee("cr-1", "p5.48xlarge", at(-10, 0), 400)}
	used := instance("i-1", at(30, 22), at(31, 1)).InBlock("cr-1")
	unused := fakebill.UnusedBlock("cr-1", "p5.48xlarge", at(30, 21), at(30, 22))
	amortized := []fakebill.Row{used[0].With("reservation_effective_cost", "90"), used[1].With("reservation_effective_cost", "90")}
	recurring := fakebill.BlockFee("cr-1", "p5.48xlarge", at(30, 0), 0).
		With("line_item_line_item_type", "CapacityBlockRecurringFee").With("reservation_unused_recurring_fee", "85")
	cheap := []fakebill.Row{fakebill.BlockFee("cr-1", "p5.48xlarge", at(20, 0), 100)}
	unnamed := []fakebill.Row{used[0].With("reservation_reservation_a_r_n", "")}
	for name, c := range map[string]struct {
		august, september, october []fakebill.Row
		effective                  float64
		doubt                      string
	}{
		"over three months":        {fee, slices.Concat(unused, used[:2]), slices.Concat(used[2:], other(32)), 300, ""},
		"without its last month":   {fee, slices.Concat(unused, used[:2]), nil, 400, "may last beyond the bills"},
		"without its fee":          {nil, slices.Concat(unused, used[:2]), nil, 0, "its fee is in none of the bills"},
		"amortized by AWS":         {fee, amortized, nil, 180, "nobody pays for them"},
		"amortized only in part":   {fee, amortized, other(32), 400, "only a part of its fee"},
		"amortized beyond its fee": {nil, slices.Concat(cheap, unused, amortized[:1]), nil, 180, "more than its fee"},
		"with no unused rows":      {fee, used[:2], other(32), 400, "those hours carry its whole fee"},
		"amortized only if used":   {nil, slices.Concat(unused, amortized), nil, 270, ""},
		"with a recurring fee":     {nil, slices.Concat(unused, amortized, []fakebill.Row{recurring}), nil, 265, ""},
		"not named by its usages":  {fee, unnamed, nil, 0, "ran at no cost"},
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string][]byte{}
			for month, rows := range map[string][]fakebill.Row{"08": c.august, "09": c.september, "10": c.october} {
				files["BILLING_PERIOD=2026-"+month+"/bill.csv"] = fakebill.CSV(rows)
			}
			b := mustRead(t, september, folder(t, files))
			if b.Total.Effective != dollars(c.effective) {
				t.Errorf("the effective cost is %v, want %v", b.Total.Effective, c.effective)
			}
			if doubts := strings.Join(b.Doubts, "\n"); !strings.Contains(doubts, c.doubt) || (c.doubt == "") != (doubts == "") {
				t.Errorf("the doubts are %q, want %q", doubts, c.doubt)
			}
		})
	}
}

func TestTheHoursThatABlocksFeeBuysShowItsUnusedTime(t *testing.T) {
	fee := fakebill.BlockFee("cr-1", "p5.48xlarge", at(2, 0), 240).With("line_item_usage_amount", "24")
	b := mustRead(t, september, fakebill.File(t, append(instance("i-1", at(8, 22), at(9, 2)).InBlock("cr-1"), fee)))
	checkTotal(t, b, 240, 240)
	if got := b.Instances[0].Cost.Effective; got != dollars(40) || len(b.Doubts) != 1 {
		t.Errorf("four of its 24 hours cost %v, with the doubts %q", got, b.Doubts)
	}
}

func TestFOCUS(t *testing.T) {
	const header = "ChargeCategory,SkuMeter,ResourceId,CommitmentDiscountId,CommitmentDiscountType,CommitmentDiscountStatus," +
		"BilledCost,EffectiveCost,Tags,ConsumedQuantity,BillingCurrency,ChargePeriodStart,ChargePeriodEnd,InvoiceId\n"
	rows := strings.ReplaceAll(`Usage,BoxUsage:c5.large,i-1,arn:savingsplan/p,Savings Plan,Used,0,7,TAGS
Usage,,,arn:savingsplan/p,Savings Plan,Unused,0,2,
Purchase,,,arn:savingsplan/p,Savings Plan,,9,0,
Usage,SpotUsage:c5.large,i-2,,,,3,3,
Tax,,,,,,1,1,
`, "\n", ",1,USD,2026-09-02T00:00:00Z,2026-09-02T01:00:00Z,77\n")
	rows = strings.Replace(rows, "TAGS", `"{""user:parallelcluster:queue-name"":""cpu""}"`, 1)
	b := mustRead(t, september, saved(t, []byte(header+rows)))
	checkTotal(t, b, 13, 13)
	want := Part{Month: september.Start.Unix(), Purchase: SavingsPlan, Commitment: "p", Seconds: 3600, Cost: Cost{0, dollars(7)}}
	if covered := b.Instances[0]; covered.Parts[0] != want || covered.Tags.Queue != "cpu" || b.Instances[1].Parts[0].Purchase != Spot {
		t.Errorf("got %+v and %+v", covered, b.Instances[1])
	}
	if !slices.ContainsFunc(b.Charges, func(c Charge) bool { return c.Kind == Unused && c.Cost.Effective == dollars(2) }) {
		t.Errorf("no unused commitment among %+v", b.Charges)
	}
}

func TestOnlyInvoicedUsageMakesAMonthFinal(t *testing.T) {
	rows := append(fakebill.Provisional(everyKind()), fakebill.Line("SavingsPlanUpfrontFee", "ComputeSavingsPlans", "", at(20, 0), 5))
	b := mustRead(t, september, fakebill.File(t, rows))
	if want := []Month{{Start: september.Start, Provisional: true, Through: at(8, 4)}}; !cmp.Equal(b.Months, want) {
		t.Errorf("got %v, want %v", b.Months, want)
	}
}

func TestOtherPeoplesBillsHaveTheirTotals(t *testing.T) {
	path := corpus.Files(t, "bills/TOTALS.tsv")[0]
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	reader := csv.NewReader(strings.NewReader(string(text)))
	reader.Comma = '\t'
	totals, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range totals[1:] {
		name, scope, rows, currency := want[0], want[1], want[2], want[5]
		addresses := []string{filepath.Join(filepath.Dir(path), name)}
		if strings.Contains(currency, ",") {
			_, err := Read(t.Context(), addresses, usage.Period{})
			// The CSV's rows also have one cell more than its header.
			checkError(t, err, map[string]string{".csv": "125 columns, and this row 126", ".parquet": "several currencies"}[filepath.Ext(name)])
			continue
		}
		b := mustRead(t, usage.Period{}, addresses...)
		if b.Daily != strings.Contains(name, "daily") {
			t.Errorf("%s is taken as daily: %v", name, b.Daily)
		}
		got := b.Total
		switch {
		case strings.Contains(scope, "SpotUsage"):
			got = spotCost(b)
		case scope != "all":
			continue
		case strconv.FormatInt(b.Rows, 10) != rows || b.Currency != currency || len(b.Doubts) > 0:
			t.Errorf("%s has %d rows in %s and the doubts %q, want %s in %s", name, b.Rows, b.Currency, b.Doubts, rows, currency)
		}
		for i, amount := range []Amount{got.Billed, got.Effective} {
			// The FOCUS sample has eleven decimals.
			if total, _ := strconv.ParseFloat(want[3+i], 64); math.Abs(float64(amount-dollars(total))) > 50 {
				t.Errorf("%s, %s: got %v, want %v", name, scope, amount, want[3+i])
			}
		}
	}
}

func spotCost(b *Bill) (cost Cost) {
	for _, in := range b.Instances {
		for _, part := range in.Parts {
			if part.Purchase == Spot {
				cost.Add(part.Cost)
			}
		}
	}
	return cost
}
