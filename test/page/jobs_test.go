//go:build journey

package page

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/files/atomicfile"
	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/invoice"
	"pcluster-accounting/internal/jobs"
	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/synthetic"
)

var september = usage.Month(time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC), time.UTC)

const markup = `</script><img src=x onerror="document.body.remove()">`

// someJobs has 150 ordinary runs, the n-th of which takes n minutes, and then a few to look for.
func someJobs() source.Files {
	var text strings.Builder
	text.WriteString("JobID|User|Account|Partition|State|ExitCode|Submit|Start|End|ElapsedRaw|Timelimit|AllocTRES|NodeList|" +
		"TotalCPU|MaxRSS|NTasks|TRESUsageInTot|JobName\n")
	add := func(id, user, account, state, name string, hour, minutes int) {
		start := september.Start.Unix() + int64(hour)*3600
		fmt.Fprintf(&text, "%s|%s|%s|cpu|%s|0:0|%d|%d|%d|%d|12:00:00|cpu=8,mem=16G,node=1|cpu-dy-c6i-1|%02d:%02d:00|9G|1||%s\n",
			id, user, account, state, start-240, start, start+int64(minutes)*60, minutes*60, minutes/10, minutes%10*6, name)
	}
	for n := 1; n <= 150; n++ {
		add(strconv.Itoa(n), "user"+strconv.Itoa(n%3), "physics", "COMPLETED", "simulate-"+strconv.Itoa(n), 4*n, n)
	}
	add("200", "user1", "physics", "OUT_OF_MEMORY", "assemble-genome", 610, 200)
	add("201", "user2", "physics", "FAILED", markup, 620, 5)
	add("202", "user2", "physics", "NODE_FAIL", "train", 630, 30)
	add("202", "user2", "physics", "COMPLETED", "train", 640, 600)
	add("300", "stranger", "Other lab", "COMPLETED", "secret-project", 660, 60)
	// This one fills every column, with names as long as real ones.
	const held = "2026-09-01T00:00:00|2026-09-01T00:00:00|2026-09-01T01:35:00|5700|12:00:00|cpu=1,gres/gpu=1,node=1|gpu-dy-g5-1|01:00"
	text.WriteString("123456_1000|maximiliane.fischer|computational-biology|gpu-interactive|COMPLETED|0:0|" + held +
		"||||nf-RNASEQ_ALIGN_STAR_(sample_0042_liver)\n123456_1000.0||||COMPLETED|0:0|" + held + "|1G|1|gres/gpuutil=0|python\n")
	return source.Files{Paths: []string{"-"}, Stdin: strings.NewReader(text.String())}
}

func prices(t testing.TB, period usage.Period) *invoice.Options {
	s, err := settings.Parse("pcacct.yaml", []byte(synthetic.Rates))
	expect.NoError(t, err)
	clusterFile := filepath.Join(t.TempDir(), "cluster.yaml")
	expect.NoError(t, os.WriteFile(clusterFile, []byte(synthetic.Cluster), 0o600))
	nodes, err := source.Layouts(t.Context(), source.Files{}, period, []string{clusterFile}, s)
	expect.NoError(t, err)
	return &invoice.Options{Settings: s, Period: period, Nodes: nodes}
}

// writeList returns the page's address.
func writeList(t testing.TB, from source.Files, o *invoice.Options) string {
	list, err := jobs.Find(t.Context(), from, jobs.Options{Order: jobs.ByTime, Prices: o})
	expect.NoError(t, err)
	page, err := list.Page()
	expect.NoError(t, err)
	path := filepath.Join(t.TempDir(), "jobs.html")
	expect.NoError(t, atomicfile.Stream(path, page.WriteHTML))
	return "file://" + path
}

// What the page shows.
const (
	firstIDs  = `[...document.querySelectorAll('#jobs td.id')].slice(0, 3).map(cell => cell.textContent).join(' ')`
	rowCount  = `document.querySelectorAll('#jobs tbody tr').length`
	summary   = `document.querySelector('#summary').textContent`
	openJob   = `document.querySelector('dialog[open] h2')?.textContent`
	jobText   = `document.querySelector('dialog').innerText`
	overflows = `[document.documentElement, ...document.querySelectorAll('dialog, .scroll')].some(e => e.scrollWidth > e.clientWidth)`
)

