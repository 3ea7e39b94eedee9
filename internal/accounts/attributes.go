package accounts

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"pcluster-accounting/internal/slurm"
	"pcluster-accounting/settings"
)

// The attributes that are more than a count, under sacctmgr's names.
const (
	shares      = "Fairshare"
	qosList     = "QOS"
	defaultQOS  = "DefaultQOS"
	description = "Description"
	maxWall     = "MaxWall"
	usageFactor = "UsageFactor"
)

// stockValues holds what Slurm shows for an attribute that was never set, where that is not nothing.
var stockValues = slurm.Attributes{shares: "1", "Priority": "0", usageFactor: "1"}

// counts ties attributes to the settings' fields, for reading and for writing.
type counts map[string]**int

func (c counts) withResources(tres string, r *settings.Resources) counts {
	c[tres+"=cpu"], c[tres+"=gres/gpu"], c[tres+"=node"] = &r.CPUs, &r.GPUs, &r.Nodes
	return c
}

// withLimits takes the pattern of three names, such as Max*PerUser.
func (c counts) withLimits(pattern string, l *settings.Limits) counts {
	name := func(middle string) string { return strings.Replace(pattern, "*", middle, 1) }
	c[name("Jobs")], c[name("SubmitJobs")] = &l.RunningJobs, &l.SubmittedJobs
	return c.withResources(name("TRES"), &l.Resources)
}

func accountCounts(a *settings.Account) counts {
	return counts{shares: &a.Shares}.withLimits("Grp*", &a.Limits)
}

func qosCounts(q *settings.QOS) counts {
	return counts{"Priority": &q.Priority}.withResources("MaxTRESPerJob", &q.PerJob).
		withLimits("Max*PerUser", &q.PerUser).withLimits("Max*PerAccount", &q.PerAccount).withLimits("Grp*", &q.Total)
}

// attributes returns every attribute, empty where its field is unset.
func (c counts) attributes() slurm.Attributes {
	attributes := slurm.Attributes{}
	for name, field := range c {
		if attributes[name] = ""; *field != nil {
			attributes[name] = strconv.Itoa(**field)
		}
	}
	return attributes
}

// fill sets the fields from attributes.
func (c counts) fill(attributes slurm.Attributes) {
	for name, field := range c {
		if count, err := strconv.Atoi(attributes[name]); err == nil && attributes[name] != stockValues[name] {
			*field = &count
		}
	}
}

// accountAttributes returns every attribute that an account can declare, empty where it does not.
func accountAttributes(a settings.Account) slurm.Attributes {
	attributes := accountCounts(&a).attributes()
	levels := strings.Split(strings.ToLower(strings.Join(a.QOS, ",")), ",")
	attributes[defaultQOS] = levels[0]
	slices.Sort(levels)
	attributes[qosList] = strings.Join(levels, ",")
	return attributes
}

// qosAttributes returns every attribute that a QOS can declare, empty where it does not.
// A description cannot be cleared, so it is there only if it is declared.
func qosAttributes(q settings.QOS) slurm.Attributes {
	attributes := qosCounts(&q).attributes()
	attributes[maxWall], attributes[usageFactor] = "", ""
	if q.MaxTime != "" {
		attributes[maxWall] = strconv.Itoa(q.MaxTime.Minutes())
	}
	if q.UsageFactor != nil {
		attributes[usageFactor] = formatFactor(*q.UsageFactor)
	}
	if q.Description != "" {
		attributes[description] = slurm.StoredText(q.Description)
	}
	return attributes
}

// formatFactor keeps the six decimals that Slurm stores.
func formatFactor(factor float64) string {
	return strconv.FormatFloat(math.Round(factor*1e6)/1e6, 'f', -1, 64)
}

// declaredOnly drops the attributes that are unset.
func declaredOnly(attributes slurm.Attributes) slurm.Attributes {
	maps.DeleteFunc(attributes, func(_, value string) bool { return value == "" })
	return attributes
}

// differing returns the wanted attributes that are not so yet.
func differing(want, have slurm.Attributes) slurm.Attributes {
	changed := slurm.Attributes{}
	for name, value := range want {
		if value = cmp.Or(value, stockValues[name]); value != cmp.Or(have[name], stockValues[name]) {
			changed[name] = value
		}
	}
	return changed
}
