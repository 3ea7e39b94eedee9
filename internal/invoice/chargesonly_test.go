package invoice

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"pcluster-accounting/internal/records/usage"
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

func TestChargesOnlyGivesTheWholeInvoicesCharges(t *testing.T) {
	compared := 0
	for seed := range uint64(600) {
		o, all, random := crowd(t, seed, []string{"", "", ", spread: by-cause"}[seed%3])
		if seed%5 == 0 {
			o.Bill = new(Money(123457))
		}
		for i := range all {
			switch r := &all[i]; random.IntN(30) {
			case 0:
				r.Elapsed /= 2
			case 1:
				r.End = 0
			case 2:
				r.NodeList = "unknown-1"
			}
			if r := &all[i]; seed%4 == 1 && i%2 == 0 { // suspended runs compete for what the others leave free
				r.Elapsed, r.CPUs, r.GPUs, r.Memory = (r.Elapsed+1)/2, 1+r.CPUs/2, 0, 0
			}
		}
		o.Explain = func(r *usage.Run) bool { return r.ID.Job == 0 }
		if len(all) == 0 || all[0].Elapsed == 0 {
			continue
		}
		want := chargesOfAccount(mustMake(t, o, all...), all[0].Account)
		o.ChargesOnly, o.Itemize = true, func(string) bool { return false }
		got := chargesOfAccount(mustMake(t, o, all...), all[0].Account)
		if diff := cmp.Diff(want, got, cmp.AllowUnexported(Explanation{})); diff != "" {
			t.Fatalf("seed %d (-whole +charges only):\n%s", seed, diff)
		}
		compared += len(want)
	}
	if compared < 2000 {
		t.Errorf("only %d charges were compared", compared)
	}
}