func (b *browser) wantText(script string, wanted ...string) {
	b.t.Helper()
	text := b.value(script)
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			b.t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

// fits looks at the page on a phone, a tablet and two laptops.
func (b *browser) fits(name string, height int) {
	b.t.Helper()
	for _, width := range []int{390, 820, 1160, 1280} {
		b.resize(width, height)
		b.photograph(fmt.Sprint(name, "-", width))
		if b.value(overflows) != "false" {
			b.t.Errorf("the %s does not fit in %d pixels", name, width)
		}
	}
}

func TestBrowsingJobsByKeyboard(t *testing.T) {
	b, address := startBrowser(t), writeList(t, someJobs(), prices(t, september))
	b.open(address)
	b.await(firstIDs, "300 202 202")
	b.await(rowCount, "100")
	b.fits("list", 900)
	b.tabTo("Show more (100 of 156 shown)")
	b.press("Enter")
	b.await(rowCount, "156")
	b.fits("whole-list", 900)

	// A job's name stays text.
	b.wantText(`document.querySelector('#jobs').textContent`, markup)
	b.await(`document.images.length + performance.getEntriesByType('resource').length`, "0")

	b.open(address)
	b.tabTo("Cost")
	b.press("Enter")
	b.await(firstIDs, "202 123456_1000 200")
	b.press("Enter")
	b.await(firstIDs, "202 1 2") // the run that lost its node is free

	b.open(address)
	b.tabTo("state")
	b.press("ArrowDown")
	b.await(firstIDs, "202 201 200")
	b.await(summary, "3 of 156 runs, charged 1.16 USD") // 205 minutes at 3.876 an hour, for 16 of a node's 182.4 GiB
	b.press("ArrowDown")
	b.await(firstIDs, "123456_1000") // its GPU stood idle
	b.tabTo("Clear")
	b.press("Enter")
	b.await(rowCount, "100")

	b.open(address)
	b.tabTo("search")
	b.write("GENOME user1")
	b.await(firstIDs, "200")
	b.tabTo("200")
	b.press("Enter")
	b.await(openJob, "Job 200")
	b.wantText(jobText, "It ran out of memory", "Ask for more memory than the 16 GiB", "2026-09-26 10:00", "3 h 20 min", "1.13 USD")
	b.fits("job", 900)
	link := b.value(`document.querySelector('#job-link').href`)
	b.press("Escape")
	b.await(openJob, "undefined")
	b.await(`document.activeElement.textContent + location.hash`, "200#search=GENOME+user1")

	b.value(`document.querySelector('.verdict a').click()`)
	b.await(`document.activeElement.id + location.hash`, "trust#search=GENOME+user1")

	b.open(link)
	b.await(openJob, "Job 200")
	b.open(address + "#job=202&user=user2&from=2026-09-26&sort=elapsed")
	b.wantText(jobText, "2 runs, charged 3.40 USD", "run 1 of 2", "A node was lost", "run 2 of 2", "It finished")
	b.await(firstIDs, "201 202 202")
	b.open(address + "#job=201")
	b.wantText(jobText, markup)

	byCause := prices(t, september)
	byCause.ByCause = true
	b.open(writeList(t, someJobs(), byCause) + "#job=200")
	b.wantText(jobText, "12.92 USD", "1.13 for its own share of its nodes, and 11.79 more") // it had its node to itself
}

func TestALabsPageLeadsToItsOwnJobs(t *testing.T) {
	o, dir := prices(t, september), t.TempDir()
	pages := jobs.NewLabPages(o)
	inv, err := invoice.Make(t.Context(), someJobs(), *o)
	expect.NoError(t, err)
	expect.NoError(t, pages.Write(t.Context(), store.Folder(dir), inv, invoice.ByUser))

	b := startBrowser(t)
	b.open("file://" + dir + "/physics.html")
	b.fits("lab", 2300)
	aboveSmallPrint, _, _ := strings.Cut(b.value(`document.body.innerText`), "How far these figures can be trusted")
	for _, jargon := range []string{"stub", "runaway", "sreport"} {
		if strings.Contains(aboveSmallPrint, jargon) {
			t.Errorf("a lab's head is told of %q", jargon)
		}
	}
	b.wantText(`document.body.innerText`, "CPU hours by day", "The jobs that cost most", "How well jobs used", "75.0%")
	b.tabTo("200")
	b.press("Enter")
	b.await(openJob, "Job 200")
	b.wantText(summary, "154 runs")
	b.press("Escape")
	b.tabTo("Back to the invoice")
	b.press("Enter")
	b.await(`document.title`, "Invoice for physics, September 2026")

	// Long names leave the cost of a job in sight on a phone.
	b.open("file://" + dir + "/computational-biology.html")
	b.resize(390, 900)
	const costHead = `[...document.querySelectorAll('th')].find(head => head.textContent === 'Cost')`
	b.await(costHead+`.getBoundingClientRect().right <= document.querySelector('main').getBoundingClientRect().right`, "true")

	// This one's file has a percent sign in its name.
	b.open("file://" + dir + "/%254Fther%2520lab.html")
	b.tabTo("300")
	b.press("Enter")
	b.await(openJob, "Job 300")
}

// BenchmarkPageOfJobs times Chromium on 100,000 jobs, each time up to the frame that shows the result. It reports medians.
func BenchmarkPageOfJobs(b *testing.B) {
	var records strings.Builder
	_, err := synthetic.Write(&records, 100_000)
	expect.NoError(b, err)
	address := writeList(b, source.Files{Paths: []string{"-"}, Stdin: strings.NewReader(records.String())}, prices(b, usage.Period{}))
	const drawn = `new Promise(done => requestAnimationFrame(() => setTimeout(done)))`
	tab, times := startBrowser(b), map[string][]float64{}
	measure := func(name string, action func()) {
		start := time.Now()
		action()
		tab.value(drawn)
		times[name] = append(times[name], time.Since(start).Seconds()*1000)
	}
	for b.Loop() {
		for range 5 {
			measure("open-ms", func() { tab.open(address) })
			tab.wantText(summary, "100,000 runs")
			tab.tabTo("search")
			measure("filter-ms", func() { tab.write("user17 failed") })
			tab.wantText(summary, " of 100,000 runs")
			tab.tabTo("Cost")
			measure("sort-ms", func() { tab.press("Enter") })
		}
	}
	for name, measured := range times {
		b.ReportMetric(slices.Sorted(slices.Values(measured))[len(measured)/2], name)
	}
	page, err := os.Stat(strings.TrimPrefix(address, "file://"))
	expect.NoError(b, err)
	b.ReportMetric(float64(page.Size())/1e6, "MB")
	b.ReportMetric(0, "ns/op")
}
