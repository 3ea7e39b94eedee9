package sacct

import (
	"io"
	"runtime"
	"strings"
	"sync"
)

// batch is a block of lines, each read as if it were a whole row. Nearly all are; the rest are left
// for the one goroutine that sees the lines in order.
type batch struct {
	block  string
	lines  []parsedLine
	rows   []row // of the lines that have no fault
	parsed chan struct{}
}

type parsedLine struct {
	text  string
	fault error
}

func (b *batch) parse(p *rowParser) {
	b.lines, b.rows = b.lines[:0], b.rows[:0]
	for text := range strings.Lines(b.block) {
		text = trimLineEnd(text)
		b.rows = append(b.rows, row{})
		fault := p.parse(text, &b.rows[len(b.rows)-1])
		if fault != nil {
			b.rows = b.rows[:len(b.rows)-1]
		}
		b.lines = append(b.lines, parsedLine{text, fault})
	}
	b.parsed <- struct{}{}
}

// parseInParallel parses blocks on several cores, and hands them to use in their order.
func parseInParallel(in io.Reader, newParser func() *rowParser, use func(*batch) error) error {
	workers := min(runtime.GOMAXPROCS(0), 4) // more would wait for use
	inFlight := 4 * workers
	work := make(chan *batch, inFlight)
	var running sync.WaitGroup
	defer running.Wait()
	defer close(work)
	for range workers {
		running.Go(func() {
			p := newParser()
			for b := range work {
				b.parse(p)
			}
		})
	}

	var queue []*batch
	var readErr error
	for block, err := range blocks(in) {
		if readErr = err; err != nil {
			break
		}
		b := &batch{parsed: make(chan struct{}, 1)}
		if len(queue) == inFlight { // finish with the oldest, and reuse its memory
			b, queue = queue[0], queue[1:]
			<-b.parsed
			if err := use(b); err != nil {
				return err
			}
		}
		b.block, queue = block, append(queue, b)
		work <- b
	}
	for _, b := range queue {
		<-b.parsed
		if err := use(b); err != nil {
			return err
		}
	}
	return readErr
}
