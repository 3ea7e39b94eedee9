package costs

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/invoice"
	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/fakebill"
)

type runs []usage.Run

func (r runs) Read(_ context.Context, _ source.Request, emit func(*usage.Run)) (trust.Evidence, error) {
	for _, run := range r {
		emit(&run)
	}
	return trust.Evidence{GPUTracking: &trust.GPUTracking{Tracked: true}}, nil
}

// wastefulRuns has three runs of an hour on a node of 4 CPUs, one after the other on 2 September.
func wastefulRuns() runs {
	run := func(account, user, state string, cpus int64, hour, cpuHoursUsed float64) usage.Run {
		return usage.Run{
			Cluster: "hpc", Account: account, User: user, State: state, Partition: "cpu", NodeList: "cpu-dy-r-1",
			Resources: usage.Resources{CPUs: cpus}, Start: at(2, hour).Unix(), End: at(2, hour+1).Unix(), Elapsed: 3600,
			Used: usage.Used{CPUMillis: int64(cpuHoursUsed * 3600_000)},
		}
	}
	return runs{run("bio", "ann", "FAILED", 4, 0, 1), run("bio", "bob", "TIMEOUT", 2, 1, 2), run("ml", "eve", "COMPLETED", 4, 2, 3)}
}

func options(t *testing.T, billing string) invoice.Options {
	t.Helper()
	s, err := settings.Parse("pcacct.yaml", []byte("billing: "+billing))
	if err != nil {
		t.Fatal(err)
	}
	group := nodemap.Group{Queue: "cpu", Resource: "r", InstanceTypes: []string{"c6i.xlarge"}, Purchase: "on-demand", CPUs: 4, MemoryMiB: 7000}
	history := nodemap.History{{Since: at(1, 0), Groups: []nodemap.Group{group}}}
	return invoice.Options{Settings: s, Period: usage.Month(at(1, 0), time.UTC), Nodes: func(string) nodemap.History { return history }}
}

func TestWasteIsPricedAndTracedToWhoCausedIt(t *testing.T) {
	o := options(t, "{}")
	// The node costs 8 an hour, and stays up for half an hour after its three runs.
	o.AWSBill = readBill(t, o.Period, node("i-1", "cpu", "c6i.xlarge", at(2, 0), at(2, 3.5)).OnDemand(8),
		[]fakebill.Row{fakebill.Monthly("Tax", at(1, 0), 5)})
	c, inv, err := Make(t.Context(), wastefulRuns(), o, at(40, 0))
	if err != nil {
		t.Fatal(err)
	}
	checkSheet(t, c, `
totals||billed|33.00
totals||effective|33.00
totals||accounts|28.00
waste||idle|4.00
waste||unallocated|4.00
waste||unused|0.00
waste||failed|8.00
waste||timed_out|4.00
waste||unused_cpus|2.00`)
	for _, rows := range [][]WasteRow{c.Waste.Accounts, c.Waste.Users, c.Waste.Queues} {
		var sum invoice.Money
		for _, row := range rows {
			sum += row.Total.cents
		}
		if sum != 2200 {
			t.Errorf("%+v adds up to %d cents, want 2200", rows, sum)
		}
	}
	worst := c.Waste.Accounts[0]
	if worst.Name != "bio" || worst.Failed.cents != 800 || worst.TimedOut.cents != 400 || worst.Idle.cents != inv.Parts[0].Idle {
		t.Errorf("the most wasteful account is %+v", worst)
	}
}

func TestRatesGiveCostsAndAForecast(t *testing.T) {
	c, _, err := Make(t.Context(), wastefulRuns(), options(t, "{rates: [{instance_type: c6i.xlarge, hourly: 8}]}"), at(11, 0))
	if err != nil {
		t.Fatal(err)
	}
	checkSheet(t, c, `
totals||accounts|24.00
totals||nodes|24.00
month|2026-09|effective|24.00
queue|hpc/cpu|effective|24.00
instance_type|c6i.xlarge|effective|24.00
forecast|2026-09|so_far|24.00
forecast|2026-09|daily|2.40
forecast|2026-09|effective|72.00`)
	if c.Waste.Totals.Idle != nil || c.Trust.Level == trust.Exact {
		t.Errorf("nothing tells when the node was up, but %v is idle and the verdict is %s", c.Waste.Totals.Idle, c.Trust.Level)
	}
}

func TestStaticNodesThatNobodyUsedAreWasteInTheirOwnMonths(t *testing.T) {
	o := options(t, "{rates: [{instance_type: c6i.xlarge, hourly: 8}]}")
	o.Period.End = at(32, 0)
	history := o.Nodes("hpc")
	static := history[0].Groups[0]
	static.Queue, static.StaticNodes = "spare", 1
	history[0].Groups = append(history[0].Groups, static)
	c, _, err := Make(t.Context(), wastefulRuns(), o, at(40, 0))
	if err != nil {
		t.Fatal(err)
	}
	// The spare node costs 192 a day.
	checkSheet(t, c, `
totals||accounts|24.00
totals||nodes|5976.00
month|2026-09|effective|5784.00
month|2026-10|effective|192.00
queue|hpc/spare|effective|5952.00
queue|hpc/cpu|effective|24.00`)
	for _, row := range []WasteRow{c.Waste.Totals, c.Waste.Accounts[0], c.Waste.Users[0], c.Waste.Queues[0]} {
		if row.Unused.String() != "5952.00" {
			t.Errorf("%s is unused in %+v", row.Unused, row)
		}
	}
}

func TestRatesInACurrencyOfLargeNumbers(t *testing.T) {
	o := options(t, "{currency: VND, rates: [{instance_type: c6i.xlarge, hourly: 400000000}]}")
	c, _, err := Make(t.Context(), wastefulRuns(), o, at(40, 0))
	if err != nil {
		t.Fatal(err)
	}
	checkSheet(t, c, "\nqueue|hpc/cpu|effective|1200000000")
}

func TestTheCostOfEachMonthIsNotExactIfARunMayLieInAnother(t *testing.T) {
	o := options(t, "{rates: [{instance_type: c6i.xlarge, hourly: 8}]}")
	o.Period.End = o.Period.End.AddDate(0, 1, 0)
	from := wastefulRuns()[2:]
	from[0].Start, from[0].End = at(30, 23).Unix(), at(31, 1).Unix()
	c, _, err := Make(t.Context(), from, o, at(70, 0))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(c.Trust.Checks, func(r check.Result) bool { return strings.HasPrefix(r.Message, "a month, or the period,") }) {
		t.Errorf("nothing warns that the run was spread evenly over two months: %v", c.Trust.Checks)
	}
}
