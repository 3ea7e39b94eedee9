package sacct

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"pcluster-accounting/internal/usage"
)

var errAmbiguous = errors.New("the delimiter occurs within a value, and the row can be read in more than one way; " +
	"leave free text such as JobName out of sacct --format, or choose another --delimiter")

// maxReadings bounds the work that one row can cause.
const maxReadings = 5000

// parseSurplus reads a row with more pieces than columns, as sacct escapes nothing. It tries each
// way to share the surplus among the columns that may hold the delimiter, and believes the row
// only if all the ways that make sense agree.
func (p *rowParser) parseSurplus(r *row) error {
	surplus := len(p.pieces) - len(p.names)
	tooMany := fmt.Errorf("the row has %d columns, not %d", len(p.pieces), len(p.names))
	if len(p.elastic) == 0 && strings.Join(p.pieces[len(p.names):], "") == "" {
		return p.parseFields(p.pieces, r)
	}
	defer func(skip usage.Fields) { p.skip = skip }(p.skip)
	p.skip = 0 // every column is evidence here
	var reading row
	var found, ambiguous bool
	tries, fields := 0, make([]string, 0, len(p.names)+1)
	share(make([]int, len(p.elastic)), 0, surplus, func(shares []int) bool {
		tries++
		if fields = p.join(fields[:0], shares); p.makesSense(fields, &reading) {
			ambiguous = found && !reflect.DeepEqual(*r, reading)
			*r, found = reading, true
		}
		ambiguous = ambiguous || tries*(1+len(p.pieces)/200) > maxReadings
		return !ambiguous
	})
	switch {
	case ambiguous:
		return errAmbiguous
	case !found:
		return tooMany
	}
	return nil
}

// makesSense reads one candidate, more strictly than a row that leaves no doubt.
func (p *rowParser) makesSense(fields []string, r *row) bool {
	if p.parseFields(fields, r) != nil {
		return false
	}
	if !r.mayBeJob() {
		p.readJob(r) // a step's other columns are of no use, except as evidence
	}
	tres := p.field(allocTRES)
	cutShort := tres != "" && !strings.Contains(tres, "node=") && slices.ContainsFunc(p.pieces, isNodeCount)
	return p.err == nil && !cutShort
}

func isNodeCount(piece string) bool { return strings.HasPrefix(piece, "node=") }

// share visits each way to spread a surplus over shares[from:], until visit returns false.
func share(shares []int, from, surplus int, visit func([]int) bool) bool {
	if from == len(shares) {
		return surplus > 0 || visit(shares)
	}
	least := 0
	if from == len(shares)-1 {
		least = surplus
	}
	for shares[from] = least; shares[from] <= surplus; shares[from]++ {
		if !share(shares, from+1, surplus-shares[from], visit) {
			return false
		}
	}
	return true
}

// join appends the fields that result when each elastic column takes its share of the surplus.
func (p *rowParser) join(fields []string, shares []int) []string {
	rest := p.pieces
	for i, place := range p.elastic {
		plain := place - len(fields)
		fields = append(fields, rest[:plain]...)
		fields = append(fields, strings.Join(rest[plain:plain+shares[i]+1], p.delimiter))
		rest = rest[plain+shares[i]+1:]
	}
	return append(append(fields, rest...), "")
}
