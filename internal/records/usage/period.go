package usage

import (
	"math"
	"time"
)

// Period is the time from Start up to, but not including, End. A zero edge leaves that side open.
type Period struct {
	Start, End time.Time
	// Zone is the billing time zone, in which days and months begin. Nil means UTC.
	Zone *time.Location
}

// Location returns the billing time zone.
func (p Period) Location() *time.Location {
	if p.Zone == nil {
		return time.UTC
	}
	return p.Zone
}

// Span returns the period in the unit that runs use.
func (p Period) Span() Span {
	s := Span{From: 0, To: math.MaxInt64}
	if !p.Start.IsZero() {
		s.From = p.Start.Unix()
	}
	if !p.End.IsZero() {
		s.To = p.End.Unix()
	}
	return s
}

// EndingBy cuts off the part of the period that lies after a time. The period must have an end.
func (p Period) EndingBy(t time.Time) Period {
	if p.End.After(t) {
		p.End = t
	}
	return p
}

// Months cuts a period at the start of each month. The period must have a start and an end.
func (p Period) Months() []Period { return p.Intervals(Monthly) }

// Intervals cuts a period at the start of each month or day. The period must have a start and an end.
func (p Period) Intervals(interval Interval) []Period {
	var parts []Period
	for start := p.Start; start.Before(p.End); {
		part := Period{Start: start, End: p.endOf(interval, start), Zone: p.Zone}.EndingBy(p.End)
		parts = append(parts, part)
		start = part.End
	}
	return parts
}

// Interval is the shortest time for which usage is summed.
type Interval int

// The intervals.
const (
	WholePeriod Interval = iota
	Monthly
	Daily
)

// endOf returns the end of the interval that holds a time.
func (p Period) endOf(interval Interval, t time.Time) time.Time {
	switch interval {
	case Daily:
		return Day(t, p.Location()).End
	case Monthly:
		return Month(t, p.Location()).End
	default:
		return p.End
	}
}

// Edges are the times at which a period's usage is divided: its start, its end, and the starts of its intervals.
type Edges struct {
	Period
	Interval Interval
}

// Divide reports whether an edge lies within a span, with some of the span on each side.
func (e Edges) Divide(s Span) bool {
	period, inner := e.Span(), Span{From: s.From + 1, To: s.To}
	if inner.Holds(period.From) || inner.Holds(period.To) {
		return true
	}
	return period.Holds(s.From) && inner.Holds(e.endOf(e.Interval, time.Unix(s.From, 0)).Unix())
}

// String names the period for people, with the last day that it includes.
func (p Period) String() string {
	zone := p.Location()
	end := "before " + Date(p.End, zone)
	if Day(p.End, zone).Start.Equal(p.End) {
		end = Date(Day(p.End.Add(-time.Second), zone).Start, zone)
	}
	switch month := Month(p.Start, zone); {
	case p.Start.IsZero() && p.End.IsZero():
		return "all records"
	case p.Start.IsZero():
		return "up to " + end
	case p.End.IsZero():
		return "from " + Date(p.Start, zone)
	case month.Span() == p.Span():
		return month.Start.Format("January 2006")
	default:
		return Date(p.Start, zone) + " to " + end
	}
}

// Date writes a time for people, without its time of day if that is the day's start.
func Date(t time.Time, zone *time.Location) string {
	if Day(t, zone).Start.Equal(t) {
		return t.In(zone).Format("2 Jan 2006")
	}
	return t.In(zone).Format("2 Jan 2006 15:04")
}
