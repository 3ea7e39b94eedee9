package settings

import (
	"cmp"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"

	"pcluster-accounting/internal/ui/problem"
)

// Rate is the price of one instance type under one purchase option.
type Rate struct {
	// InstanceType is the EC2 instance type, such as c7i.2xlarge.
	InstanceType string `json:"instance_type" jsonschema:"required"`
	// Purchase is one of on-demand, spot and capacity-block, as the queue's CapacityType says. The default is on-demand.
	Purchase string `json:"purchase,omitempty"`
	// Hourly is what the whole instance costs for an hour, such as 0.357.
	Hourly Amount `json:"hourly" jsonschema:"required"`
	// From is the rate's first day, such as 2026-03-15. If unset, it has always applied.
	From string `json:"from,omitempty"`
	// Before is the first day on which it no longer applies. If unset, it applies until the next rate.
	Before string `json:"before,omitempty"`
}

// The purchase options.
const (
	OnDemand      = "on-demand"
	Spot          = "spot"
	CapacityBlock = "capacity-block"
)

// Amount is a sum of money as it was written, so that no digit is lost.
type Amount string

var amountPattern = regexp.MustCompile(`^[0-9]*\.?[0-9]+$`)

// The most digits that an amount has before and after its point.
const maxWholeDigits, maxDecimals = 15, 12

// Rat returns the amount's exact value, or nil unless it is plain digits with at most one point.
func (a Amount) Rat() *big.Rat {
	whole, decimals, _ := strings.Cut(string(a), ".")
	if !amountPattern.MatchString(string(a)) || len(whole) > maxWholeDigits || len(decimals) > maxDecimals {
		return nil
	}
	value, _ := new(big.Rat).SetString(string(a))
	return value
}

// RateAt returns the rate that applies at a moment, and whether there is one.
func (b Billing) RateAt(instanceType, purchase string, at time.Time) (Rate, bool) {
	day := at.In(b.Location()).Format(time.DateOnly)
	var latest Rate
	found := false
	for _, r := range b.Rates {
		if r.isFor(instanceType, purchase) && r.From <= day && r.From >= latest.From {
			latest, found = r, true
		}
	}
	if latest.Before != "" && latest.Before <= day {
		return Rate{}, false
	}
	return latest, found
}

func (r Rate) isFor(instanceType, purchase string) bool {
	return r.InstanceType == instanceType && cmp.Or(r.Purchase, OnDemand) == cmp.Or(purchase, OnDemand)
}

var instanceTypePattern = regexp.MustCompile(`^[a-z][a-z0-9-]*\.[a-z0-9-]+$`)

func (b Billing) validateRates(v validator) {
	var valid []Rate
	for i, r := range b.Rates {
		v := v.in("rates", i)
		problemsBefore := len(*v.problems)
		r.validate(v)
		if len(*v.problems) > problemsBefore {
			continue
		}
		if other := slices.IndexFunc(valid, r.overlaps); other >= 0 {
			r.reportOverlap(v, valid[other])
		}
		valid = append(valid, r)
	}
}

func (r Rate) validate(v validator) {
	v.match("instance_type", r.InstanceType, instanceTypePattern, "an EC2 instance type, such as c7i.2xlarge")
	if r.Purchase != "" {
		v.oneOf("purchase", r.Purchase, OnDemand, Spot, CapacityBlock)
	}
	v.match("hourly", string(r.Hourly), amountPattern, "digits with a point for decimals, such as 0.357, with no sign, symbol or comma")
	if amountPattern.MatchString(string(r.Hourly)) && r.Hourly.Rat() == nil {
		v.errorf("hourly", "hourly has too many digits; keep at most %d before the point and %d after it", maxWholeDigits, maxDecimals)
	}
	fromIsDay, beforeIsDay := v.day("from", r.From), v.day("before", r.Before)
	if fromIsDay && beforeIsDay && r.Before <= r.From {
		v.errorf("before", "the rate holds from %s and before %s, which is never; make before a later day", r.From, r.Before)
	}
}

// CheckRatedTypes reports each rate whose instance type is not among the known ones, nor declared under
// instance_types, but is close to one. Such a rate prices nothing, so the rate that it was meant to follow would go on.
func (s *Settings) CheckRatedTypes(known []string) error {
	var problems problem.List
	v := validator{source: s.source, problems: &problems}
	known = slices.Concat(slices.Sorted(maps.Keys(s.InstanceTypes)), known)
	for i, r := range s.Billing.Rates {
		if slices.Contains(known, r.InstanceType) {
			continue
		}
		if closest := problem.Closest(r.InstanceType, known); closest != "" {
			v.in("billing", "rates", i).errorf("instance_type",
				"%s is not a known instance type; did you mean %s? If it is a new type, declare it under instance_types",
				r.InstanceType, closest)
		}
	}
	return problems.Err()
}

// day checks an optional date, and reports whether there is a valid one.
func (v validator) day(key, value string) bool {
	_, err := time.Parse(time.DateOnly, value)
	if err != nil && value != "" {
		v.errorf(key, "%s is %q; it must be a day written as year-month-day, such as 2026-03-15", key, value)
	}
	return err == nil
}

func (r Rate) overlaps(other Rate) bool {
	if other.From < r.From {
		r, other = other, r
	}
	return r.isFor(other.InstanceType, other.Purchase) && (r.From == other.From || r.Before > other.From)
}

func (r Rate) reportOverlap(v validator, other Rate) {
	name := cmp.Or(r.Purchase, OnDemand) + " " + r.InstanceType
	if r.From == other.From {
		v.errorf("hourly", "%s already has a rate of %s for the same days; remove one, or give this one a later from", name,
			other.Hourly)
		return
	}
	v.errorf("from",
		"%s already has a rate of %s on %s; remove before from the earlier rate, which then ends when the later one starts",
		name, other.Hourly, max(r.From, other.From))
}
