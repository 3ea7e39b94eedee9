// Package report sums the runs of a period in the ways that people ask about them.
package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/trust"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm"
)

// Section is one part of a report.
type Section string

// The sections.
const (
	Usage      Section = "usage"
	Timeline   Section = "timeline"
	TopUsers   Section = "top-users"
	Sizes      Section = "sizes"
	Waits      Section = "waits"
	Outcomes   Section = "outcomes"
	Cluster    Section = "cluster"
	Efficiency Section = "efficiency"
)

// AllSections is in the order of a full report.
var AllSections = []Section{Usage, Timeline, TopUsers, Sizes, Waits, Outcomes, Cluster, Efficiency}

// SectionNames lists the sections as they are typed.
const SectionNames = "usage, timeline, top-users, sizes, waits, outcomes, cluster and efficiency"

// ParseSections reads the names of sections, or "all".
func ParseSections(names []string) ([]Section, error) {
	var sections []Section
	for _, name := range names {
		switch section := Section(strings.ToLower(strings.TrimSpace(name))); {
		case section == "all":
			return AllSections, nil
		case !slices.Contains(AllSections, section):
			return nil, fmt.Errorf("there is no section %q; choose all, or from %s", name, SectionNames)
		case !slices.Contains(sections, section):
			sections = append(sections, section)
		}
	}
	return sections, nil
}

// Options say what to report.
type Options struct {
	Period usage.Period
	Filter usage.Filter
	// By is what to group by. The records must have each of these. If there is none, rows are by account,
	// and records without an account are accepted.
	By       []Dimension
	Sections []Section
	// Top is how many users the top-users section lists.
	Top int
	// Warn, if set, is told of each name in the filter that seems to be misspelt.
	Warn func(string)
}

func (o Options) shows(s Section) bool { return slices.Contains(o.Sections, s) }

// Report is the result, in the shape of its JSON.
type Report struct {
	Start    time.Time   `json:"start,omitzero"`
	End      time.Time   `json:"end,omitzero"`
	Timezone string      `json:"timezone"`
	By       []Dimension `json:"by"`
	Filter   string      `json:"filter,omitempty"`
	Totals   Figures     `json:"totals"`
	Rows     []Row       `json:"rows"`

	Timeline []Day               `json:"timeline,omitzero"`
	TopUsers []Row               `json:"top_users,omitzero"`
	Sizes    []Size              `json:"sizes,omitzero"`
	Waits    []Wait              `json:"waits,omitzero"`
	Outcomes []Outcome           `json:"outcomes,omitzero"`
	Cluster  []slurm.Utilization `json:"cluster,omitzero"`

	Trust trust.Verdict `json:"trust"`

	options      Options
	lacks        usage.Fields
	whyNoCluster string // the error in reading Cluster, if any
}

// Row is the figures of one group. It has a name for each dimension of the report.
type Row struct {
	Account   *string `json:"account,omitempty"`
	User      *string `json:"user,omitempty"`
	Partition *string `json:"partition,omitempty"`
	QOS       *string `json:"qos,omitempty"`
	Month     *string `json:"month,omitempty"`
	GPUType   *string `json:"gpu_type,omitempty"`
	Cluster   *string `json:"cluster,omitempty"`
	Node      *string `json:"node,omitempty"`
	WCKey     *string `json:"wckey,omitempty"`
	Name      *string `json:"name,omitempty"`
	Figures

	names []string // in the order of the dimensions
}

// Make reads the runs of a period and sums them.
func Make(ctx context.Context, from source.Reader, o Options) (*Report, error) {
	utilization, hasUtilization := from.(source.UtilizationReader)
	if !hasUtilization && slices.Equal(o.Sections, []Section{Cluster}) {
		return nil, errors.New("the cluster section needs the size of the cluster, which saved records do not have; run this on the cluster")
	}
	request := o.request()
	if len(o.By) == 0 {
		o.By = []Dimension{Account}
	}
	acc := newAccumulator(o)
	add := acc.add
	names := usage.NewNameCheck(o.Filter)
	if !o.Filter.IsZero() {
		add = func(run *usage.Run) {
			names.See(run)
			if o.Filter.Matches(run) {
				acc.add(run)
			}
		}
	}
	verdict, err := source.Read(ctx, from, request, add)
	if err != nil {
		return nil, err
	}
	if o.Warn != nil {
		names.Report(o.Warn)
	}
	if acc.months.nodeRows > maxNodeRows {
		return nil, errTooManyNodeRows
	}
	verdict = verdict.With(acc.months.assumptions)
	r := &Report{
		Start: o.Period.Start, End: o.Period.End, Timezone: o.Period.Location().String(), By: o.By, Filter: o.Filter.String(),
		Totals: acc.totals().figures(verdict.TracksGPUs(o.Period.End)), Trust: verdict, options: o, lacks: acc.lacks,
	}
	r.Rows = r.rows(&acc.rows, o.By)
	r.addSections(acc)
	if hasUtilization && o.shows(Cluster) {
		r.Cluster, err = utilization.Utilization(ctx, o.Period)
		if err != nil { // the rest of the report still stands
			r.whyNoCluster = err.Error()
		}
	}
	return r, ctx.Err()
}

// request asks for no more than the report shows, since each field costs time to read.
func (o Options) request() source.Request {
	request := source.Request{Period: o.Period, Steps: o.shows(Efficiency), Need: o.Filter.Needs()}
	switch {
	case o.shows(Timeline):
		request.Interval = usage.Daily
	case slices.Contains(o.By, Month):
		request.Interval = usage.Monthly
	}
	for _, d := range o.By {
		request.Need |= dimensions[d].needs
	}
	const skippable = usage.FieldNodeList | usage.FieldUser | usage.FieldPartition | usage.FieldQOS
	request.Skip = skippable &^ request.Need
	if o.shows(TopUsers) {
		request.Skip &^= usage.FieldUser
	}
	return request
}

// rows returns a row for each leaf of a group: month by month, and within a month the most CPU time first.
func (r *Report) rows(g *group, by []Dimension) []Row {
	rows := []Row{}
	g.eachLeaf(len(by), nil, func(names []string, s sums) {
		row := Row{names: names}
		for i, d := range by {
			row.setName(d, names[i])
		}
		gpusTracked := r.Totals.GPUSeconds != nil
		if gpusTracked && row.Month != nil {
			gpusTracked = r.Trust.TracksGPUs(r.endOfMonth(*row.Month))
		}
		row.Figures = s.figures(gpusTracked)
		rows = append(rows, row)
	})
	slices.SortFunc(rows, func(a, b Row) int {
		if a.Month != nil && *a.Month != *b.Month {
			return cmp.Compare(*a.Month, *b.Month)
		}
		return cmp.Or(cmp.Compare(b.CPUSeconds, a.CPUSeconds), slices.Compare(a.names, b.names))
	})
	return rows
}

func (row *Row) setName(d Dimension, name string) {
	switch d {
	case Account:
		row.Account = &name
	case User:
		row.User = &name
	case Partition:
		row.Partition = &name
	case QOS:
		row.QOS = &name
	case Month:
		row.Month = &name
	case GPUType:
		row.GPUType = &name
	case ClusterName:
		row.Cluster = &name
	case Node:
		row.Node = &name
	case WCKey:
		row.WCKey = &name
	case JobName:
		row.Name = &name
	}
}

func (r *Report) endOfMonth(name string) time.Time {
	zone := r.options.Period.Location()
	start, _ := usage.ParseTime(name, zone) // the calendar wrote the name, so it parses
	return usage.Month(start, zone).End
}
