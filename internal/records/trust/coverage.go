package trust

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"pcluster-accounting/internal/records/usage"
)

// Saved files do not say which time they cover. But sacct lists every run that waits or runs in its window, so a time
// that was not saved can hold no whole run, from its arrival to its end. A time without a whole run is a silence, and
// the other silences show how long one may be.

const (
	hour         = 3600
	day          = 24 * hour
	hoursPerPage = 256
	// shortestDoubted is the length of a day on which the clocks go forward.
	shortestDoubted = day - hour
	// longestWait keeps a sweep of jobs that arrive at once, and start over days, from looking like a silence.
	longestWait = day / 2
	// fewestSilences is how many it takes to show a rhythm.
	fewestSilences = 5
	// With no rhythm to go by, a silence is doubted from a week at an edge of the period, and from three weeks within it.
	plausibleSilence = 7 * day
	suspectSilence   = 21 * day
)

// arrival returns when a run that started began to wait.
func arrival(r *usage.Run) int64 {
	return min(max(cmp.Or(r.Eligible, r.Submit, r.Start), r.Start-longestWait), r.Start)
}

// activity holds, for each hour in which a run arrived, the earliest end of such a run.
type activity struct {
	pages    map[int64]*[hoursPerPage]uint32
	lastKey  int64
	lastPage *[hoursPerPage]uint32
}

func newActivity() *activity { return &activity{pages: map[int64]*[hoursPerPage]uint32{}} }

func (a *activity) add(start, end int64) {
	startHour := uint64(start) / hour
	if key := int64(startHour / hoursPerPage); a.lastPage == nil || key != a.lastKey {
		if a.pages[key] == nil {
			a.pages[key] = new([hoursPerPage]uint32)
		}
		a.lastKey, a.lastPage = key, a.pages[key]
	}
	if known := &a.lastPage[startHour%hoursPerPage]; *known == 0 || uint32(end) < *known {
		*known = uint32(end)
	}
}

// busyHours gives each hour in which a run arrived, with the earliest end of such a run, in order.
func (a *activity) busyHours() (hours []usage.Span) {
	for _, key := range slices.Sorted(maps.Keys(a.pages)) {
		for i, end := range a.pages[key] {
			if end != 0 {
				hours = append(hours, usage.Span{From: (key*hoursPerPage + int64(i)) * hour, To: int64(end)})
			}
		}
	}
	return hours
}

// activityOf keeps the clusters apart, so that one's runs do not vouch for another's.
func (a *Audit) activityOf(cluster string) *activity {
	if a.lastActivity == nil || cluster != a.lastCluster {
		if a.activities[cluster] == nil {
			a.activities[cluster] = newActivity()
		}
		a.lastCluster, a.lastActivity = cluster, a.activities[cluster]
	}
	return a.lastActivity
}

// assumeCoverage doubts each cluster's records for every silence that their rhythm does not explain.
func (a *Audit) assumeCoverage(e *Evidence) {
	activities := a.activities
	if unnamed := activities[""]; unnamed != nil { // its runs may be of any cluster
		for _, other := range activities {
			for _, busy := range other.busyHours() {
				unnamed.add(busy.From, busy.To)
			}
		}
		activities = map[string]*activity{"": unnamed}
	}
	gap := Assumption{
		Check: purgeCheck,
		Text:  "no job was both submitted and finished in this time. That is unusual for these records, so jobs may be missing",
		Fix:   "if the cluster was not idle, add the files for that time",
	}
	if a.precision == usage.Floor { // a log that skips a time also skips the lines that ended or suspended its runs
		gap.Precision = usage.Estimate
	}
	for _, cluster := range slices.Sorted(maps.Keys(activities)) {
		for _, silence := range a.unexplained(activities[cluster].busyHours()) {
			where := fmt.Sprintf("%s to %s", a.date(a.time(silence.From)), a.date(a.time(silence.To)))
			if len(activities) > 1 {
				where += " on " + cluster
			}
			e.Assume(gap, where)
		}
	}
}

