package settings

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/records/usage"
)

func TestABudgetsMonthIsTheInvoicesWhereMidnightIsSkipped(t *testing.T) {
	zone := Billing{Timezone: "America/Asuncion"}.Location() // 1 October 2023 began at 01:00
	for month, want := range map[time.Month]string{
		time.September: "2023-09-01T00:00:00-04:00 2023-10-01T01:00:00-03:00",
		time.October:   "2023-10-01T01:00:00-03:00 2023-11-01T00:00:00-03:00",
	} {
		start, end := Budget{Per: "month"}.Period(time.Date(2023, month, 15, 12, 0, 0, 0, zone))
		if got := start.Format(time.RFC3339) + " " + end.Format(time.RFC3339); got != want {
			t.Errorf("%s: got %s, want %s", month, got, want)
		}
	}
}

func TestGrantMistakes(t *testing.T) {
	budget := func(keys string) string { return withTree("name: a, budget: {cpu_hours: 5, " + keys + "}") }
	const grant = "per: life, from: 2026-03-01, before: 2027-03-01, "
	contacts := func(list string) string {
		return withTree("name: a, budget: {cpu_hours: 5, per: year}, contacts: " + list)
	}
	var many []string
	for i := range 201 {
		many = append(many, fmt.Sprintf("name: a%d, budget: {cpu_hours: 5, per: year}, contacts: [lab@example.org]", i))
	}
	wantProblems(t, map[string]string{
		budget("per: life"):                                            "needs the day from which jobs count",
		budget("per: year, carry_over: true"):                          "carry_over needs the day",
		budget("per: year, from: 2026-02-30"):                          "must be a day",
		budget("per: life, from: 0226-02-01"):                          "in 2000 or later",
		budget("per: year, from: 2026-03-01, before: 2026-03-01"):      "which is never",
		budget("per: year, first_month: 13"):                           "from 1 to 12",
		budget("per: month, first_month: 7"):                           "first_month would do nothing",
		budget(grant + "carry_over: true"):                             "carry_over would do nothing",
		budget(grant + "top_ups: [{cpu_hours: 1}]"):                    "from is missing",
		budget(grant + "top_ups: [{from: 2026-04-01}]"):                "has no amount",
		budget(grant + "top_ups: [{from: 2026-02-28, cpu_hours: 1}]"):  "before the budget's first day",
		budget(grant + "top_ups: [{from: 2027-03-01, cpu_hours: 1}]"):  "could not be spent",
		budget(grant + "top_ups: [{from: 2026-04-01, cpu_hours: -1}]"): "cpu_hours is -1",
		budget(grant + "top_ups: [{from: 2026-04-01, gpu_hours: 1}]"):  "does not limit gpu_hours",
		withTree("name: a, contacts: [lab@example.org]"):               "no budget to warn of",
		contacts("[Lab <lab@example.org>]"):                            "not one bare email address",
		contacts("[lab@example.org, Lab@example.org]"):                 "listed twice",
		withTree(many...):                         "has room for 400",
		withAccounts("warn_at: []"):               "warn_at is empty",
		withAccounts("warn_days_before: [30, 0]"): "warn_days_before has 0",
		"clusters: [{name: hpc, retention: {jobs: 2 months}, accounts: {tree: [{name: a, budget: {" + grant + "cpu_hours: 5}}]}}]": "3months",
	})
}

func TestAGrantsPeriods(t *testing.T) {
	zone := Billing{Timezone: "Asia/Tokyo"}.Location()
	grant := Budget{Per: "year", FirstMonth: 7, From: "2026-09-15", Before: "2028-10-01"}
	for _, c := range []struct {
		budget   Budget
		at, want string
	}{
		{grant, "2020-01-01", "2026-09-15 2027-07-01"},
		{grant, "2027-06-30", "2026-09-15 2027-07-01"},
		{grant, "2027-07-01", "2027-07-01 2028-07-01"},
		{grant, "2030-01-01", "2028-07-01 2028-10-01"},
		{Budget{Per: "quarter", FirstMonth: 2}, "2027-01-31", "2026-11-01 2027-02-01"},
		{Budget{Per: "month", Before: "2027-02-01"}, "2027-02-01", "2027-01-01 2027-02-01"},
		{Budget{Per: "life", From: "2026-09-15", Before: "2028-10-01"}, "2027-07-01", "2026-09-15 2028-10-01"},
	} {
		at, _ := usage.ParseTime(c.at, zone)
		start, end := c.budget.Period(at)
		const midnight = "2006-01-02T15:04Z07:00"
		if got := strings.ReplaceAll(start.Format(midnight)+" "+end.Format(midnight), "T00:00+09:00", ""); got != c.want {
			t.Errorf("%+v on %s: got %s, want %s", c.budget, c.at, got, c.want)
		}
	}
}
