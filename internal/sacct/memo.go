package sacct

import (
	"encoding/binary"
	"strings"
)

// memo remembers what a function made of each text, as most values recur from row to row.
// It is a cache of fixed size, since a map took a third of the time to read a row.
type memo[T any] struct {
	parse func(string) (T, error)
	sets  [1 << memoBits][2]memoEntry[T] // the newer entry first
}

const memoBits = 11

type memoEntry[T any] struct {
	text  string
	value T
}

func newMemo[T any](parse func(string) (T, error)) *memo[T] { return &memo[T]{parse: parse} }

// get gives the zero value for an empty text.
func (m *memo[T]) get(text string) (value T, err error) {
	if text == "" {
		return value, nil
	}
	set := &m.sets[hash(text)>>(64-memoBits)]
	if set[0].text == text {
		return set[0].value, nil
	}
	if set[1].text == text {
		return set[1].value, nil
	}
	if value, err = m.parse(text); err == nil && len(text) < 256 {
		set[0], set[1] = memoEntry[T]{strings.Clone(text), value}, set[0]
	}
	return value, err
}

// hash is quick rather than good: a collision costs only a parse. Its top bits are the best.
func hash(text string) uint64 {
	const odd = 0x9e3779b97f4a7c15
	n := len(text)
	if n < 4 {
		return (uint64(text[0]) | uint64(text[n/2])<<8 | uint64(text[n-1])<<16) * odd
	}
	h := uint64(binary.LittleEndian.Uint32([]byte(text[:4])))<<32 | uint64(binary.LittleEndian.Uint32([]byte(text[n-4:])))
	for i := 0; i+8 < n; i += 8 {
		h = (h^h>>32)*odd + word(text[i:])
	}
	return (h ^ h>>32) * odd
}

// word is the first eight bytes.
func word(text string) uint64 { return binary.LittleEndian.Uint64([]byte(text[:8])) }
