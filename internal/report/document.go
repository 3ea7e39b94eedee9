package report

import (
	"fmt"
	"slices"
	"strings"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/present"
)

var (
	jobsColumn  = present.Column{Title: "Jobs", Key: "jobs", Numeric: true}
	cpuColumn   = present.Column{Title: "CPU hours", Key: "cpu_seconds", Numeric: true}
	gpuColumn   = present.Column{Title: "GPU hours", Key: "gpu_seconds", Numeric: true}
	shareColumn = present.Column{Title: "Share", Numeric: true, Bar: true}
)

var tables = map[Section]func(*Report) present.Section{
	Usage:      (*Report).usageTable,
	Timeline:   (*Report).timelineTable,
	TopUsers:   (*Report).usersTable,
	Sizes:      (*Report).sizesTable,
	Waits:      (*Report).waitsTable,
	Outcomes:   (*Report).outcomesTable,
	Cluster:    (*Report).clusterTable,
	Efficiency: (*Report).efficiencyTable,
}

// Document lays the report out for people and spreadsheets. With charts, the timeline is drawn rather than listed.
func (r *Report) Document(charts bool) present.Document {
	d := present.Document{
		Title:    "Cluster usage, " + r.options.Period.String(),
		Subtitle: "Dates are in " + r.Timezone + " time. Hours count what was allocated to jobs, whether they used it or not.",
		Figures: []present.Figure{
			{Label: "Jobs", Value: present.Count(r.Totals.Jobs)},
			{Label: "CPU hours", Value: present.Hours(r.Totals.CPUSeconds)},
			{Label: "GPU hours", Value: gpuHours(r.Totals.GPUSeconds)},
			{Label: "Mean wait", Value: meanWait(r.Totals)},
		},
		Verdict: r.Trust.Present(),
	}
	d.Subtitle = present.OnlyWith(r.Filter) + d.Subtitle
	for _, section := range r.options.Sections {
		if section == Cluster && r.Cluster == nil && r.whyNoCluster == "" {
			continue // this source never has it
		}
		if section == Timeline && charts {
			d.Sections = append(d.Sections, r.charts()...)
		} else {
			d.Sections = append(d.Sections, tables[section](r))
		}
	}
	return d
}

// groupedTable makes a table with a row for each group, which starts with the group's names.
func (r *Report) groupedTable(
	by []Dimension, rows []Row, columns []present.Column, cells func(Figures) []present.Cell,
) present.Section {
	var s present.Section
	for _, d := range by {
		s.Columns = append(s.Columns, present.Column{Title: dimensions[d].title, Key: dimensions[d].key})
		s.Total = append(s.Total, present.Text(""))
		if r.lacks.Has(dimensions[d].needs) {
			s.Note = missingColumnsNote(dimensions[d].needs)
		}
	}
	s.Columns = append(s.Columns, columns...)
	s.Total[0] = present.Text("Total")
	s.Total = append(s.Total, cells(r.Totals)...)
	for _, row := range rows {
		var names []present.Cell
		for i, name := range row.names {
			names = append(names, present.TextOr(name, dimensions[by[i]].ifEmpty))
		}
		s.Rows = append(s.Rows, append(names, cells(row.Figures)...))
	}
	return s
}

func (r *Report) groupingPhrase() string {
	var names []string
	for _, d := range r.By {
		names = append(names, dimensions[d].noun)
	}
	return "by " + strings.Join(names, " and ")
}

func (r *Report) usageTable() present.Section {
	columns := []present.Column{
		jobsColumn, {Key: "carried_over_jobs"}, cpuColumn, shareColumn, gpuColumn,
		{Title: "Memory GiB hours", Key: "memory_mib_seconds", Numeric: true},
	}
	s := r.groupedTable(r.By, r.Rows, columns, func(f Figures) []present.Cell {
		memory := notTracked
		if f.MemoryMiBSeconds != nil {
			memory = present.Scaled(*f.MemoryMiBSeconds, 1024*3600)
		}
		return []present.Cell{
			present.Count(f.Jobs), present.Count(f.CarriedOver),
			present.Hours(f.CPUSeconds), r.cpuShare(f.CPUSeconds), gpuHours(f.GPUSeconds), memory,
		}
	})
	s.Title = "Usage " + r.groupingPhrase()
	if slices.Contains(r.By, Node) {
		s.Note = strings.TrimSpace("A job on several nodes is counted on its first, and its hours are divided evenly among them. " + s.Note)
	}
	if r.Totals.CarriedOver > 0 {
		const note = "A job is counted in the period in which it starts. The hours also include this period's part of %s that started earlier. %s"
		s.Note = strings.TrimSpace(fmt.Sprintf(note, present.Plural(r.Totals.CarriedOver, "job"), s.Note))
	}
	return s
}

func (r *Report) usersTable() present.Section {
	columns := []present.Column{jobsColumn, cpuColumn, shareColumn, gpuColumn}
	s := r.groupedTable([]Dimension{User}, r.TopUsers, columns, func(f Figures) []present.Cell {
		return []present.Cell{present.Count(f.Jobs), present.Hours(f.CPUSeconds), r.cpuShare(f.CPUSeconds), gpuHours(f.GPUSeconds)}
	})
	s.Title = "Top users, by CPU hours"
	s.Total = nil
	return s
}

