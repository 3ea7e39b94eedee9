package settings

import (
	"cmp"
	"fmt"
	"time"

	"pcluster-accounting/internal/records/usage"
)

// Budget is how much may be used in each period. It needs at least one amount, and all that are set apply.
type Budget struct {
	// CPUHours is the maximum number of CPU hours.
	CPUHours *float64 `json:"cpu_hours,omitempty"`
	// GPUHours is the maximum number of GPU hours.
	GPUHours *float64 `json:"gpu_hours,omitempty"`
	// Money is the most that jobs may cost at the billing rates.
	Money *float64 `json:"money,omitempty"`
	// Per is the calendar period: month, quarter or year. With life, the budget never renews.
	Per string `json:"per" jsonschema:"required"`
	// FirstMonth is the month, from 1 to 12, in which the fiscal year begins. The default is 1.
	FirstMonth int `json:"first_month,omitempty"`
	// From is the budget's first day, such as 2026-09-01. If unset, it has always applied.
	From string `json:"from,omitempty"`
	// Before is the day on which the budget expires, if it does.
	Before string `json:"before,omitempty"`
	// CarryOver carries what is left or overspent into the next period. It needs from.
	CarryOver bool `json:"carry_over,omitempty"`
	// TopUps lists extra amounts. Each adds to the period that contains its day.
	TopUps *[]TopUp `json:"top_ups,omitempty"` // a pointer, so that budgets can be compared with ==
}

// TopUp adds to one or more of a budget's amounts.
type TopUp struct {
	// From is the first day on which it can be spent.
	From string `json:"from" jsonschema:"required"`
	// CPUHours is the CPU hours to add.
	CPUHours *float64 `json:"cpu_hours,omitempty"`
	// GPUHours is the GPU hours to add.
	GPUHours *float64 `json:"gpu_hours,omitempty"`
	// Money is the money to add.
	Money *float64 `json:"money,omitempty"`
}

const perLife = "life"

var monthsPer = map[string]int{"month": 1, "quarter": 3, "year": 12}

// Period returns the start and the exclusive end of the period around a moment, in the moment's zone. Before the budget's
// first day that is its first period, and once it has expired its last. The end is zero if the period has none.
func (b Budget) Period(at time.Time) (start, end time.Time) {
	from, _ := usage.ParseTime(b.From, at.Location()) // zero if unset
	before, _ := usage.ParseTime(b.Before, at.Location())
	if b.Per == perLife {
		return from, before
	}
	if at.Before(from) {
		at = from
	} else if !before.IsZero() && !at.Before(before) {
		at = before.Add(-time.Second)
	}
	start, end = b.calendarPeriod(at)
	if start.Before(from) {
		start = from
	}
	if !before.IsZero() && end.After(before) {
		end = before
	}
	return start, end
}

func (b Budget) calendarPeriod(at time.Time) (start, end time.Time) {
	startOfMonth := func(monthsFromNow int) time.Time {
		middle := time.Date(at.Year(), at.Month()+time.Month(monthsFromNow), 15, 12, 0, 0, 0, at.Location())
		return usage.Month(middle, at.Location()).Start
	}
	length := max(monthsPer[b.Per], 1)
	passed := (int(at.Month()) - cmp.Or(b.FirstMonth, 1) + 12) % length
	return startOfMonth(-passed), startOfMonth(length - passed)
}

// maxBudget keeps an amount of money within the 64 bits in which Slurm counts its seconds.
const maxBudget = 1e10

func amountsByKey(cpuHours, gpuHours, money *float64) map[string]*float64 {
	return map[string]*float64{"cpu_hours": cpuHours, "gpu_hours": gpuHours, "money": money}
}

func (b Budget) validate(v validator, billing Billing) {
	if b.Per == "" {
		v.errorf("per", "the budget has no period; add per: month, quarter, year or life")
	} else {
		v.oneOf("per", b.Per, "month", "quarter", "year", perLife)
	}
	if b.CPUHours == nil && b.GPUHours == nil && b.Money == nil && b.Per != "" {
		v.errorf("per", "the budget has no amount; add cpu_hours, gpu_hours or money")
	}
	for key, amount := range amountsByKey(b.CPUHours, b.GPUHours, b.Money) {
		v.fraction(key, amount, maxBudget)
	}
	if b.Money != nil && len(billing.Rates) == 0 {
		v.errorf("money", "a budget in money needs prices; add rates under billing, one for each instance type")
	}
	b.validateCalendar(v)
	if b.TopUps != nil {
		for i, topUp := range *b.TopUps {
			topUp.validate(v.in("top_ups", i), b)
		}
	}
}

