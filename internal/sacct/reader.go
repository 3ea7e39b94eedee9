// Package sacct turns Slurm's records of jobs, however they were saved, into runs.
package sacct

import (
	"errors"
	"io"
	"os"
	"time"

	"pcluster-accounting/internal/usage"
)

// Columns is what to ask sacct for. It holds no free text.
const Columns = "JobID,JobIDRaw,Cluster,User,UID,Account,Partition,QOS,State,Submit,Eligible,Start,End," +
	"ElapsedRaw,AllocCPUS,AllocTRES,NodeList,TotalCPU,MaxRSS,NTasks"

// Options say how to read.
type Options struct {
	// Columns names, as sacct's --format does, the columns of a file that has no header.
	Columns string
	// Zone is that of times written without one. Nil means UTC.
	Zone *time.Location
	// Need is what the caller cannot do without: a source that lacks any of it is refused.
	Need usage.Fields
}

// Reader reads any number of sources, and passes on each run once.
type Reader struct {
	options Options
	emit    func(*usage.Run)
	sources []usage.Source
}

// NewReader returns a Reader that calls emit, on the caller's goroutine, with each run.
// The Run is reused afterwards, so emit copies what it keeps; its strings stay valid.
func NewReader(options Options, emit func(*usage.Run)) *Reader {
	return &Reader{options: options, emit: emit}
}

// ReadFile reads the file at a path.
func (r *Reader) ReadFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(r.Read(path, file), file.Close())
}

// Read reads one source, of whichever format and encoding it turns out to be. A source that cannot
// be used gives a problem.List; a row that cannot be read is only recorded in its usage.Source.
func (r *Reader) Read(name string, in io.Reader) error {
	return errors.ErrUnsupported
}

// Finish passes on the runs that no source saw end, and tells what came of each source.
func (r *Reader) Finish() []usage.Source {
	return r.sources
}
