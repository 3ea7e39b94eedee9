package trust

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/check"
)

// Assumption is something that figures rest on, and that nothing shows to be true. Whoever makes one must add it to
// the [Evidence], or to a verdict with [Summary.With]. Figures that rest on one are never called exact.
type Assumption struct {
	// Check is the id of the check that warns of it. Empty means "records".
	Check string
	// Text says what was assumed, and what follows if that is wrong. It leaves out where, so that repeats can be folded.
	Text string
	Fix  string
	// Precision is the best that the figures can be. Exact means that the sums stand, with a caution.
	Precision usage.Precision
}

// Assumptions holds each assumption once, in the order in which they were first made.
type Assumptions []placedAssumption

type placedAssumption struct {
	Assumption
	places []string
}

// Add records an assumption and where it was made: a file, a month or a queue, say, or nowhere in particular if empty.
func (l *Assumptions) Add(a Assumption, where string) {
	i := slices.IndexFunc(*l, func(known placedAssumption) bool { return known.Assumption == a })
	if i < 0 {
		i = len(*l)
		*l = append(*l, placedAssumption{Assumption: a})
	}
	if known := &(*l)[i]; where != "" && !slices.Contains(known.places, where) {
		known.places = append(known.places, where)
	}
}

// Join returns the assumptions of both lists, and changes neither.
func (l Assumptions) Join(other Assumptions) (both Assumptions) {
	both.addAll(slices.Concat(l, other))
	return both
}

func (l *Assumptions) addAll(other Assumptions) {
	for _, a := range other {
		l.Add(a.Assumption, "")
		for _, place := range a.places {
			l.Add(a.Assumption, place)
		}
	}
}

// Sentences gives each assumption with its places and its fix.
func (l Assumptions) Sentences() (sentences []string) {
	for _, a := range l {
		sentence := a.message()
		if a.Fix != "" {
			sentence += "; " + a.Fix
		}
		sentences = append(sentences, sentence)
	}
	return sentences
}

func (l Assumptions) precision() (precision usage.Precision) {
	for _, a := range l {
		precision = max(precision, a.Precision)
	}
	return precision
}

func (a placedAssumption) message() string {
	if len(a.places) == 0 {
		return a.Text
	}
	return shortList(a.places) + ": " + a.Text
}

func shortList(names []string) string {
	if len(names) > 3 {
		return fmt.Sprintf("%s and %d more", names[0], len(names)-1)
	}
	return strings.Join(names, ", ")
}

// Assume records an assumption, as [Assumptions.Add] does.
func (e *Evidence) Assume(a Assumption, where string) { e.Assumptions.Add(a, where) }

// With returns the verdict on figures that also rest on some assumptions. Each gives one warning, after the other
// results of its check.
func (s Summary) With(assumptions Assumptions) Summary {
	s.Checks = slices.Clone(s.Checks)
	for _, a := range assumptions {
		warning := check.Result{ID: cmp.Or(a.Check, recordsCheck), Status: check.Warn, Message: a.message(), Fix: a.Fix}
		s.Checks = slices.Insert(s.Checks, placeAfter(s.Checks, warning.ID), warning)
		s.Level = worst(s.Level, Caution, LevelOf(a.Precision))
	}
	return s
}

// With is [Summary.With] for a whole verdict.
func (v Verdict) With(assumptions Assumptions) Verdict {
	summary := v.Summary().With(assumptions)
	v.Level, v.Checks, v.Caveats = summary.Level, summary.Checks, slices.Concat(v.Caveats, assumptions.Sentences())
	return v
}

// placeAfter returns the place after the last result of a check, or the end if it has none.
func placeAfter(results []check.Result, id string) int {
	for i, result := range slices.Backward(results) {
		if result.ID == id {
			return i + 1
		}
	}
	return len(results)
}
