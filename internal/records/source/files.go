package source

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"time"

	"pcluster-accounting/internal/pcluster/nodemap"
	"pcluster-accounting/internal/records/sacct"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/problem"
)

const standardInput = "standard input"

// Files are saved records of jobs.
type Files struct {
	// Paths names the files, and "-" is Stdin.
	Paths []string
	Stdin io.Reader
	// Columns and Zone are as in [sacct.Options].
	Columns string
	Zone    *time.Location
}

// Extent implements [Source]. An open edge stays open, so that every job in the files counts.
func (Files) Extent(period usage.Period) (usage.Period, error) { return period, nil }

// Layouts implements [Source]. Slurm's records do not name instance types.
func (Files) Layouts(context.Context, usage.Period) (nodemap.Lookup, error) { return nil, nil }

// Read implements [Source].
func (f Files) Read(ctx context.Context, request Request, emit func(*usage.Run)) (trust.Evidence, error) {
	evidence := trust.Evidence{Zone: cmp.Or(f.Zone, time.UTC).String()}
	options := sacct.Options{
		Saved: true, Period: request.Period, Interval: request.Interval, Measures: request.Steps, Columns: f.Columns, Zone: f.Zone,
		Need: request.Need, Skip: request.Skip, Details: request.WantsDetails(), Job: request.Job,
	}
	reader := sacct.NewReader(options, emit)
	for _, path := range sacct.BestFirst(f.Paths, options) {
		var err error
		if path == "-" {
			path = standardInput
			err = reader.Read(path, f.Stdin)
		} else {
			err = reader.ReadFile(path)
		}
		if ctx.Err() != nil {
			return evidence, ctx.Err()
		}
		if _, ok := errors.AsType[*fs.PathError](err); ok {
			return evidence, problem.Cannot("read", path, err)
		}
		if err != nil {
			return evidence, err
		}
	}
	for _, path := range f.Paths {
		if path == "-" {
			path = standardInput
		}
		evidence.Sources = append(evidence.Sources, filepath.Base(path))
	}
	evidence.AddSources(reader.Finish())
	return evidence, nil
}
