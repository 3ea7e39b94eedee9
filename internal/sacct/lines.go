package sacct

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"
)

const (
	blockSize = 128 << 10
	// maxLine is Slurm's own limit on a submit line, with room for the other columns.
	maxLine = 2 << 20
)

var errLongLine = errors.New("this line is over 2 MiB long, so it is no record of a job")

// blocks yields the text in pieces that end at the end of a line. An error comes last.
func blocks(in io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		var buffer bytes.Buffer
		for {
			_, err := io.CopyN(&buffer, in, blockSize)
			if errors.Is(err, io.EOF) {
				yield(buffer.String(), nil)
				return
			}
			whole := buffer.Next(bytes.LastIndexByte(buffer.Bytes(), '\n') + 1)
			if !yield(string(whole), nil) {
				return
			}
			if buffer.Len() > maxLine {
				err = errLongLine
			}
			if err != nil {
				yield("", err)
				return
			}
		}
	}
}

// eachLine calls visit with each line, while the source keeps count of them.
func (s *source) eachLine(in io.Reader, visit func(line string)) error {
	for block, err := range blocks(in) {
		if err != nil {
			return err
		}
		for line := range strings.Lines(block) {
			s.line++
			visit(trimLineEnd(line))
		}
	}
	return nil
}

// trimLineEnd also drops the Ctrl-Z with which DOS programs end a file.
func trimLineEnd(line string) string {
	for line != "" && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r' || line[len(line)-1] == 0x1a) {
		line = line[:len(line)-1]
	}
	return line
}
