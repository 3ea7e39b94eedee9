package tree

import (
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/manual"
	"pcluster-accounting/test/harness/tool"
)

func TestLinksResolve(t *testing.T) {
	for _, page := range manual.Pages(t) {
		for _, link := range page.Links {
			to, err := url.Parse(link)
			if err != nil {
				t.Fatalf("%s: %v", page.Path, err)
			}
			if to.IsAbs() {
				continue
			}
			target := page.Path
			if to.Path != "" {
				target = path.Join(path.Dir(page.Path), to.Path)
			}
			if _, err := os.Stat(tool.InRepo(t, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page.Path, link)
			} else if to.Fragment != "" && !slices.Contains(manual.Read(t, target).Anchors, to.Fragment) {
				t.Errorf("%s links to %s, but %s has no such heading", page.Path, link, target)
			}
		}
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	pages := manual.Pages(t)
	for _, page := range pages[1:] {
		if !slices.Contains(pages[0].Links, page.Path) {
			t.Errorf("README.md does not link to %s", page.Path)
		}
	}
}

// The keys of a cluster file start with a capital, and those of the settings do not.
var settingsKey = regexp.MustCompile(`(?m)^[a-z_]+:`)

func TestSettingsSnippetsAreValid(t *testing.T) {
	checked := 0
	for _, page := range manual.Pages(t) {
		for _, code := range page.Code {
			if code.Language == "yaml" && settingsKey.MatchString(code.Text) {
				checked++
				if _, err := settings.Parse("snippet", []byte(code.Text)); err != nil {
					t.Errorf("%s:\n%v", code.Place, err)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("found no snippet")
	}
}

func TestManualInstallsTheToolsThatAreTested(t *testing.T) {
	pins := strings.ReplaceAll(read(t, "package.json"), `": "`, "@") + read(t, "tools/python/pcluster.in")
	named := regexp.MustCompile(`(aws-cdk@|aws-parallelcluster==)[\d.]*\d`)
	versions := named.FindAllString(read(t, "docs/start/install.md"), -1)
	if len(versions) != 2 {
		t.Errorf("the page on installing names %q, want a version of each tool", versions)
	}
	for _, version := range versions {
		if !strings.Contains(pins, version) {
			t.Errorf("the manual installs %s, which is not the pinned version", version)
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(tool.InRepo(t, path))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
