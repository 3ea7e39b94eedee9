package settings

import (
	"cmp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // so that a zone is known wherever the settings are read
)

// Billing is how usage becomes money.
type Billing struct {
	// Currency is the three-letter currency code of rates and bills. The default is USD.
	Currency string `json:"currency,omitempty"`
	// Timezone is the time zone in which days and months begin, such as Europe/Berlin. AWS's own bill uses UTC. The
	// default is UTC.
	Timezone string `json:"timezone,omitempty"`
	// Rates lists the hourly price of each instance type.
	Rates []Rate `json:"rates,omitempty"`
	// ChargeNodeFailures makes invoices charge for runs that ended because a node failed.
	ChargeNodeFailures bool `json:"charge_node_failures,omitempty"`
	// Spread is who pays for what no job held. With by-cause, the jobs on an instance pay for all of it. With
	// by-charge (in proportion to what their jobs cost) or evenly, all accounts share it. The default is by-charge,
	// but an invoice from AWS's bill is always by-cause.
	Spread string `json:"spread,omitempty"`
	// Owners lists who pays, under by-cause, while a queue's static nodes or a reservation run no job. Without an
	// owner, the accounts that used the nodes pay.
	Owners []Owner `json:"owners,omitempty"`
	// SharedCosts is who pays, under by-cause, for the head node, the database, storage and the network: by-charge (all
	// accounts, in proportion to what else they pay), evenly, or absorbed (no account). The default is by-charge.
	SharedCosts string `json:"shared_costs,omitempty"`
	// SharedCostsAccount is the one account that pays the shared costs, in place of shared_costs.
	SharedCostsAccount string `json:"shared_costs_account,omitempty"`
	// ApplyQOSFactors makes invoices multiply a job's charge by the usage_factor of its QOS.
	ApplyQOSFactors bool `json:"apply_qos_factors,omitempty"`
	// Funds lists the funds or grants from which accounts pay, for the ledger.
	Funds []Fund `json:"funds,omitempty"`
	// NoAthenaTable leaves out the Glue database and table of closed months. Set it if Lake Formation blocks their
	// creation.
	NoAthenaTable bool `json:"no_athena_table,omitempty"`
}

// The rules for spreading the remainder of a bill.
const (
	SpreadByCharge = "by-charge"
	SpreadEvenly   = "evenly"
	SpreadByCause  = "by-cause"
)

// SharedCostsAbsorbed is the rule by which no account pays the shared costs.
const SharedCostsAbsorbed = "absorbed"

// EffectiveCurrency returns the currency's code.
func (b Billing) EffectiveCurrency() string { return cmp.Or(b.Currency, "USD") }

// Location returns the billing time zone.
func (b Billing) Location() *time.Location {
	zone, err := time.LoadLocation(b.Timezone)
	if err != nil {
		return time.UTC // validation has reported it
	}
	return zone
}

// currencies are the codes of ISO 4217 that stand for money, with those that were withdrawn since 2020.
var currencies = strings.Fields(`
	AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF CLP
	CNY COP CRC CUC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG
	HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD
	MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF
	SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU
	UZS VED VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR ZMW ZWG ZWL`)

func (b Billing) validate(v validator) {
	if !slices.Contains(currencies, b.EffectiveCurrency()) {
		v.refuse("currency", b.Currency, "a code of three capital letters from ISO 4217, such as EUR, JPY or CNY")
	}
	if _, err := time.LoadLocation(b.Timezone); err != nil || strings.EqualFold(b.Timezone, "Local") {
		v.errorf("timezone", "timezone is %q; it must be a name from the tz database, such as Europe/Berlin or UTC", b.Timezone)
	}
	if b.Spread != "" {
		v.oneOf("spread", b.Spread, SpreadByCause, SpreadByCharge, SpreadEvenly)
	}
	if b.SharedCosts != "" {
		v.oneOf("shared_costs", b.SharedCosts, SpreadByCharge, SpreadEvenly, SharedCostsAbsorbed)
		v.unused("shared_costs says who pays", map[string]bool{"shared_costs_account": b.SharedCostsAccount != ""})
	}
	b.validateRates(v)
	b.validateOwners(v)
	b.validateFunds(v)
}

// PurgesOpenMonths reports whether the cluster keeps jobs so briefly that one may be purged before its month is over.
func (c Cluster) PurgesOpenMonths() bool { return c.EffectiveRetention().Jobs.mayEndBefore("3months") }
