// Package judge asks the real pcluster what it makes of a cluster file.
package judge

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/test/harness/tool"
)

// Current stands for the release that is installed whole, and can make a dry run.
const Current = "3.16.1"

// Versions returns every release whose schema can be asked.
func Versions(t testing.TB) []string {
	t.Helper()
	older, err := os.ReadDir(tool.Installed(t, "older-pclusters"))
	if err != nil {
		t.Fatal(err)
	}
	versions := []string{Current}
	for _, entry := range older {
		versions = append(versions, entry.Name())
	}
	return versions
}

// Verdict is what pcluster made of one file.
type Verdict struct {
	// Error is why the file was refused; empty if it was not.
	Error string
	// Value is what the YAML loader read. A value that JSON lacks, such as a date, is {"python": its repr}.
	Value any
}

// Schema loads each file with one release's schema. Starting costs seconds, so give it many files at once.
func Schema(t testing.TB, version string, files ...string) []Verdict {
	t.Helper()
	var verdicts []Verdict
	ask(t, &verdicts, version, "schema", files...)
	return verdicts
}

// SchemaCPU returns the processor time of a process that loads one valid file with the current schema.
func SchemaCPU(t testing.TB, file string) time.Duration {
	t.Helper()
	var verdicts []Verdict
	cpu := ask(t, &verdicts, Current, "schema", file)
	if verdicts[0].Error != "" {
		t.Fatal(verdicts[0].Error)
	}
	return cpu
}

// Read returns what pcluster's YAML loader reads from each file, valid or not.
func Read(t testing.TB, files ...string) []Verdict {
	t.Helper()
	var verdicts []Verdict
	ask(t, &verdicts, Current, "read", files...)
	return verdicts
}

// Patch is the verdict of pcluster's update policies on the step from one file to another.
type Patch struct {
	Allowed bool
	// Changes has a line for each, such as "HeadNode.InstanceType: FAILED". pcluster refuses an update with none.
	Changes []string
}

// Update judges the step from one file to another, for a cluster whose compute fleet is running.
func Update(t testing.TB, from, to string) Patch {
	t.Helper()
	return UpdateOn(t, Current, Running, from, to)
}

// Fleet is the state of a cluster's compute fleet.
type Fleet string

// The states that update policies tell apart.
const (
	Running Fleet = "running"
	Stopped Fleet = "stopped"
)

// UpdateOn is [Update] for any release and either state of the fleet.
func UpdateOn(t testing.TB, version string, fleet Fleet, from, to string) Patch {
	t.Helper()
	var patch Patch
	ask(t, &patch, version, "update", string(fleet), from, to)
	return patch
}

func ask(t testing.TB, answer any, version, question string, files ...string) time.Duration {
	t.Helper()
	env := tool.Env(t, tool.Nowhere)
	if version != Current {
		env = append(env, "PYTHONPATH="+tool.Installed(t, filepath.Join("older-pclusters", version)))
	}
	args := append([]string{tool.InRepo(t, "test/harness/judge/ask.py"), version, question}, files...)
	result := tool.MustRun(t, "", env, tool.Installed(t, "pcluster/bin/python"), args...)
	if err := json.Unmarshal([]byte(result.Stdout), answer); err != nil {
		t.Fatalf("%v in %s", err, result.Stdout)
	}
	return result.CPU
}

// DryRun runs create-cluster as a dry run in env, with every validator on and warnings fatal.
// It returns whether that would have succeeded, and all that pcluster said.
func DryRun(t testing.TB, env []string, cluster, file string) (accepted bool, said string) {
	t.Helper()
	result := tool.Run(t, "", env, tool.Installed(t, "bin/pcluster"), "create-cluster", "--cluster-name", cluster,
		"--cluster-configuration", file, "--dryrun", "true", "--validation-failure-level", "WARNING")
	// The exit code is 1 either way.
	return strings.Contains(result.Stdout, "Request would have succeeded"), result.Stdout + result.Stderr
}
