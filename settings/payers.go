package settings

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// Owner is the account that pays for the unused time of one queue or one reservation.
type Owner struct {
	// Account is the account that pays. It need not run any job.
	Account string `json:"account" jsonschema:"required"`
	// Queue is the name of a queue.
	Queue string `json:"queue,omitempty"`
	// Cluster is the queue's cluster. If unset, every cluster is meant.
	Cluster string `json:"cluster,omitempty"`
	// Reservation is the id of a capacity reservation, a Capacity Block, a Savings Plan or Reserved Instances. Its
	// owner takes precedence over a queue's owner.
	Reservation string `json:"reservation,omitempty"`
}

var reservationPattern = regexp.MustCompile(`^(cr-[0-9a-f]+|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})$`)

func (b Billing) validateOwners(v validator) {
	for i, o := range b.Owners {
		v := v.in("owners", i)
		if o.Account == "" {
			v.refuse("account", "", "the name of the account that pays")
		}
		switch {
		case o.Reservation != "":
			v.match("reservation", o.Reservation, reservationPattern, "an id such as cr-0123456789abcdef0, and not a whole ARN")
			v.unused("this owner has a reservation", map[string]bool{"queue": o.Queue != "", "cluster": o.Cluster != ""})
		case o.Queue == "":
			v.errorf("account", "the owner owns nothing; add a queue or a reservation")
		}
		if other := slices.IndexFunc(b.Owners[:i], o.ownsTheSameAs); other >= 0 {
			v.errorf("account", "%s already has the owner %s; remove one", cmp.Or(o.Reservation, o.Queue), b.Owners[other].Account)
		}
	}
}

func (o Owner) ownsTheSameAs(other Owner) bool {
	sameCluster := o.Cluster == other.Cluster || o.Cluster == "" || other.Cluster == ""
	return o.Reservation == other.Reservation && o.Queue == other.Queue && sameCluster
}

// Fund is a fund or a grant from which an account pays, for a time.
type Fund struct {
	// Account is the account that pays from it. The accounts below it do too, unless they have funds of their own.
	Account string `json:"account" jsonschema:"required"`
	// Code is the fund's code in your ledger.
	Code string `json:"code" jsonschema:"required"`
	// Percent is its part of the account's costs. The parts of any day must add up to 100. The default is 100.
	Percent Amount `json:"percent,omitempty"`
	// From is the first day whose costs it pays, if it has a start.
	From string `json:"from,omitempty"`
	// Before is the first day whose costs it no longer pays, if it has an end.
	Before string `json:"before,omitempty"`
}

func (b Billing) validateFunds(v validator) {
	problemsBefore := len(*v.problems)
	for i, f := range b.Funds {
		f.validate(v.in("funds", i))
	}
	if len(*v.problems) > problemsBefore {
		return
	}
	byAccount := map[string][]Fund{}
	for _, f := range b.Funds {
		account := strings.ToLower(f.Account)
		byAccount[account] = append(byAccount[account], f)
	}
	for i, f := range b.Funds {
		account := strings.ToLower(f.Account)
		if !f.checkTotal(v.in("funds", i), byAccount[account]) {
			delete(byAccount, account) // one problem is enough
		}
	}
}

func (f Fund) validate(v validator) {
	if f.Account == "" {
		v.refuse("account", "", "the name of the account that pays from the fund")
	}
	if strings.TrimSpace(f.Code) == "" {
		v.refuse("code", "", "the fund's code in your ledger")
	}
	if percent := f.percent(); percent == nil || percent.Sign() == 0 {
		v.refuse("percent", string(f.Percent), "a number above 0, such as 60 or 33.5, with no % sign")
	}
	fromIsDay, beforeIsDay := v.day("from", f.From), v.day("before", f.Before)
	if fromIsDay && beforeIsDay && f.Before <= f.From {
		v.errorf("before", "the fund pays from %s and before %s, which is never; make before a later day", f.From, f.Before)
	}
}

func (f Fund) percent() *big.Rat { return cmp.Or(f.Percent, "100").Rat() }

// checkTotal reports whether an account's funds pay all or nothing, on this one's first day and after its last.
func (f Fund) checkTotal(v validator, all []Fund) bool {
	for _, day := range []string{f.From, cmp.Or(f.Before, f.From)} {
		total := new(big.Rat)
		for _, other := range all {
			if other.From <= day && (other.Before == "" || day < other.Before) {
				total.Add(total, other.percent())
			}
		}
		if total.Sign() != 0 && total.Cmp(big.NewRat(100, 1)) != 0 {
			percent, _ := total.Float64()
			v.errorf("percent", "the funds of %s add up to %g percent from %s; change their percent or their days, so that they make 100",
				f.Account, percent, cmp.Or(day, "the start"))
			return false
		}
	}
	return true
}
