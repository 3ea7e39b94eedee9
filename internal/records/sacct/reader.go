// Package sacct turns Slurm's records of jobs, however they were saved, into runs.
//
// There are four formats: the table of sacct --parsable (table.go), sacct --json (json.go), jobcomp/filetxt (jobcomp.go)
// and slurmctld.log (log.go). The table is the one that must be fast: see parallel.go, split.go and cache.go. Whatever
// has to be assumed on the way is in assumptions.go.
package sacct

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"pcluster-accounting/internal/records/dedup"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm/jobid"
)

// Columns is what to ask sacct for. It holds no free text.
const Columns = "JobID,JobIDRaw,Cluster,User,UID,Account,Partition,QOS,State,Submit,Eligible,Start,End," +
	"ElapsedRaw,AllocCPUS,AllocTRES,NodeList,TotalCPU,MaxRSS,NTasks"

// Options say how to read.
type Options struct {
	// Saved means that a person saved the records, perhaps with --truncate, or in several time zones.
	Saved bool
	// Period is what the caller will sum. Nothing is assumed of runs outside it.
	Period usage.Period
	// Interval says whether it will sum each month or each day apart.
	Interval usage.Interval
	// Measures means that the caller will look at what the runs' steps used.
	Measures bool
	// Columns names, as sacct's --format does, the columns of a file that has no header.
	Columns string
	// Zone is that of times written without one. Nil means UTC.
	Zone *time.Location
	// Need is what the caller cannot do without: a source that lacks any of it is refused.
	Need usage.Fields
	// Skip is what the caller will not look at, and may be left empty where that saves time.
	Skip usage.Fields
	// Details asks for those of every run. Job asks for those of one job, with its steps.
	Details bool
	Job     uint32
}

// Reader reads any number of sources, and passes on each run once.
type Reader struct {
	options          Options
	emit             func(*usage.Run)
	sources          []*source
	counted          *dedup.Set
	accountSpellings *cache[string]
	span             usage.Span // of the period
	pulls            uint16
	held             heldRecords
	events           []logEvent // of every slurmctld.log, as a job may start in one and end in the next
	pauses           []logPause
}

// NewReader returns a Reader that calls emit, on the caller's goroutine, with each run.
// The Run is reused afterwards, so emit copies what it keeps; its strings stay valid.
func NewReader(options Options, emit func(*usage.Run)) *Reader {
	return &Reader{
		options: options, emit: emit, counted: dedup.NewSet(), accountSpellings: newAccountSpellings(),
		span: options.Period.Span(), held: heldRecords{inParts: map[jobid.ID]bool{}},
	}
}

// ReadFile reads the file at a path.
func (r *Reader) ReadFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(r.Read(path, file), file.Close())
}

// Read reads one source, of whichever format it turns out to be. A source that cannot be used gives
// a problem.List; a row that cannot be read is only recorded in its trust.Source.
func (r *Reader) Read(name string, in io.Reader) error {
	s := &source{Source: trust.Source{Name: name}, reader: r}
	r.sources = append(r.sources, s)
	file := &errorKeeper{Reader: in}
	s.nextPull()
	err := s.read(file)
	s.nextPull()
	if file.err != nil {
		return fmt.Errorf("cannot read %s: %w", name, file.err)
	}
	if err != nil {
		return s.asProblem(err)
	}
	return nil
}

// errorKeeper remembers a failure to read, to tell it from a fault in what was read.
type errorKeeper struct {
	io.Reader
	err error
}

func (k *errorKeeper) Read(buffer []byte) (int, error) {
	n, err := k.Reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		k.err = err
	}
	return n, err
}

// Finish passes on the runs that had to wait for every source, and tells what came of each source.
func (r *Reader) Finish() []trust.Source {
	held := r.held.joined()
	for i := range held {
		held[i].count()
	}
	for logged := range loggedRuns(r.events, r.pauses) {
		logged.source.Runs++
		logged.source.count(&logged.run, logged.source.pull.number)
	}
	r.held.records, r.events, r.pauses = nil, nil, nil
	r.assumeOfAll()
	sources := make([]trust.Source, len(r.sources))
	for i, s := range r.sources {
		sources[i] = s.Source
	}
	return sources
}
