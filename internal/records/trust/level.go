package trust

import (
	"slices"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/internal/ui/present"
)

// Level is a verdict in one word.
type Level string

// The levels, best first.
const (
	Exact    Level = "exact"
	Caution  Level = "caution" // the figures are exact, but a check warns
	Floor    Level = "floor"
	Estimate Level = "estimate"
)

var meanings = map[Level]string{
	Exact:    "Nothing was found that would change these figures.",
	Caution:  "The figures add up, but read the warnings before you rely on them.",
	Floor:    "Some usage is missing, so the true figures are at least these.",
	Estimate: "Something is missing or had to be assumed, so the true figures may be higher or lower.",
}

// Levels lists them all, best first.
var Levels = []Level{Exact, Caution, Floor, Estimate}

func worst(levels ...Level) Level {
	return slices.MaxFunc(levels, func(a, b Level) int { return slices.Index(Levels, a) - slices.Index(Levels, b) })
}

// LevelOf returns the level of figures of some precision, if no check warns.
func LevelOf(precision usage.Precision) Level {
	switch precision {
	case usage.Exact:
		return Exact
	case usage.Floor:
		return Floor
	default:
		return Estimate
	}
}

// Summary is a verdict without the figures behind it.
type Summary struct {
	Level  Level          `json:"verdict"`
	Checks []check.Result `json:"checks"`
}

// Present returns the summary in the form that documents show.
func (s Summary) Present() present.Verdict {
	return present.Verdict{Level: string(s.Level), Meaning: meanings[s.Level], Sound: s.Level == Exact, Checks: s.Checks}
}
