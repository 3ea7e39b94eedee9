package sacct

import (
	"encoding/binary"
	"math/bits"
	"strings"
)

// split appends a line's fields.
func split(fields []string, line, delimiter string) []string {
	if len(delimiter) > 1 {
		return append(fields, strings.Split(line, delimiter)...)
	}
	from := 0
	var chunk [64]byte
	for base := 0; base < len(line); base += len(chunk) {
		length := copy(chunk[:], line[base:])
		for places := find(&chunk, delimiter[0]) & (1<<length - 1); places != 0; places &= places - 1 {
			to := base + bits.TrailingZeros64(places)
			fields, from = append(fields, line[from:to]), to+1
		}
	}
	return append(fields, line[from:])
}

// find sets a bit for each place at which a byte stands. Fields are too short for a search
// each to pay, so this compares eight bytes at a time, and with no branch.
func find(chunk *[64]byte, b byte) (places uint64) {
	const ones, low7, gather = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f, 0x0002040810204081
	pattern := ones * uint64(b)
	for i := 0; i <= 56; i += 8 {
		differs := binary.LittleEndian.Uint64(chunk[i:]) ^ pattern
		equal := ^((differs&low7 + low7) | differs | low7) // the top bit of each byte that is zero
		places = places>>8 | equal*gather>>56<<56
	}
	return places
}

// splitQuoted is split for a line in which a spreadsheet may have quoted fields.
// It reports false if a quote is left open.
func splitQuoted(fields []string, line, delimiter string) ([]string, bool) {
	for more := true; more; {
		var field string
		if rest, ok := strings.CutPrefix(strings.TrimLeft(line, " "), `"`); ok && line[0] != delimiter[0] {
			length := quotedLength(rest)
			if length < 0 {
				return fields, false
			}
			var after string
			after, line, more = strings.Cut(rest[length+1:], delimiter)
			field = strings.ReplaceAll(rest[:length], `""`, `"`) + after
		} else {
			field, line, more = strings.Cut(line, delimiter)
		}
		fields = append(fields, field)
	}
	return fields, true
}

// quotedLength finds the closing quote, passing over doubled ones. It is -1 if there is none.
func quotedLength(text string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '"' {
			if !strings.HasPrefix(text[i+1:], `"`) {
				return i
			}
			i++
		}
	}
	return -1
}
