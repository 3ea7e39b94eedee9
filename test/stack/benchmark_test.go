package stack_test

import (
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkSynthesis runs the CDK program and an empty CDK app in turn, as whole processes, with
// CDK's own validator off for both. Each run stages node programs of a realistic size afresh.
func BenchmarkSynthesis(b *testing.B) {
	dir := b.TempDir()
	program := make([]byte, 30<<20)
	for _, arch := range []string{"amd64", "arm64"} {
		_, _ = rand.Read(program) // never fails
		if err := os.WriteFile(filepath.Join(dir, "pcacct-linux-"+arch), program, 0o600); err != nil {
			b.Fatal(err)
		}
	}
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
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-ldflags=-s -w", "-o", path, source).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return path
}

// cpuTime includes Node's, because jsii waits for it.
func cpuTime(b *testing.B, program, binaries string) time.Duration {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), program)
	cmd.Dir = b.TempDir()
	cmd.Env = append(os.Environ(), "CDK_VALIDATION=false", "CDK_OUTDIR=cdk.out", "PCACCT_SETTINGS=", "PCACCT_NODE_BINARIES="+binaries)
	if out, err := cmd.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}
