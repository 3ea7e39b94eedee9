package stack_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkSynthesis runs the CDK program and an empty CDK app in turn, as whole processes, with
// CDK's own validator off for both. Each run stages the real node programs afresh.
func BenchmarkSynthesis(b *testing.B) {
	dir, err := filepath.Abs("../../bin/node")
	if err != nil {
		b.Fatal(err)
	}
	run(b, exec.CommandContext(b.Context(), "make", "-C", "../..", "node-binaries"))
	ours, empty := buildProgram(b, "../.."), buildProgram(b, "./testdata/emptyapp")
	cpuTime(b, ours, dir) // fills jsii's package cache

	var oursTime, emptyTime time.Duration
	for b.Loop() {
		oursTime += cpuTime(b, ours, dir)
		emptyTime += cpuTime(b, empty, dir)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(oursTime.Seconds()/float64(b.N), "cpu-s/synthesis")
	b.ReportMetric(emptyTime.Seconds()/float64(b.N), "cpu-s/empty-app")
	b.ReportMetric(oursTime.Seconds()/emptyTime.Seconds(), "x-empty-app")
}

func buildProgram(b *testing.B, source string) string {
	b.Helper()
	path := filepath.Join(b.TempDir(), "app")
	run(b, exec.CommandContext(b.Context(), "go", "build", "-ldflags=-s -w", "-o", path, source))
	return path
}

// cpuTime includes Node's, because jsii waits for it.
func cpuTime(b *testing.B, program, binaries string) time.Duration {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), program)
	cmd.Dir = b.TempDir()
	cmd.Env = append(os.Environ(), "CDK_VALIDATION=false", "CDK_OUTDIR=cdk.out", "PCACCT_SETTINGS=", "PCACCT_NODE_BINARIES="+binaries)
	run(b, cmd)
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}
