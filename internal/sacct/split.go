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
	// Fields are too short for a search each to pay, so eight bytes are compared at a time.
	const ones, low7 = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	pattern := ones * uint64(delimiter[0])
	from, i := 0, 0
	for ; i+8 <= len(line); i += 8 {
		differs := binary.LittleEndian.Uint64([]byte(line[i:i+8])) ^ pattern
		// Leaves the top bit of each byte that is zero.
		for matches := ^((differs&low7 + low7) | differs | low7); matches != 0; matches &= matches - 1 {
			to := i + bits.TrailingZeros64(matches)/8
			fields, from = append(fields, line[from:to]), to+1
		}
	}
	for ; i < len(line); i++ {
		if line[i] == delimiter[0] {
			fields, from = append(fields, line[from:i]), i+1
		}
	}
	return append(fields, line[from:])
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
