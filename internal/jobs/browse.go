package jobs

import (
	"cmp"
	_ "embed"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/ui/present"
)

var (
	//go:embed browse.html
	browseMarkup string
	//go:embed browse.css
	browseStyle string
	//go:embed browse.js
	browseScript string
)

// MaxPageRuns is the most that a page holds. A longer one is slow to open, and too large to send.
const MaxPageRuns = 200_000

// Page lays the list out for a browser, in which it can be searched, filtered and sorted.
func (l *List) Page() (present.Document, error) {
	if len(l.entries) > MaxPageRuns {
		const tooMany = "a page holds at most %s, and this list has %s; narrow it with --month, --account or --user, or save it as CSV"
		return present.Document{}, fmt.Errorf(tooMany, present.Plural(MaxPageRuns, "run"), present.Count(int64(len(l.entries))).Text)
	}
	d := l.document()
	d.Subtitle = strings.Join(append([]string{d.Subtitle}, l.notes()...), " ")
	d.Widget = &present.Widget{Markup: browseMarkup, Style: browseStyle, Script: browseScript, Data: l.pageData()}
	return d, nil
}

// pageData is what browse.js reads. It is in columns, and has each text once, which keeps the page small and quick.
type pageData struct {
	Zone     string `json:"zone"`
	Currency string `json:"currency"`
	// Decimals is how many of an amount's digits follow the point.
	Decimals int   `json:"decimals"`
	Order    Order `json:"order"`
	// Unsuccessful has the states, in words, in which a run ended badly.
	Unsuccessful []string `json:"unsuccessful"`

	IDs   []string `json:"ids"`
	Texts []string `json:"texts"`
	// TextColumns hold places in Texts. In NumberColumns, -1 is unknown.
	TextColumns   map[string][]int   `json:"textColumns"`
	NumberColumns map[string][]int64 `json:"numberColumns"`
}

func (l *List) pageData() pageData {
	_, fraction, _ := strings.Cut(l.currency.Format(0), ".")
	data := pageData{
		Zone: l.zone.String(), Currency: string(l.currency), Decimals: len(fraction), Order: l.options.Order,
		IDs: []string{}, Texts: []string{""}, TextColumns: map[string][]int{}, NumberColumns: map[string][]int64{},
	}
	data.Unsuccessful = []string{neverCameUp}
	for _, state := range usage.UnsuccessfulStates {
		data.Unsuccessful = append(data.Unsuccessful, usage.StateInWords(state))
	}
	for _, e := range l.entries {
		data.IDs = append(data.IDs, e.id.String())
	}
	places := map[string]int{"": 0}
	texts := l.pageTexts()
	for _, name := range slices.Sorted(maps.Keys(texts)) { // sorted, so that the same jobs give the same page
		column := make([]int, 0, len(l.entries))
		for r := range unpacked(l.entries) {
			text := texts[name](r)
			if _, known := places[text]; !known {
				places[text] = len(data.Texts)
				data.Texts = append(data.Texts, present.Visible(text))
			}
			column = append(column, places[text])
		}
		data.TextColumns[name] = column
	}
	for name, numberOf := range l.pageNumbers() {
		column := make([]int64, 0, len(l.entries))
		for r := range unpacked(l.entries) {
			n, known := numberOf(r)
			if !known {
				n = -1
			}
			column = append(column, n)
		}
		data.NumberColumns[name] = column
	}
	return data
}

func (v view) pageTexts() map[string]func(*run) string {
	return map[string]func(*run) string{
		"name":     func(r *run) string { return r.details.Name },
		"cluster":  func(r *run) string { return r.Cluster },
		"user":     func(r *run) string { return r.User },
		"account":  func(r *run) string { return r.Account },
		"queue":    func(r *run) string { return r.Partition },
		"qos":      func(r *run) string { return r.QOS },
		"wckey":    func(r *run) string { return r.details.WCKey },
		"comment":  func(r *run) string { return r.details.Comment },
		"nodes":    func(r *run) string { return r.NodeList },
		"day":      func(r *run) string { return v.clock(cmp.Or(r.Start, r.FailedStart, r.Submit), time.DateOnly) },
		"given":    func(r *run) string { return describeSize(r.Resources) },
		"costNote": func(r *run) string { return v.costNote(r.cost) },
		"state":    (*run).status,
		"ending":   (*run).ending,
		"advice":   (*run).advice,
		"asked":    (*run).askedFor,
		"gpuUse":   (*run).describeGPUUse,
	}
}

func (v view) pageNumbers() map[string]func(*run) (n int64, known bool) {
	positive := func(n int64) (int64, bool) { return n, n > 0 }
	return map[string]func(*run) (int64, bool){
		"submit":  func(r *run) (int64, bool) { return positive(r.Submit) },
		"start":   func(r *run) (int64, bool) { return positive(r.Start) },
		"wait":    (*run).wait,
		"elapsed": func(r *run) (int64, bool) { return r.Elapsed, r.Started() },
		"cpus":    func(r *run) (int64, bool) { return positive(r.Size().CPUs) },
		"gpus":    func(r *run) (int64, bool) { return positive(r.Size().GPUs) },
		"idle":    func(r *run) (int64, bool) { return 1, r.GPUsIdle() },
		"peakMiB": func(r *run) (int64, bool) { return positive(int64(math.Ceil(float64(r.Used.PeakMemory) / (1 << 20)))) },
		"cpuUsed": func(r *run) (int64, bool) {
			used, measured := r.CPUEfficiency()
			return int64(math.Round(100 * used)), measured
		},
		"cost":     func(r *run) (int64, bool) { return int64(r.cost.charge), v.hasPrices() && r.cost.known() },
		"ownShare": func(r *run) (int64, bool) { return int64(r.cost.ownShare), v.hasPrices() && r.cost.known() },
		"waste": func(r *run) (int64, bool) { // in CPU seconds if there are no prices
			_, known := r.WastedShare()
			return r.weight(ByWaste, v.hasPrices()), known && (r.cost.known() || !v.hasPrices())
		},
	}
}
