package invoice

// Doubts is a set of reasons why a charge is an estimate.
type Doubts uint16

const (
	onSpot Doubts = 1 << iota
	severalTypes
	unrecordedLayout
	largerThanNode
	unknownGPUs
	suspended
	unevenNodes
	inexactSource
	maybeRunaway
	unpricedInRemainder
)

var doubtTexts = []string{
	"Spot prices change by the hour, and the rate is a fixed one",
	"a compute resource has several instance types and Slurm does not record which one ran, so the lowest of their rates is used",
	"some jobs ran before the cluster's configuration was recorded, so the next recorded one is used",
	"some jobs held more CPUs or GPUs than the configuration gives their nodes, so it may not be the one that they ran under",
	"GPUs or memory may have gone unrecorded for some jobs on nodes that share them out, so CPUs alone decide those shares",
	"some jobs were suspended and Slurm does not say when, so the time that they ran is fitted around the other jobs of their nodes",
	"Slurm does not record how a job is divided among its nodes, and an even division overfilled a shared node",
	"the source of the job records is not exact",
	"some jobs, or others on their nodes, have no recorded end, and may have stopped long before they were last seen",
	"the remainder includes the cost of usage that has no price",
}

// texts returns a clause for each reason.
func (d Doubts) texts() []string {
	texts := []string{}
	for bit, text := range doubtTexts {
		if d&(1<<bit) != 0 {
			texts = append(texts, text)
		}
	}
	return texts
}
