//go:build journey

package page

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/records/source"
	"pcluster-accounting/internal/records/usage"
	"pcluster-accounting/internal/report"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
)

//go:embed testdata/probe.html
var probe []byte

var awkwardNames = []string{
	`<script>document.body.remove()</script>`, `"><img src=x onerror=alert(1)>`, `</td></table><h3>&amp;`,
	"物理学 Zoë", "bioinformatics", strings.Repeat("long", 40),
}

const accounts = 60

func account(i int) string {
	if i < len(awkwardNames) {
		return awkwardNames[i]
	}
	return fmt.Sprintf("lab-%02d", i)
}

// writePage reports on a month in which each account ran one job, on one CPU fewer than the account before.
func writePage(t *testing.T) (dir string) {
	month := usage.Month(time.Date(2026, 9, 1, 0, 0, 0, 0, time.UTC), time.UTC)
	jobs := "JobID|Account|User|State|Submit|Start|End|ElapsedRaw|AllocTRES\n"
	for i := range accounts {
		start := month.Start.AddDate(0, 0, i/2).Unix()
		jobs += fmt.Sprintf("%d|%s|%[2]s|COMPLETED|%d|%[3]d|%d|3600|cpu=%d,gres/gpu=1\n", i+1, account(i), start, start+3600, accounts-i)
	}
	jobs += "99|<iframe>|x|COMPLETED|<b>never</b>|soon|later|1|cpu=1\n"
	from := source.Files{Paths: []string{"-"}, Stdin: strings.NewReader(jobs)}
	r, err := report.Make(t.Context(), from, report.Options{Period: month, Sections: report.AllSections, Top: 10})
	expect.NoError(t, err)
	var page bytes.Buffer
	expect.NoError(t, r.Document(true).WriteHTML(&page))
	dir = t.TempDir()
	expect.NoError(t, os.WriteFile(filepath.Join(dir, "page.html"), page.Bytes(), 0o600))
	expect.NoError(t, os.WriteFile(filepath.Join(dir, "probe.html"), probe, 0o600))
	return dir
}

func chromium(t *testing.T, dir string, args ...string) string {
	return tool.MustRun(t, dir, tool.Env(t, tool.Nowhere), tool.Installed(t, "bin/chromium"), append(chromiumFlags(t), args...)...).Stdout
}

// chromiumFlags let it reach no network. Its sandbox does not start as root or in most containers.
func chromiumFlags(t testing.TB) []string {
	return []string{
		"--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage", "--disable-background-networking", "--disable-component-update",
		"--proxy-server=" + tool.Nowhere, "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + t.TempDir(),
	}
}

type view struct {
	Elements, Names                                         []string
	Requests, ScrollingTables, CollidingLabels, BrokenWords int
	Overflows                                               bool
	Bars, Columns                                           []float64
}

func look(t *testing.T, dir string, width int) (v view) {
	dom := chromium(t, dir, "--allow-file-access-from-files", "--dump-dom", fmt.Sprintf("file://%s/probe.html#%d", dir, width))
	_, text, _ := strings.Cut(dom, "<pre>")
	text, _, _ = strings.Cut(text, "</pre>")
	expect.NoError(t, json.Unmarshal([]byte(html.UnescapeString(text)), &v))
	return v
}

func TestOnScreen(t *testing.T) {
	dir := writePage(t)
	v := look(t, dir, 1200)
	for _, element := range []string{"script", "img", "iframe", "h3", "b", "link"} {
		if slices.Contains(v.Elements, element) {
			t.Errorf("the page has an element %s", element)
		}
	}
	if len(v.Names) != accounts+1 || len(v.Columns) != 30 || !slices.Equal(v.Names[:len(awkwardNames)], awkwardNames) {
		t.Fatalf("the page shows %d days, and the names %q", len(v.Columns), v.Names)
	}
	if v.Requests+v.ScrollingTables+v.CollidingLabels > 0 || v.Overflows {
		t.Errorf("the page loads something, or does not fit: %+v", v)
	}
	inProportion(t, v.Bars, func(i int) int { return accounts - i })
	inProportion(t, v.Columns, func(day int) int { return 2*accounts - 4*day - 1 })
	if phone := look(t, dir, 390); phone.Overflows || phone.CollidingLabels+phone.BrokenWords > 0 {
		t.Errorf("the page does not fit a phone: %+v", phone)
	}
}

func inProportion(t *testing.T, pixels []float64, value func(int) int) {
	t.Helper()
	for i, got := range pixels {
		if want := pixels[0] * float64(value(i)) / float64(value(0)); math.Abs(got-want) > 1 || pixels[0] < 40 {
			t.Fatalf("bar %d is %.1f pixels long, beside a first of %.1f; want %.1f", i, got, pixels[0], want)
		}
	}
}

func TestOnPaper(t *testing.T) {
	dir := writePage(t)
	chromium(t, dir, "--no-pdf-header-footer", "--print-to-pdf=page.pdf", "page.html")
	text := tool.MustRun(t, dir, nil, tool.Installed(t, "bin/pdftotext"), "-layout", "page.pdf", "-").Stdout
	pages := strings.Split(text, "\f")
	if len(pages) < 3 || !strings.Contains(pages[0], "Trust: floor") ||
		!strings.Contains(pages[0], "1,830.0") || !strings.Contains(pages[0], account(10)) {
		t.Fatalf("the first of %d pages lacks the verdict, the total or the table:\n%s", len(pages), pages[0])
	}
	if !strings.Contains(pages[1], "Memory GiB") {
		t.Errorf("the table's head is not repeated:\n%s", pages[1])
	}
	for _, want := range []string{
		account(accounts - 1), "CPU hours by day", "Out of", "1 row could not be read", "saved files cannot be compared",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q was not printed", want)
		}
	}
}
