package invoice

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/present"
	"pcluster-accounting/settings"
)

// Ledger is what accounts owe, by fund, for a finance system to import.
type Ledger struct {
	present.Document
	// Unfunded names the accounts that have no fund for some of what they owe. It is empty if the settings have no funds.
	Unfunded []string
}

var ledgerKeys = []string{
	"invoice_number", "first_day", "last_day", "account", "parent", "fund", "amount", "currency", "basis", "status",
}

// Ledger has a row for each fund of each of some accounts. Their amounts add up to the account's total.
func (inv *Invoice) Ledger(accounts []*Line) (Ledger, error) {
	if inv.Period.Start.IsZero() || inv.Period.End.IsZero() {
		return Ledger{}, errors.New("a ledger needs a period; give --month, or --start and --end")
	}
	var section present.Section
	for _, key := range ledgerKeys {
		section.Columns = append(section.Columns, present.Column{Title: key, Key: key, Numeric: key == "amount"})
	}
	status := "final"
	if inv.Provisional || inv.Period.End.After(time.Now()) {
		status = "provisional"
	}
	var ledger Ledger
	tree, zone, text := accountTreeOf(inv.settings), inv.Period.Location(), present.Text
	firstDay, lastDay := inv.Period.Start.In(zone), inv.Period.End.Add(-time.Second).In(zone)
	for _, account := range accounts {
		funds := inv.fundsOf(tree.lineage(account.Name))
		codes, amounts := inv.divideAmongFunds(account, funds)
		for i, code := range codes {
			if code == "" && len(inv.settings.Billing.Funds) > 0 {
				ledger.Unfunded = append(ledger.Unfunded, account.Name)
			}
			section.Rows = append(section.Rows, []present.Cell{
				text(inv.number(account)), text(firstDay.Format(time.DateOnly)), text(lastDay.Format(time.DateOnly)),
				text(account.Name), text(tree[strings.ToLower(account.Name)]), text(code),
				present.Decimal(inv.Currency.Format(amounts[i])), text(string(inv.Currency)),
				text(string(inv.useOf(account).basis())), text(status),
			})
		}
	}
	ledger.Sections, ledger.Verdict = []present.Section{section}, inv.Summary().Present()
	return ledger, nil
}

// number depends only on the stack, the period and the account, so an invoice that is made again keeps it.
func (inv *Invoice) number(account *Line) string {
	zone := inv.Period.Location()
	start, end := inv.Period.Start.In(zone), inv.Period.End.In(zone)
	var period string
	switch {
	case usage.Month(start, zone).Span() == inv.Period.Span():
		period = start.Format("200601")
	case usage.Day(start, zone).Start.Equal(start) && usage.Day(end, zone).Start.Equal(end):
		period = start.Format("20060102") + "-" + end.Add(-time.Second).Format("20060102")
	default:
		period = start.Format("20060102T150405") + "-" + end.Format("20060102T150405")
	}
	return inv.settings.Stack + "-" + period + "-" + cmp.Or(account.Name, noAccount)
}

// fundsOf returns the funds of the first account in a lineage that has any.
func (inv *Invoice) fundsOf(lineage []string) []settings.Fund {
	for _, name := range lineage {
		var funds []settings.Fund
		for _, fund := range inv.settings.Billing.Funds {
			if strings.EqualFold(fund.Account, name) {
				funds = append(funds, fund)
			}
		}
		if funds != nil {
			return funds
		}
	}
	return nil
}

// divideAmongFunds gives each fund its percentage of what the account spent on its days, and shared costs in proportion.
// What no fund pays has an empty code.
func (inv *Invoice) divideAmongFunds(account *Line, funds []settings.Fund) (codes []string, amounts []Money) {
	byCode := map[string]exact{}
	for i, spent := range inv.spentBySubperiod(account) {
		if spent.isZero() {
			continue
		}
		day := time.Unix(inv.subperiods[i].From, 0).In(inv.Period.Location()).Format(time.DateOnly)
		isFunded := false
		for _, fund := range funds {
			if fund.From <= day && (fund.Before == "" || day < fund.Before) {
				byCode[fund.Code] = byCode[fund.Code].plus(spent.portion(rateOf(cmp.Or(fund.Percent, "100")), rateOf("100")))
				isFunded = true
			}
		}
		if !isFunded {
			byCode[""] = byCode[""].plus(spent)
		}
	}
	codes = slices.Sorted(maps.Keys(byCode))
	weights := make([]exact, len(codes))
	for i, code := range codes {
		weights[i] = byCode[code]
	}
	return codes, apportion(account.Total(), weights)
}

// spentBySubperiod goes by the periods' lengths for an account that pays nothing but shared costs.
func (inv *Invoice) spentBySubperiod(account *Line) []exact {
	sums := make([]exactParts, len(inv.subperiods))
	for it := range account.items {
		sums[it.subperiod].addItem(it)
	}
	spent := make([]exact, len(sums))
	for i, sum := range sums {
		spent[i] = sum.caused().plus(sum[partUnused]).plus(sum[partSurcharge]).minus(sum[partRebate])
	}
	if !slices.ContainsFunc(spent, func(amount exact) bool { return !amount.isZero() }) {
		for i, period := range inv.subperiods {
			spent[i] = whole(rateOfOne).over(max(1, secondsOf(period)))
		}
	}
	return spent
}
