package report

import (
	"math"

	"pcluster-accounting/internal/records/usage"
)

const mebibyte = 1 << 20

// sums is the running total of one row.
type sums struct {
	usage.Amount
	memory      int64 // MiB seconds
	carriedOver int64

	failed, timedOut, outOfMemory int64
	waited                        ratio // seconds per job
	cpuUse, memoryUse             ratio // used per allocated, of the runs that were measured

	// If every run lacks what a figure needs, that figure is unknown rather than 0.
	runs, withoutTRES, withoutMemory, withoutState int64
}

type ratio struct{ part, whole float64 }

func (r *ratio) add(part, whole float64) {
	r.part += part
	r.whole += whole
}

// value returns the ratio to four decimals, or nil if nothing was measured.
func (r ratio) value() *float64 {
	if r.whole == 0 {
		return nil
	}
	return new(math.Round(r.part/r.whole*1e4) / 1e4)
}

func (s *sums) add(p runPart) {
	r, seconds := p.run, p.run.Seconds(p.span)
	s.runs++
	s.GPUSeconds += seconds * p.gpus
	if p.onlyGPUs {
		return
	}
	s.CPUSeconds += seconds * r.CPUs
	s.memory += seconds * (r.Memory / mebibyte)
	if r.Lacks.Has(usage.FieldTRES) {
		s.withoutTRES++
	}
	if r.Memory == 0 { // as on a cluster that schedules by CPUs alone
		s.withoutMemory++
	}
	if r.Lacks.Has(usage.FieldState) {
		s.withoutState++
	}
	if !p.laterNode {
		s.count(r, p.span)
	}
	if r.Used != (usage.Used{}) && r.Ended() && seconds > 0 { // a running job's steps have not reported yet
		s.addUse(r, float64(seconds))
	}
}

func (s *sums) addSums(other sums) {
	s.Add(other.Amount)
	s.memory += other.memory
	s.carriedOver += other.carriedOver
	s.failed += other.failed
	s.timedOut += other.timedOut
	s.outOfMemory += other.outOfMemory
	s.waited.add(other.waited.part, other.waited.whole)
	s.cpuUse.add(other.cpuUse.part, other.cpuUse.whole)
	s.memoryUse.add(other.memoryUse.part, other.memoryUse.whole)
	s.runs += other.runs
	s.withoutTRES += other.withoutTRES
	s.withoutMemory += other.withoutMemory
	s.withoutState += other.withoutState
}

// count counts a run as a job of the span, or as one that was carried over into it.
func (s *sums) count(r *usage.Run, span usage.Span) {
	if r.BeginsIn(span) {
		s.addJob(r)
	} else if r.CarriesOverInto(span) {
		s.carriedOver++
	}
}

func (s *sums) addJob(r *usage.Run) {
	s.Jobs++
	switch r.State {
	case "FAILED":
		s.failed++
	case "TIMEOUT":
		s.timedOut++
	case "OUT_OF_MEMORY":
		s.outOfMemory++
	}
	if seconds, known := r.Wait(); known {
		s.waited.add(float64(seconds), 1)
	}
}

// addUse adds what a run's steps used, weighted by the run's seconds in the period.
func (s *sums) addUse(r *usage.Run, seconds float64) {
	if r.Used.CPUMillis > 0 {
		s.cpuUse.add(float64(r.Used.CPUMillis)/1000*seconds/float64(r.Elapsed), seconds*float64(r.CPUs))
	}
	if r.Used.PeakMemory > 0 && r.Memory > 0 {
		s.memoryUse.add(seconds*float64(r.Used.PeakMemory), seconds*float64(r.Memory))
	}
}

// Figures are the sums of a row, or of all rows. What is unknown is null, never 0.
type Figures struct {
	// Jobs counts the runs that started in the period, and CarriedOver those that were already running when it began.
	Jobs             int64  `json:"jobs"`
	CarriedOver      int64  `json:"carried_over_jobs"`
	CPUSeconds       int64  `json:"cpu_seconds"`
	GPUSeconds       *int64 `json:"gpu_seconds"`
	MemoryMiBSeconds *int64 `json:"memory_mib_seconds"`

	Failed      *int64 `json:"failed_jobs"`
	TimedOut    *int64 `json:"timed_out_jobs"`
	OutOfMemory *int64 `json:"out_of_memory_jobs"`

	MeanWaitSeconds  *float64 `json:"mean_wait_seconds"`
	CPUEfficiency    *float64 `json:"cpu_efficiency"`
	MemoryEfficiency *float64 `json:"memory_efficiency"`
}

func (s sums) figures(gpusTracked bool) Figures {
	f := Figures{
		Jobs: s.Jobs, CarriedOver: s.carriedOver, CPUSeconds: s.CPUSeconds,
		MeanWaitSeconds: s.waited.value(), CPUEfficiency: s.cpuUse.value(), MemoryEfficiency: s.memoryUse.value(),
	}
	if gpusTracked && (s.runs == 0 || s.withoutTRES < s.runs) {
		f.GPUSeconds = &s.GPUSeconds
	}
	if s.runs == 0 || s.withoutMemory < s.runs {
		f.MemoryMiBSeconds = &s.memory
	}
	if s.runs == 0 || s.withoutState < s.runs {
		f.Failed, f.TimedOut, f.OutOfMemory = &s.failed, &s.timedOut, &s.outOfMemory
	}
	return f
}
