package jobs

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"pcluster-accounting/internal/invoice"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/present"
)

// csvKeys are the names of [Row]'s fields. The values are not taken from a Row, which would be several times as slow.
const csvKeys = "job_id cluster name user account partition qos wckey comment state nodes_never_came_up exit_code signal " +
	"submit start end wait_seconds elapsed_seconds time_limit_seconds cpus gpus nodes memory_bytes node_list " +
	"cpu_efficiency peak_memory_bytes gpu_peak_percent gpu_peak_memory_bytes gpus_never_seen_working " +
	"cpu_seconds cost cost_basis wasted currency"

func (v view) csvTable(entries []*entry) present.Section {
	var section present.Section
	for key := range strings.FieldsSeq(csvKeys) {
		section.Columns = append(section.Columns, present.Column{Key: key})
	}
	const runsPerBlock = 1024
	for block := range slices.Chunk(entries, runsPerBlock) {
		section.RecordBlocks = append(section.RecordBlocks, v.records(block))
	}
	return section
}

func (v view) records(entries []*entry) iter.Seq[*present.Record] {
	return func(yield func(*present.Record) bool) {
		out := record{view: v}
		for r := range unpacked(entries) {
			out.Reset()
			out.addIdentity(r)
			out.addTimes(r)
			out.addResources(r)
			out.addUse(r)
			out.addCost(r)
			if !yield(&out.Record) {
				return
			}
		}
	}
}

// record adds a run's fields in the order of csvKeys.
type record struct {
	present.Record
	view
}

func (out *record) addIdentity(r *run) {
	out.Number(r.ID.String())
	d := &r.details
	for _, text := range [...]string{r.Cluster, d.Name, r.User, r.Account, r.Partition, r.QOS, d.WCKey, d.Comment, r.State} {
		out.Text(text)
	}
	out.Number(strconv.FormatBool(r.NeverCameUp()))
	if exit := r.exit(); exit != nil {
		out.Int(int64(exit.Code))
	} else {
		out.Empty()
	}
	out.positive(int64(signal(r.exit())))
}

func (out *record) addTimes(r *run) {
	for _, seconds := range [...]int64{r.Submit, r.Start, r.End} {
		if seconds != 0 {
			out.Time(time.Unix(seconds, 0).In(out.zone))
		} else {
			out.Empty()
		}
	}
	out.intIfKnown(r.wait())
	out.Int(r.Elapsed)
	out.positive(r.details.TimeLimit)
}

func (out *record) addResources(r *run) {
	size := r.Size()
	out.Int(size.CPUs)
	out.intIfKnown(size.GPUs, !r.Lacks.Has(usage.FieldTRES))
	out.positive(size.Nodes)
	out.positive(size.Memory)
	out.Text(r.NodeList)
}

func (out *record) addUse(r *run) {
	if used, measured := r.CPUEfficiency(); measured {
		out.Number(strconv.FormatFloat(fourDecimals(used), 'f', -1, 64))
	} else {
		out.Empty()
	}
	out.positive(r.Used.PeakMemory)
	if peak := r.details.GPUPeak; peak != nil {
		out.Number(strconv.FormatFloat(fourDecimals(peak.Percent), 'f', -1, 64))
		out.Int(peak.Memory)
		out.Number(strconv.FormatBool(r.GPUsIdle()))
	} else {
		out.Empty()
		out.Empty()
		out.Empty()
	}
}

func (out *record) addCost(r *run) {
	out.Int(r.secondsInPeriod * r.CPUs)
	out.moneyIfKnown(r.cost.charge, r.cost.known())
	if out.hasPrices() {
		out.Text(string(r.cost.basis()))
	} else {
		out.Empty()
	}
	out.moneyIfKnown(r.wastedMoney())
	out.Text(string(out.currency))
}

func (out *record) positive(n int64) { out.intIfKnown(n, n > 0) }

func (out *record) intIfKnown(n int64, known bool) {
	if known {
		out.Int(n)
	} else {
		out.Empty()
	}
}

func (out *record) moneyIfKnown(amount invoice.Money, known bool) {
	if known && out.hasPrices() {
		out.Number(out.currency.Format(amount))
	} else {
		out.Empty()
	}
}
