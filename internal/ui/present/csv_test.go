package present

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// countingDocument has blocks of unequal sizes, whose records count from 0.
func countingDocument() (document Document, want string) {
	section := Section{Columns: []Column{{Key: "n"}}}
	var lines strings.Builder
	next := 0
	for block := range 200 {
		from, count := next, block*37%500
		section.RecordBlocks = append(section.RecordBlocks, func(yield func(*Record) bool) {
			var record Record
			for n := from; n < from+count; n++ {
				record.Reset()
				record.Int(int64(n))
				if !yield(&record) {
					return
				}
			}
		})
		for range count {
			fmt.Fprintf(&lines, "%d,exact\n", next)
			next++
		}
	}
	return Document{Sections: []Section{section}, Verdict: Verdict{Level: "exact"}}, "n,trust\n" + lines.String()
}

func TestBlocksAreWrittenInOrder(t *testing.T) {
	document, want := countingDocument()
	var got strings.Builder
	if err := document.WriteCSV(&got); err != nil || got.String() != want {
		t.Errorf("got %d bytes and %v, want the %d bytes in order", got.Len(), err, len(want))
	}
}

type fullDisk struct{}

var errFull = errors.New("the disk is full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestAFailureToWriteABlockIsReturned(t *testing.T) {
	document, _ := countingDocument()
	if err := document.WriteCSV(fullDisk{}); !errors.Is(err, errFull) {
		t.Errorf("got %v", err)
	}
}
