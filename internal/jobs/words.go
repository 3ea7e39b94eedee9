package jobs

import (
	"fmt"
	"math"
	"strings"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/present"
)

const neverCameUp = "nodes never came up"

// status says how a run ended, or what it is doing, in a word or three.
func (r *run) status() string {
	if r.NeverCameUp() {
		return neverCameUp
	}
	return usage.StateInWords(r.State)
}

var endings = map[string]string{
	"COMPLETED":     "It finished with no error.",
	"OUT_OF_MEMORY": "It ran out of memory, and was stopped.",
	"NODE_FAIL":     "A node was lost while it ran, as happens when AWS takes back a Spot Instance.",
	"BOOT_FAIL":     "Its nodes failed to boot.",
	"PREEMPTED":     "It was stopped to make room for a job of higher priority.",
	"DEADLINE":      "It could not finish before its deadline.",
	"REQUEUED":      "It was requeued: stopped, and put back in the queue to run again.",
	"RESIZING":      "It changed its size, and went on as another run.",
	"REVOKED":       "It ran on another cluster instead.",
	"PENDING":       "It was waiting to start.",
	"CONFIGURING":   "It was waiting for its nodes to boot.",
	"RUNNING":       "It was still running.",
	"SUSPENDED":     "It was suspended.",
}

// ending is status as a sentence. It is empty if the state is not known.
func (r *run) ending() string {
	switch limit := r.details.TimeLimit; {
	case r.NeverCameUp():
		return "Its nodes never came up, so it did not run and is not charged."
	case r.State == "CANCELLED" && !r.Started():
		return "It was cancelled before it started."
	case r.State == "CANCELLED":
		return "It was cancelled while it ran."
	case r.State == "TIMEOUT" && limit > 0:
		return "It timed out: it reached its time limit of " + present.Duration(limit) + ", and was stopped."
	case r.State == "TIMEOUT":
		return "It timed out: it reached its time limit, and was stopped."
	case r.State == "FAILED":
		return failure(r.exit())
	default:
		return endings[r.State]
	}
}

// signalNames are Linux's, whatever this program runs on.
var signalNames = map[int]string{
	1: "hang-up", 2: "interrupt", 4: "illegal instruction", 6: "abort", 7: "bus error", 8: "arithmetic error", 9: "kill",
	11: "segmentation fault", 13: "broken pipe", 15: "terminate",
}

func failure(exit *usage.Exit) string {
	switch {
	case exit == nil || *exit == usage.Exit{}:
		return "It failed."
	case exit.Signal == 0:
		return fmt.Sprintf("It failed with exit code %d.", exit.Code)
	case signalNames[exit.Signal] != "":
		return fmt.Sprintf("It was killed by signal %d (%s).", exit.Signal, signalNames[exit.Signal])
	default:
		return fmt.Sprintf("It was killed by signal %d.", exit.Signal)
	}
}

// exit is nil for a run that has not ended or never started, for which sacct prints 0:0.
func (r *run) exit() *usage.Exit {
	if !r.Started() || !r.Ended() {
		return nil
	}
	return r.details.Exit
}

// signal is zero if there was none. What sacct shows in its place for a lack of memory, 125, is no signal.
func signal(exit *usage.Exit) int {
	const highestSignal = 64
	if exit == nil || exit.Signal > highestSignal {
		return 0
	}
	return exit.Signal
}

// advice is one sentence on what to change, or empty where that is not clear.
func (r *run) advice() string {
	const commandNotFound = 127
	switch exit := r.exit(); {
	case r.NeverCameUp():
		return "AWS may have had no such instances to spare: try again later or in another queue, and tell the administrators if it lasts."
	case r.State == "OUT_OF_MEMORY" && r.Memory > 0:
		return "Ask for more memory than the " + present.Size(r.Memory) + " that it had in all, with --mem or --mem-per-cpu."
	case r.State == "OUT_OF_MEMORY":
		return "Ask for more memory with --mem, or run it on nodes that have more."
	case r.State == "TIMEOUT":
		return "Ask for more time with --time, or have it save its work so that another job can go on from there."
	case r.State == "NODE_FAIL":
		return "Have it save its work as it goes, so that a new run need not start over."
	case r.State == "FAILED" && exit != nil && exit.Code == commandNotFound:
		return "A shell exits with 127 when it cannot find a command: check the script's paths and modules."
	case r.GPUsIdle():
		return "Its GPUs were never seen working: check that the program uses them, or ask for none."
	case r.State == "COMPLETED":
		return r.adviceOnSize()
	default:
		return ""
	}
}

// adviceOnSize is only for a run that finished: one that was stopped may not have reached its real work.
func (r *run) adviceOnSize() string {
	const (
		shortRun    = 10 * 60
		smallMemory = 8 << 30
	)
	// A job with GPUs mostly waits for them, and pays by its share of those.
	if r.Elapsed < shortRun || r.GPUs > 0 {
		return ""
	}
	if used, measured := r.CPUEfficiency(); measured && used < 0.5 && r.CPUs > 1 {
		busy := math.Ceil(used * float64(r.CPUs))
		return fmt.Sprintf("On average it kept at most %.0f of its %d CPUs busy: ask for fewer.", busy, r.CPUs)
	}
	if peak := r.Used.PeakMemory; peak > 0 && peak < r.Memory/4 && r.Memory >= smallMemory {
		return "It was never seen to use a quarter of its " + present.Size(r.Memory) + " of memory: ask for less."
	}
	return ""
}

// describeSize writes resources as in "4 CPUs, 1 GPU, 16 GiB of memory, 1 node".
func describeSize(r usage.Resources) string {
	var parts []string
	if r.CPUs > 0 {
		parts = append(parts, present.Plural(r.CPUs, "CPU"))
	}
	if r.GPUs > 0 {
		parts = append(parts, present.Plural(r.GPUs, "GPU"))
	}
	if r.Memory > 0 {
		parts = append(parts, present.Size(r.Memory)+" of memory")
	}
	if r.Nodes > 0 {
		parts = append(parts, present.Plural(r.Nodes, "node"))
	}
	return strings.Join(parts, ", ")
}

// askedFor describes the request, or is empty if that is not known.
func (r *run) askedFor() string {
	asked := describeSize(r.details.Requested)
	if r.details.TimeLimit > 0 {
		asked = strings.TrimPrefix(asked+", up to "+present.Duration(r.details.TimeLimit), ", ")
	}
	return asked
}

// describeGPUUse is empty for a run that held none.
func (r *run) describeGPUUse() string {
	switch peak := r.details.GPUPeak; {
	case r.GPUs == 0 || !r.Started():
		return ""
	case peak == nil:
		return "not measured"
	case r.GPUsIdle():
		return "never seen working"
	default:
		return fmt.Sprintf("peaks of %.0f%% busy and %s of memory, for each GPU; Slurm keeps no mean", peak.Percent, present.Size(peak.Memory))
	}
}
