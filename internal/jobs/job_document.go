package jobs

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"pcluster-accounting/internal/invoice"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/slurm/hostlist"
	"pcluster-accounting/internal/ui/present"
)

// mostTasksInFull is how many of an array's tasks, or of a job's components, are each explained. More are only listed.
const mostTasksInFull = 3

// Spreadsheet lays the job out for CSV, with a row for each run.
func (j *Job) Spreadsheet() present.Document {
	return present.Document{Sections: []present.Section{j.csvTable(j.entries())}, Verdict: j.verdict()}
}

func (j *Job) verdict() present.Verdict {
	verdict := j.Trust.Present()
	verdict.Brief = true
	return verdict
}

// Document lays the job out for people.
func (j *Job) Document() present.Document {
	d := present.Document{Title: "Job " + j.JobID, Subtitle: j.subtitle(), Verdict: j.verdict()}
	if name := j.stories[0].name; name != "" {
		d.Title += ", " + name
	}
	runsOf := map[string]int{}
	for _, r := range j.Runs {
		runsOf[r.JobID]++
	}
	if len(j.Runs) > 1 {
		d.Sections = append(d.Sections, j.overview())
	}
	if len(runsOf) > mostTasksInFull {
		d.Sections[0].Note = strings.TrimSpace(d.Sections[0].Note + " To have one explained, give its id, as in: pcacct job " + j.example())
		return d
	}
	seen := map[string]int{}
	for i, s := range j.stories {
		id := j.Runs[i].JobID
		seen[id]++
		title := "What happened"
		if len(j.Runs) > 1 {
			title = fmt.Sprintf("Job %s, run %d of %d", id, seen[id], runsOf[id])
		}
		d.Sections = append(d.Sections, present.Section{Title: title, Facts: j.facts(s, j.Runs[i])})
		if len(s.steps) > 0 {
			d.Sections = append(d.Sections, stepsTable(s.steps))
		}
	}
	return d
}

// overview lists the runs of a job that has several.
func (j *Job) overview() present.Section {
	counts := map[string]int64{}
	for r := range unpacked(j.entries()) {
		counts[cmp.Or(r.status(), "in an unknown state")]++
	}
	var states []string
	for _, state := range slices.Sorted(maps.Keys(counts)) {
		states = append(states, present.Count(counts[state]).Text+" "+state)
	}
	columns := []column{idColumn, stateColumn, j.startColumn(), elapsedColumn, cpusColumn, cpuUsedColumn}
	if slices.ContainsFunc(j.stories, func(s *story) bool { return s.cluster != j.stories[0].cluster }) {
		columns = slices.Insert(columns, 1, clusterColumn)
	}
	if j.hasPrices() {
		columns = append(columns, j.costColumn())
	}
	section := table(j.Totals.heading()+": "+strings.Join(states, ", "), j.entries(), columns)
	if slices.ContainsFunc(j.stories, (*story).isRange) {
		section.Note = rangeNote
	}
	return section
}

// example returns the id that the reader most likely wants explained: the first that ended badly.
func (j *Job) example() string {
	first := slices.IndexFunc(j.stories, func(s *story) bool { return slices.Contains(usage.UnsuccessfulStates, s.state) })
	return j.Runs[max(first, 0)].JobID
}

// factList leaves out the facts that are not known.
type factList []present.Figure

func (l *factList) add(label string, parts ...string) {
	if text := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", "); text != "" {
		*l = append(*l, present.Figure{Label: label, Value: present.Text(text)})
	}
}

// labelled is empty if the value is.
func labelled(label, value string) string {
	if value == "" {
		return ""
	}
	return label + " " + value
}

func (j *Job) facts(s *story, explained Explained) []present.Figure {
	r := s.unpack(new(run))
	var facts factList
	facts.add("Outcome", s.ending(r))
	facts.add("Advice", s.advice(r))
	facts.add("Owner", labelled("user", r.User), labelled("account", r.Account), labelled("WCKey", r.details.WCKey))
	facts.add("Comment", r.details.Comment)
	facts.add("Where", labelled("cluster", r.Cluster), labelled("queue", r.Partition), labelled("QOS", r.QOS), labelled("on", r.NodeList))
	facts.add("Submitted", j.clock(r.Submit, time.DateTime))
	facts.add("Waited", s.describeWait(r))
	if r.Started() {
		facts.add("Ran", present.Duration(r.Elapsed), "from "+j.clock(r.Start, time.DateTime)+labelled(" to", j.clock(r.End, time.DateTime)))
	}
	facts.add("Asked for", r.askedFor())
	facts.add("Was given", describeSize(r.Resources))
	facts.add("Used", r.describeUse())
	facts.add("GPU use", r.describeGPUUse())
	if !j.hasPrices() {
		facts.add("Cost", "not known, as there are no prices; set billing.rates, or name a bill with --aws-bill")
		return facts
	}
	amount := ""
	if r.cost.known() {
		amount = j.money(r.cost.charge).Text
	}
	facts.add("Cost", amount, j.costNote(r.cost))
	if r.secondsInPeriod < r.Elapsed && !s.runaway {
		facts.add("", "for the "+present.Duration(r.secondsInPeriod)+" of it that these records hold in the period")
	}
	for _, charge := range explained.Charges {
		charge.addFacts(&facts, r.nodeCount())
	}
	return facts
}

