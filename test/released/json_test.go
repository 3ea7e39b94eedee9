package released

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/test/harness/expect"
)

// This also opens the closed months that the release wrote.
func TestJSONIsKept(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) { checkJSON(t, release, "commands.txt", "run.sh") })
}

// checkJSON runs each command in a list, whose lines are a name and then arguments, and compares with the release's output.
func checkJSON(t *testing.T, release, list, script string) {
	site := filepath.Join(release, "site")
	for _, line := range lines(read(t, site, list)) {
		name, command, _ := strings.Cut(line+" --format json", " ")
		t.Run(name, func(t *testing.T) {
			result := pcacctThrough(t, script, site, strings.Fields(command)...)
			if result.Stdout == "" {
				t.Fatalf("`pcacct %s` exits with %d: %s", command, result.ExitCode, result.Stderr)
			}
			released := read(t, release, "json", name+".json")
			if lacksTasks(t, site) && !strings.Contains(command, "--closed") {
				released = memoryEfficiency.ReplaceAllString(released, `"memory_efficiency": null`)
				if figure := memoryEfficiency.FindString(result.Stdout); figure != "" {
					t.Errorf("without NTasks, `pcacct %s` has %s", command, figure)
				}
			}
			today := facts(parseJSON(t, result.Stdout))
			for _, fact := range slices.Sorted(maps.Keys(facts(parseJSON(t, released)))) {
				if !today[fact] {
					t.Errorf("`pcacct %s` no longer has %s", command, fact)
				}
			}
		})
	}
}

// MaxRSS is the memory of one task, and b522cd7 took it for the whole job's. Given jobs of one task, it was right.
func TestMemoryEfficiencyIsKeptWhereTheTasksAreCounted(t *testing.T) {
	eachRelease(t, func(t *testing.T, release string) {
		site := filepath.Join(release, "site")
		if !lacksTasks(t, site) {
			t.Skip("TestJSONIsKept holds this release's figure")
		}
		header, rows, _ := strings.Cut(read(t, site, "jobs.psv"), "\n")
		counted := header + "|NTasks\n" + strings.ReplaceAll(rows, "\n", "|1\n")
		expect.NoError(t, os.WriteFile(filepath.Join(site, "jobs.psv"), []byte(counted), 0o600))
		checkJSON(t, release, "commands.txt", "run.sh")
	})
}

// lacksTasks reports whether the jobs of a site, which its stand-in for sacct also prints, have no column NTasks.
func lacksTasks(t *testing.T, site string) bool {
	return !strings.Contains(read(t, site, "jobs.psv"), "|NTasks")
}

// memoryEfficiency matches the one figure that has been corrected: it is now null for jobs without NTasks.
var memoryEfficiency = regexp.MustCompile(`"memory_efficiency": [\d.]+`)

// figures names the parts of an output whose values are kept, as well as their fields. The rest is wording, or varies.
var figures = []string{"totals", "rows", "changes"}

// facts lists what a script may rely on: each field and its type, the ids of checks, and the figures.
func facts(document map[string]any) map[string]bool {
	found := map[string]bool{}
	walk("", document, false, func(path string, value any) {
		found["the field "+path] = true
		if value != nil {
			found[fmt.Sprintf("%s as %T", path, value)] = true
		}
		if strings.HasSuffix(path, "checks[].id") {
			found[fmt.Sprintf("%s = %v", path, value)] = true
		}
	})
	walk("", document, true, func(path string, value any) {
		part, _, _ := strings.Cut(strings.ReplaceAll(path[1:], "[", "."), ".")
		isBalance := strings.HasSuffix(path, ".spent") || strings.HasSuffix(path, ".left")
		if value != nil && (slices.Contains(figures, part) || isBalance) {
			found[fmt.Sprintf("%s = %v", path, value)] = true
		}
	})
	return found
}

// walk visits each scalar, with a path such as .rows[].jobs or, if indexed, .rows[2].jobs.
func walk(path string, value any, indexed bool, visit func(path string, value any)) {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			walk(path+"."+key, field, indexed, visit)
		}
	case []any:
		visit(path, nil) // an empty list is still a field
		for i, item := range value {
			index := "[]"
			if indexed {
				index = fmt.Sprintf("[%d]", i)
			}
			walk(path+index, item, indexed, visit)
		}
	default:
		visit(path, value)
	}
}
