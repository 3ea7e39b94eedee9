// Package lists has what the standard package slices lacks.
package lists

import (
	"cmp"
	"slices"
)

// Distinct returns each value once, in ascending order. It leaves its argument as it is.
func Distinct[T cmp.Ordered](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