func (s *story) describeWait(r *run) string {
	if r.NeverCameUp() {
		return present.Duration(r.End-r.FailedStart) + " for its nodes"
	}
	seconds, known := r.wait()
	if !known {
		return ""
	}
	wait := present.Duration(seconds)
	switch {
	case s.boot == nil:
		wait += ", including any time in which its nodes booted"
	case *s.boot == 0:
		wait += "; its nodes were up already"
	default:
		wait += ", of which its nodes took " + present.Duration(*s.boot) + " to boot"
	}
	if held := r.Eligible - r.Submit; held >= 60 {
		wait += "; before that, " + present.Duration(held) + " until it was allowed to start"
	}
	return wait
}

// nodeCount goes by the list, as the invoice does.
func (r *run) nodeCount() int64 {
	nodes, _ := hostlist.Expand(r.NodeList) // a run whose list cannot be read has no charge to explain
	return int64(len(nodes))
}

func (r *run) describeUse() string {
	var parts []string
	if used, measured := r.CPUEfficiency(); measured {
		parts = append(parts, present.Share(used, 1).Text+" of its CPU time")
	}
	if peak := r.Used.PeakMemory; peak > 0 {
		memory := "a peak of " + present.Size(peak) + " of memory"
		if r.State == "OUT_OF_MEMORY" {
			memory += " in Slurm's samples, which can miss the last rise"
		}
		parts = append(parts, memory)
	}
	if parts == nil && r.Started() {
		return "not measured"
	}
	return strings.Join(parts, ", ")
}

func (c Charge) addFacts(facts *factList, nodes int64) {
	for _, rate := range c.Rates {
		facts.add("", fmt.Sprintf("%s for %s of %s (%s), at %s an hour",
			present.Decimal(rate.Charge).Text, c.describeTime(rate, nodes), rate.InstanceType, rate.Purchase, rate.Hourly))
	}
	for _, addition := range c.Additions {
		facts.add("", present.Decimal(addition.Amount).Text+" for "+addition.For)
	}
	for _, cause := range c.Unpriced {
		facts.add("Unpriced", cause)
	}
	for _, estimate := range c.Estimates {
		facts.add("Estimate", estimate)
	}
	if len(c.Rates) == 0 {
		return
	}
	const share = "%.4g%% of each node: the largest of its shares of the CPUs, the GPUs and any reserved memory"
	facts.add("Share", fmt.Sprintf(share, 100*c.Share))
	if c.isReduced {
		facts.add("", "it paid for less while the shares of the jobs on a node added up to more than 100%")
	}
	facts.add("Instances", someOf(c.Instances))
	var others []string
	for _, other := range c.SharedWith {
		others = append(others, fmt.Sprintf("job %s (%s, %s)", other.JobID, other.User, other.Account))
	}
	facts.add("Shared with", cmp.Or(someOf(others), "no other job in these records"))
}

// describeTime shows the factors of a rate's node hours, if their product is what the invoice has.
func (c Charge) describeTime(rate invoice.RateRow, nodes int64) string {
	if product := c.Share * float64(nodes*c.Seconds) / 3600; math.Abs(product-rate.NodeHours) > hoursRounding {
		return strconv.FormatFloat(rate.NodeHours, 'f', -1, 64) + " node hours"
	}
	return fmt.Sprintf("%.4g%% × %s × %s", 100*c.Share, toTheSecond(c.Seconds), present.Plural(nodes, "node"))
}

// toTheSecond is [present.Duration] with no rounding.
func toTheSecond(seconds int64) string {
	if seconds < 60 || seconds%60 == 0 {
		return present.Duration(seconds)
	}
	return present.Duration(seconds-seconds%60) + " " + present.Duration(seconds%60)
}

// someOf lists the first few, and counts the rest.
func someOf(items []string) string {
	const shown = 5
	if len(items) <= shown {
		return strings.Join(items, ", ")
	}
	return present.FirstFew(items, shown) + ", which --format json lists"
}

func stepsTable(steps []usage.Step) present.Section {
	section := present.Section{
		Title: "Its steps",
		Columns: []present.Column{
			{Title: "Step"}, {Title: "Name"}, {Title: "State"}, {Title: "Exit", Numeric: true}, {Title: "Ran for", Numeric: true},
			{Title: "CPU time", Numeric: true}, {Title: "Peak memory", Numeric: true}, {Numeric: true}, {Numeric: true},
		},
	}
	if slices.ContainsFunc(steps, func(step usage.Step) bool { return step.GPUPeak != nil }) {
		section.Columns[7].Title, section.Columns[8].Title = "Peak GPU use", "Peak GPU memory"
	}
	for _, step := range steps {
		exit, cpu, memory, gpu, gpuMemory := unknown, unknown, unknown, unknown, unknown
		if step.Exit != nil {
			exit = present.Text(step.Exit.String())
		}
		if step.Used.CPUMillis > 0 {
			cpu = present.Text(present.Duration(step.Used.CPUMillis / 1000))
		}
		if step.Used.PeakMemory > 0 {
			memory = present.Text(present.Size(step.Used.PeakMemory))
		}
		if peak := step.GPUPeak; peak != nil {
			gpu, gpuMemory = present.Share(peak.Percent, 100), present.Text(present.Size(peak.Memory))
		}
		section.Rows = append(section.Rows, []present.Cell{
			present.Text(step.ID), present.TextOr(shorten(step.Name), "-"), present.TextOr(usage.StateInWords(step.State), "-"), exit,
			present.Text(present.Duration(step.Elapsed)), cpu, memory, gpu, gpuMemory,
		})
	}
	return section
}
