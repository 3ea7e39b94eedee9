package source

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"time"

	"pcluster-accounting/internal/sacct"
	"pcluster-accounting/internal/trust"
	"pcluster-accounting/internal/usage"
)

// Files are saved records of jobs.
type Files struct {
	// Paths names the files, and "-" is Stdin.
	Paths []string
	Stdin io.Reader
	// Columns and Zone are as in [sacct.Options].
	Columns string
	Zone    *time.Location
}

// Read implements [Source].
func (f Files) Read(ctx context.Context, request Request, emit func(*usage.Run)) (trust.Evidence, error) {
	evidence := trust.Evidence{Zone: cmp.Or(f.Zone, time.UTC).String()}
	reader := sacct.NewReader(sacct.Options{Columns: f.Columns, Zone: f.Zone, Need: request.Need, Skip: request.Skip}, emit)
	for _, path := range f.Paths {
		var err error
		if path == "-" {
			path = "standard input"
			err = reader.Read(path, f.Stdin)
		} else {
			err = reader.ReadFile(path)
		}
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return evidence, err
		}
		evidence.Sources = append(evidence.Sources, filepath.Base(path))
	}
	evidence.AddSources(reader.Finish())
	return evidence, nil
}
