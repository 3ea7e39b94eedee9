package usage

import "math/bits"

// Span is the seconds since 1970 from From up to, but not including, To.
type Span struct{ From, To int64 }

// Holds reports whether a second lies in the span.
func (s Span) Holds(t int64) bool { return s.From <= t && t < s.To }

// Within returns the part of the span that lies in another.
func (s Span) Within(other Span) Span { return Span{max(s.From, other.From), min(s.To, other.To)} }

// Overlaps reports whether two spans have a second in common.
func (s Span) Overlaps(other Span) bool { return max(s.From, other.From) < min(s.To, other.To) }

// Until returns when the run ended, or else how far it had come when it was last seen.
func (r *Run) Until() int64 {
	if r.End > r.Start {
		return r.End
	}
	return r.Start + r.Elapsed
}

// Seconds returns how long the run held its resources within a span. However a time is cut up, the
// seconds of the parts add up to those of the whole.
func (r *Run) Seconds(s Span) int64 {
	if !r.Started() || s.From >= s.To {
		return 0
	}
	return r.heldBy(s.To) - r.heldBy(s.From)
}

// heldBy returns for how many seconds the run had held its resources by a time. A record tells how
// long a run was suspended but not when, so the suspension is spread evenly.
func (r *Run) heldBy(t int64) int64 {
	switch until := r.Until(); {
	case t <= r.Start || r.Elapsed <= 0:
		return 0
	case t >= until:
		return r.Elapsed
	default:
		// Elapsed * (t-Start) / (until-Start), in 128 bits so that the product cannot overflow.
		high, low := bits.Mul64(uint64(r.Elapsed), uint64(t-r.Start))
		held, _ := bits.Div64(high, low, uint64(until-r.Start))
		return int64(held)
	}
}

// WasSuspended reports whether a run that started held its resources for only a part of its time.
func (r *Run) WasSuspended() bool { return r.Until()-r.Start != r.Elapsed }

// BeginsIn reports whether the run counts as a job of that span. Each run does so in only one of several adjacent spans.
func (r *Run) BeginsIn(s Span) bool { return r.Started() && !r.Continued && s.Holds(r.Start) }

// CarriesOverInto reports whether a run that began earlier goes on into a span. Of a run's parts, only one does.
func (r *Run) CarriesOverInto(s Span) bool {
	if r.Continued && r.Start == s.From {
		return r.End != r.Start // even if it was suspended throughout this part
	}
	return r.Start < s.From && r.Seconds(s) > 0
}

// Cut returns what the run used within a span.
func (r *Run) Cut(s Span) Amount {
	seconds := r.Seconds(s)
	a := Amount{CPUSeconds: seconds * r.CPUs, GPUSeconds: seconds * r.GPUs}
	if r.BeginsIn(s) {
		a.Jobs = 1
	}
	return a
}

// Amount is a sum of usage.
type Amount struct {
	Jobs       int64 `json:"jobs"`
	CPUSeconds int64 `json:"cpu_seconds"`
	GPUSeconds int64 `json:"gpu_seconds,omitempty"` // 0 may mean that GPUs were not tracked
}

// Add adds another amount.
func (a *Amount) Add(b Amount) {
	a.Jobs += b.Jobs
	a.CPUSeconds += b.CPUSeconds
	a.GPUSeconds += b.GPUSeconds
}
