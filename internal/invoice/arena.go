package invoice

import "slices"

// arena keeps values that are read together next to each other. Scattered over the memory of a million runs, they would
// take several times as long to read.
type arena[T any] struct{ values []T }

// largestBlock bounds the room that goes unused.
const largestBlock = 48

// add stores a value, which never moves afterwards.
func (a *arena[T]) add(value T) *T {
	if len(a.values) == cap(a.values) {
		a.values = slices.Grow([]T(nil), min(2*len(a.values)+1, largestBlock)) // unlike make, it uses all that Go allocates
	}
	a.values = append(a.values, value)
	return &a.values[len(a.values)-1]
}