func (r *Report) efficiencyTable() present.Section {
	columns := []present.Column{
		{Title: "CPU used", Key: "cpu_efficiency", Numeric: true},
		{Title: "Memory used", Key: "memory_efficiency", Numeric: true},
		{Title: "Mean wait", Key: "mean_wait_seconds", Numeric: true},
		{Title: "Failed", Key: "failed_jobs", Numeric: true},
		{Title: "Timed out", Key: "timed_out_jobs", Numeric: true},
		{Title: "Out of memory", Key: "out_of_memory_jobs", Numeric: true},
	}
	s := r.groupedTable(r.By, r.Rows, columns, func(f Figures) []present.Cell {
		return []present.Cell{
			efficiency(f.CPUEfficiency), efficiency(f.MemoryEfficiency), meanWait(f),
			optionalCount(f.Failed), optionalCount(f.TimedOut), optionalCount(f.OutOfMemory),
		}
	})
	s.Title = "Efficiency " + r.groupingPhrase()
	s.Note = "How much of their allocated CPU time and memory jobs used. Only finished jobs that Slurm measured are counted."
	if missing := r.lacks & (usage.FieldCPUUsed | usage.FieldMemoryUsed); missing != 0 {
		s.Note += " " + missingColumnsNote(missing)
	}
	return s
}

func (r *Report) sizesTable() present.Section {
	s := present.Section{
		Title: "Job sizes", Note: "Jobs by the number of CPUs allocated. The share is of all CPU hours.", HalfWidth: true,
		Columns: []present.Column{
			{Title: "CPUs"}, {Key: "min_cpus"}, {Key: "max_cpus"}, jobsColumn, cpuColumn, shareColumn, {Key: gpuColumn.Key},
		},
	}
	for _, size := range r.Sizes {
		s.Rows = append(s.Rows, []present.Cell{
			present.Text(size.label()), present.Count(size.MinCPUs), optionalCount(size.MaxCPUs),
			present.Count(size.Jobs), present.Hours(size.CPUSeconds), r.cpuShare(size.CPUSeconds), gpuHours(size.GPUSeconds),
		})
	}
	return s
}

func (s Size) label() string {
	switch {
	case s.MaxCPUs == nil:
		return fmt.Sprint("over ", s.MinCPUs-1)
	case *s.MaxCPUs == 1:
		return "1"
	default:
		return fmt.Sprint(s.MinCPUs, " to ", *s.MaxCPUs)
	}
}

func (r *Report) waitsTable() present.Section {
	s := present.Section{
		Title: "Waits", Note: "The time from when a job was eligible to run until it started. It includes booting its nodes.", HalfWidth: true,
		Columns: []present.Column{{Title: "Wait"}, {Key: "min_seconds"}, {Key: "max_seconds"}, jobsColumn, shareColumn},
	}
	if r.Waits == nil && r.lacks.Has(usage.FieldSubmit) {
		s.Note = missingColumnsNote(usage.FieldSubmit)
	}
	all := 0.0
	for _, w := range r.Waits {
		all += float64(w.Jobs)
	}
	for _, w := range r.Waits {
		s.Rows = append(s.Rows, []present.Cell{
			present.Text(w.label()), present.Count(w.MinSeconds), optionalCount(w.MaxSeconds),
			present.Count(w.Jobs), present.Share(float64(w.Jobs), all),
		})
	}
	return s
}

func (w Wait) label() string {
	switch {
	case w.MaxSeconds == nil:
		return "over " + present.Duration(w.MinSeconds-1)
	case w.MinSeconds == 0:
		return "up to " + present.Duration(*w.MaxSeconds)
	default:
		return present.Duration(w.MinSeconds-1) + " to " + present.Duration(*w.MaxSeconds)
	}
}

func (r *Report) outcomesTable() present.Section {
	s := present.Section{
		Title: "How jobs ended", Note: "The share is of all CPU hours.", HalfWidth: true,
		Columns: []present.Column{{Title: "State", Key: "state"}, jobsColumn, cpuColumn, shareColumn, {Key: gpuColumn.Key}},
	}
	if r.Outcomes == nil {
		s.Note = missingColumnsNote(usage.FieldState)
	}
	for _, o := range r.Outcomes {
		state := present.TextOr(o.State, "(no state)")
		state.Text = usage.StateInWords(state.Text)
		s.Rows = append(s.Rows, []present.Cell{
			state, present.Count(o.Jobs), present.Hours(o.CPUSeconds), r.cpuShare(o.CPUSeconds), gpuHours(o.GPUSeconds),
		})
	}
	return s
}

func (r *Report) clusterTable() present.Section {
	s := present.Section{
		Title: "The cluster's time", HalfWidth: true,
		Note: "From Slurm's sreport, which counts runaway jobs as allocated. " +
			"Current versions of Slurm count a cloud node that is powered off as planned down.",
		Columns: []present.Column{{Title: "State", Key: "state"}},
	}
	if r.Cluster == nil {
		s.Note, s.Columns = "Unknown: "+r.whyNoCluster+".", nil
		return s
	}
	for _, name := range []string{"allocated", "idle", "down", "planned down"} {
		s.Rows = append(s.Rows, []present.Cell{present.Text(name)})
	}
	for _, u := range r.Cluster {
		title := strings.ToUpper(u.Resource) + "s"
		s.Columns = append(s.Columns, present.Column{Title: title, Key: u.Resource + "_share", Numeric: true, Bar: true})
		for i, seconds := range []int64{u.Allocated, u.Idle, u.Down, u.PlannedDown} {
			s.Rows[i] = append(s.Rows[i], present.Share(float64(seconds), float64(u.Total)))
		}
	}
	return s
}

func (r *Report) cpuShare(seconds int64) present.Cell {
	return present.Share(float64(seconds), float64(r.Totals.CPUSeconds))
}

func missingColumnsNote(fields usage.Fields) string {
	return "Records were saved without " + strings.Join(fields.Columns(), " and ") + "."
}
