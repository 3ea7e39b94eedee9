package clusterconfig

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"pcluster-accounting/internal/slurm/slurmtext"
)

const weightsKey = "TRESBillingWeights"

// weighBilling makes a job's billing TRES its hourly cost: the node's rate times the largest
// part that the job takes of its CPUs, its GPUs or its scheduled memory.
func (r *renderer) weighBilling() {
	r.addToSlurmList("PriorityFlags", "MAX_TRES")
	all := r.nodeKinds()
	for _, p := range r.partitions() {
		kinds, hasOthers := r.kindsIn(p.nodes, all)
		switch {
		case slices.ContainsFunc(kinds, func(k nodeKind) bool { return !k.isPriced() }):
			// That has been reported.
		case hasOthers && !p.setting(weightsKey).IsNull():
			// Only the base can tell what nodes outside the queues cost.
		case len(kinds) > 0:
			// Any nodes outside the queues have no rate, so they get the weights of the others.
			r.weighPartition(p, kinds)
		case !p.isQueue:
			r.warnOfUnpricedPartition(p)
		}
	}
}

func (r *renderer) weighPartition(p partition, kinds []nodeKind) {
	prices := nearestPrices(kinds)
	if found := p.fill(weightsKey, prices.weights()); found.Text() != prices.weights() {
		r.problems.Errorf(found.Position(), "%s is %s, but budgets in money need %s, from the billing rates; remove it",
			weightsKey, found.Describe(), prices.weights())
	}
	if misses := prices.worstMisses(kinds); len(misses) > 0 {
		r.warnUnlessAccepted("mixed-prices/"+p.name, p.position, fmt.Sprintf(
			"Slurm has one set of prices for all nodes of %s, so budgets count %s; give differently priced types their own queues",
			p.name, strings.Join(misses, ", and ")))
	}
}

func (r *renderer) warnOfUnpricedPartition(p partition) {
	if p.setting(weightsKey).IsNull() {
		r.problems.Warnf(p.position,
			"no node of the partition %s is found in a queue, so its jobs are almost free to budgets in money; "+
				"add %s: CPU=N to it, where N is %d times the hourly price of a CPU, or 0", p.name, weightsKey, slurmtext.BillingPerMoney)
	}
}

// The TRES that have a price, as TRESBillingWeights names them. GPUs can also have one by type.
const (
	cpuTRES    = "CPU"
	memoryTRES = "Mem"
	gpuTRES    = "GRES/gpu"
)

// size returns how much a node has of each TRES that it can be priced by. Memory is in GiB.
func (k nodeKind) size() map[string]float64 {
	size := map[string]float64{cpuTRES: float64(k.CPUs)}
	if k.MemoryScheduled {
		size[memoryTRES] = float64(k.MemoryMiB-k.ReservedMiB) / 1024
	}
	if k.GPUs > 0 {
		size[gpuTRES] = float64(k.GPUs)
	}
	if k.GPUs > 0 && k.gpuType != "" {
		size[gpuTRES+":"+k.gpuType] = float64(k.GPUs)
	}
	return size
}

// prices holds the hourly price of one unit of each TRES. Slurm counts a job at the dearest of its TRES.
// A job that names no type of GPU may start if its budget covers the cheapest type.
type prices map[string]float64

// nearestPrices starts from each TRES's lowest price on any of the nodes, at which no job counts for more than it costs.
// Where a whole node would then count for less than its rate, it raises the one price that has the least far to go.
// So no whole node counts for less than its rate, and the one that counts for most over its rate is as near as it can be.
func nearestPrices(kinds []nodeKind) prices {
	lowest := prices{}
	for _, k := range kinds {
		for tres, amount := range k.size() {
			if known, ok := lowest[tres]; !ok || k.dearest.hourly/amount < known {
				lowest[tres] = k.dearest.hourly / amount
			}
		}
	}
	nearest := maps.Clone(lowest)
	for _, k := range kinds {
		size := k.size()
		tres := slices.MaxFunc(slices.Sorted(maps.Keys(size)), func(a, b string) int {
			return cmp.Compare(lowest[a]*size[a], lowest[b]*size[b])
		})
		nearest[tres] = max(nearest[tres], k.dearest.hourly/size[tres])
	}
	return nearest
}

// weights writes the prices as a value of TRESBillingWeights.
func (p prices) weights() string {
	weight := func(tres string) float64 { return math.Round(p[tres] * slurmtext.BillingPerMoney) }
	var items []string
	for _, tres := range []string{cpuTRES, memoryTRES, gpuTRES} {
		if _, ok := p[tres]; ok {
			items = append(items, fmt.Sprintf("%s=%.0f%s", tres, weight(tres), map[string]string{memoryTRES: "G"}[tres]))
		}
	}
	for _, tres := range slices.Sorted(maps.Keys(p)) {
		if strings.HasPrefix(tres, gpuTRES+":") && weight(tres) > weight(gpuTRES) {
			items = append(items, fmt.Sprintf("%s=%.0f", tres, weight(tres)))
		}
	}
	return strings.Join(items, ",")
}

// tolerance is the factor within which a job's count is taken for its cost.
const tolerance = 1.02

// worstMisses describes the job that counts for most over its cost, and the one that counts for most under it.
// An invoice charges a node's whole rate to a job that fills any one of its TRES.
func (p prices) worstMisses(kinds []nodeKind) []string {
	var over, under string
	highest, lowest := tolerance, 1/tolerance
	for _, k := range kinds {
		counted := map[string]float64{}
		for tres, amount := range k.size() {
			untyped, _, _ := strings.Cut(tres, ":")
			counted[untyped] = max(counted[untyped], p[tres]*amount)
		}
		if whole := slices.Max(slices.Collect(maps.Values(counted))); whole > highest*k.cheapest.hourly {
			highest = whole / k.cheapest.hourly
			over = fmt.Sprintf("a whole %s at %s", k.cheapest.name, inPlaceOf(whole, k.cheapest))
		}
		for _, tres := range slices.Sorted(maps.Keys(counted)) {
			if counted[tres] < lowest*k.dearest.hourly {
				lowest = counted[tres] / k.dearest.hourly
				words := map[string]string{cpuTRES: "CPUs", memoryTRES: "memory", gpuTRES: "GPUs"}[tres]
				under = fmt.Sprintf("a job that fills only the %s of one %s at %s", words, k.dearest.name, inPlaceOf(counted[tres], k.dearest))
			}
		}
	}
	return slices.DeleteFunc([]string{over, under}, func(miss string) bool { return miss == "" })
}

func inPlaceOf(counted float64, rate typeRate) string {
	decimals := 2
	if min(counted, rate.hourly) < 0.5 {
		decimals = 4
	}
	return fmt.Sprintf("%.*f an hour, not %.*f", decimals, counted, decimals, rate.hourly)
}