func (b Budget) validateCalendar(v validator) {
	fromIsDay, beforeIsDay := v.recentDay("from", b.From), v.recentDay("before", b.Before)
	if fromIsDay && beforeIsDay && b.Before <= b.From {
		v.errorf("before", "the budget applies from %s and before %s, which is never; make before a later day", b.From, b.Before)
	}
	switch {
	case b.Per == perLife:
		v.unused("this budget never renews", map[string]bool{"first_month": b.FirstMonth != 0, "carry_over": b.CarryOver})
	case b.Per == "month":
		v.unused("this budget renews every month", map[string]bool{"first_month": b.FirstMonth != 0})
	case b.FirstMonth != 0:
		v.between("first_month", b.FirstMonth, 1, 12)
	}
	if b.From == "" && b.Per == perLife {
		v.errorf("per", "a total for the budget's life needs the day from which jobs count; add it, as in from: 2026-09-01")
	} else if b.From == "" && b.CarryOver {
		v.errorf("carry_over", "carry_over needs the day on which the first period began; add it, as in from: 2026-09-01")
	}
}

// recentDay is day, but refuses a year so early that it must be a slip, and whose months would all be read.
func (v validator) recentDay(key, value string) bool {
	isDay := v.day(key, value)
	if isDay && value < "2000" {
		v.errorf(key, "%s is %s; it must be a day in 2000 or later", key, value)
		return false
	}
	return isDay
}

func (t TopUp) validate(v validator, b Budget) {
	isDay := v.recentDay("from", t.From)
	switch {
	case t.From == "":
		v.refuse("from", "", "the first day on which the top-up can be spent, such as 2027-02-01")
	case isDay && t.From < b.From:
		v.errorf("from", "the top-up comes before the budget's first day, %s; give it that day or a later one", b.From)
	case isDay && b.Before != "" && t.From >= b.Before:
		v.errorf("from", "the budget expires on %s, so this top-up could not be spent; give the budget a later before", b.Before)
	case t.CPUHours == nil && t.GPUHours == nil && t.Money == nil:
		v.errorf("from", "the top-up has no amount; add cpu_hours, gpu_hours or money")
	}
	limited := amountsByKey(b.CPUHours, b.GPUHours, b.Money)
	for key, amount := range amountsByKey(t.CPUHours, t.GPUHours, t.Money) {
		v.fraction(key, amount, maxBudget)
		v.unused("the budget does not limit "+key, map[string]bool{key: amount != nil && limited[key] == nil})
	}
}

var mostDaysPer = map[string]int{"month": 31, "quarter": 92, "year": 366}

// validateHistory checks that jobs are kept for a whole period, since spending is worked out from them. A budget that
// counts for longer needs them only until the head node has stored each month's sum.
func (b Budget) validateHistory(v validator, jobs Period) {
	if b.Per == perLife || b.CarryOver {
		if jobs.mayEndBefore("3months") {
			v.errorf("per", "jobs are kept for only %s, so some could be purged before this budget has counted them; "+
				"make jobs under retention at least 3months", jobs)
		}
		return
	}
	months := monthsPer[b.Per]
	inMonths := Period(fmt.Sprint(months, "months"))
	inDays := Period(fmt.Sprint(mostDaysPer[b.Per], "days"))
	if jobs.mayEndBefore(inMonths) && jobs.mayEndBefore(inDays) {
		v.errorf("per",
			"jobs are kept for only %s, so this budget would refill within the %s as they are purged; "+
				"make jobs under retention at least %s", jobs, b.Per, inMonths)
	}
}

// NewestRate returns the rate with the latest first day, and whether there is one.
// Budgets in money count usage at this rate.
func (b Billing) NewestRate(instanceType, purchase string) (newest Rate, found bool) {
	for _, r := range b.Rates {
		if r.isFor(instanceType, purchase) && r.From >= newest.From {
			newest, found = r, true
		}
	}
	return newest, found
}