// unexplained returns the parts of the period in which records seem to be missing, the longest first.
func (a *Audit) unexplained(busy []usage.Span) (gaps []usage.Span) {
	before, between, after := silences(busy)
	length := a.lengthOfSilence(busy)
	var lengths []float64
	for _, silence := range distinct(between) {
		lengths = append(lengths, length(silence))
	}
	usual, isOutOfHabit := longestUsual(lengths), breaksHabit(busy, distinct(between))
	inPeriod := a.span.Within(usage.Span{To: max(time.Now().Unix(), a.last)})
	// sacct also lists the runs that began before its window or waited until after it, so an open edge is not theirs.
	if a.period.Start.IsZero() {
		inPeriod.From = before.To
	}
	if a.period.End.IsZero() && a.lastSubmit != 0 {
		inPeriod.To = a.lastSubmit
	}
	doubt := func(silence usage.Span, tooLong bool) {
		if part := silence.Within(inPeriod); tooLong || length(part) >= usual || isOutOfHabit(part) {
			gaps = append(gaps, part)
		}
	}
	hasStart := !a.period.Start.IsZero()
	if hasStart && before.To > inPeriod.From {
		doubt(before, min(busy[0].From, inPeriod.To)-inPeriod.From > plausibleSilence)
	}
	for _, silence := range slices.Backward(between) {
		part := silence.Within(inPeriod)
		doubt(silence, hasStart && part.To-part.From >= suspectSilence)
	}
	if !a.period.End.IsZero() {
		doubt(after, inPeriod.To-max(a.last, inPeriod.From) > plausibleSilence)
	}
	gaps = distinct(gaps)
	slices.SortStableFunc(gaps, func(a, b usage.Span) int { return cmp.Compare(b.To-b.From, a.To-a.From) })
	return gaps
}

// distinct keeps the longest of neighbours that mostly overlap. The long runs that cross a gap show it several times.
func distinct(silences []usage.Span) (kept []usage.Span) {
	length := func(s usage.Span) int64 { return s.To - s.From }
	for _, s := range silences {
		last := len(kept) - 1
		if last < 0 || 2*length(s.Within(kept[last])) <= min(length(s), length(kept[last])) {
			kept = append(kept, s)
		} else if length(s) > length(kept[last]) {
			kept[last] = s
		}
	}
	return kept
}

// silences returns the longest times without a whole run: before the first, between them, and after the last.
func silences(busy []usage.Span) (before usage.Span, between []usage.Span, after usage.Span) {
	last := len(busy) - 1
	after = usage.Span{From: busy[last].From, To: math.MaxInt64}
	nextEnd := busy[last].To
	for _, b := range slices.Backward(busy[:last]) {
		if b.To < nextEnd { // or else the silence reaches further back
			between = append(between, usage.Span{From: b.From, To: nextEnd})
			nextEnd = b.To
		}
	}
	return usage.Span{To: nextEnd}, between, after
}

// lengthOfSilence returns the measure of a silence in seconds. It leaves out weekends if the cluster rests on them.
func (a *Audit) lengthOfSilence(busy []usage.Span) func(usage.Span) float64 {
	rest := a.restDays(busy)
	return func(s usage.Span) float64 {
		seconds := max(0, s.To-s.From)
		if rest == nil || seconds > suspectSilence {
			return float64(seconds)
		}
		for t := s.From; t < s.To; t += hour {
			if slices.Contains(rest, a.time(t).Weekday()) {
				seconds -= min(hour, s.To-t)
			}
		}
		return float64(seconds)
	}
}

// restDays returns the weekend on which the cluster rests, or nil.
func (a *Audit) restDays(busy []usage.Span) []time.Weekday {
	var hours [7]int
	for _, b := range busy {
		hours[a.time(b.From).Weekday()]++
	}
	for _, weekend := range [][]time.Weekday{{time.Saturday, time.Sunday}, {time.Friday, time.Saturday}} {
		if (hours[weekend[0]]+hours[weekend[1]])*10 < len(busy) { // an even load has two in seven there
			return weekend
		}
	}
	return nil
}

// longestUsual returns the length from which a silence stands out, which is at least a day. Going up from the shorter
// nine in ten, each silence is usual if those below it make it likely, so that several gaps cannot explain each other.
func longestUsual(lengths []float64) float64 {
	if len(lengths) < fewestSilences {
		return math.Inf(1)
	}
	slices.Sort(lengths)
	takenAsUsual := len(lengths) * 9 / 10
	var sum, sumOfSquares, limit float64
	for i, length := range lengths {
		if i >= takenAsUsual && length >= limit {
			break
		}
		sum, sumOfSquares = sum+length, sumOfSquares+length*length
		count := float64(i + 1)
		mean := sum / count
		deviation := math.Sqrt(max(0, sumOfSquares/count-mean*mean))
		// If jobs come at random, the longest of n silences grows with the logarithm of n. A few silences show their
		// deviation poorly, so they get more room. The constants keep false warnings rare: see the test.
		byChance := mean + deviation*(math.Log(count)+2)*(1+15/count)
		limit = max(shortestDoubted, 1.5*mean, byChance)
	}
	return limit
}
