package slurm

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// clockLayout is how Slurm's commands read and print a time, which for ours is always in UTC.
const clockLayout = "2006-01-02T15:04:05"

// clockTime returns the zero time for words such as Unknown, None and N/A.
func clockTime(text string) time.Time {
	t, _ := time.Parse(clockLayout, text)
	return t
}

// fields runs a command that prints lines of n fields between bars. Only the last may be free text.
func (c Client) fields(ctx context.Context, n int, name string, args ...string) ([][]string, error) {
	text, err := c.run(ctx, name, args...)
	if err != nil {
		return nil, err
	}
	return splitFields(name, text, n)
}

func splitFields(name, text string, n int) ([][]string, error) {
	var lines [][]string
	for line := range strings.Lines(text) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "|", n)
		if len(fields) != n {
			return nil, fmt.Errorf("%s printed %q in place of %d fields", name, line, n)
		}
		lines = append(lines, fields)
	}
	return lines, nil
}
