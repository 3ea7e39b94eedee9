package stack_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkSynthesis runs the CDK program and an empty CDK app in turn, as whole processes, with
// CDK's own validator off for both. A first synthesis starts with no cdk.out, and so also writes
// the node programs and the uploader's assets.
func BenchmarkSynthesis(b *testing.B) {
	run(b, exec.CommandContext(b.Context(), "make", "-C", "../..", "node-binaries"))
	ours, empty := buildProgram(b, "../.."), buildProgram(b, "./testdata/emptyapp")
	cpuTime(b, ours, b.TempDir()) // fills jsii's package cache

	var first, again, yardstick time.Duration
	const rounds = 30 // one round is off by a tenth or more
	for b.Loop() {
		for range rounds {
			dir := b.TempDir()
			first += cpuTime(b, ours, dir)
			again += cpuTime(b, ours, dir)
			yardstick += cpuTime(b, empty, b.TempDir())
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(yardstick.Seconds()/float64(b.N*rounds), "empty-app-cpu-s")
	b.ReportMetric(first.Seconds()/yardstick.Seconds(), "first-x-empty")
	b.ReportMetric(again.Seconds()/yardstick.Seconds(), "again-x-empty")
}

func buildProgram(b *testing.B, source string) string {
	b.Helper()
	path := filepath.Join(b.TempDir(), "app")
	run(b, exec.CommandContext(b.Context(), "go", "build", "-ldflags=-s -w", "-o", path, source))
	return path
}

// cpuTime includes Node's, because jsii waits for it.
func cpuTime(b *testing.B, program, dir string) time.Duration {
	b.Helper()
	binaries, err := filepath.Abs("../../bin/node")
	if err != nil {
		b.Fatal(err)
	}
	cmd := exec.CommandContext(b.Context(), program)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "CDK_VALIDATION=false", "CDK_OUTDIR=cdk.out", "PCACCT_SETTINGS=", "PCACCT_NODE_BINARIES="+binaries)
	run(b, cmd)
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}
