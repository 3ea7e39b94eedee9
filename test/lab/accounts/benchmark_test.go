//go:build lab

package accounts_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

const manyAccounts, usersEach = 200, 10

// university has ten faculties of labs, and no two accounts alike.
func university(accounts int) string {
	lines := []string{"tree:"}
	for i := range accounts {
		parent := fmt.Sprint("lab", i%10)
		if i < 10 {
			parent = "root"
		}
		var users []string
		for j := range usersEach {
			users = append(users, fmt.Sprintf("user%dx%d", i, j))
		}
		lines = append(lines, fmt.Sprintf("- {name: lab%d, parent: %s, description: lab number %[1]d, shares: %[3]d, users: [%s]}",
			i, parent, i+2, strings.Join(users, ", ")))
	}
	return declaring(strings.Join(lines, "\n"))
}

// BenchmarkApplyAgainstSingleCalls takes wall time, as the work is slurmdbd's. Single calls slow
// down as the database fills, so half of their sample is taken before the apply and half after.
func BenchmarkApplyAgainstSingleCalls(b *testing.B) {
	for _, slurm := range []lab.Version{lab.Slurm22, lab.Slurm24} {
		b.Run(string(slurm), func(b *testing.B) {
			var applying, calling time.Duration
			var commandsSmall, commandsLarge int
			for b.Loop() {
				l := lab.Start(b, lab.Options{Slurm: slurm})
				timed := func(script string, args ...string) time.Duration {
					start := time.Now()
					l.Run(script, args...)
					return time.Since(start)
				}
				const sampled = 2 // accounts, each with its users
				const sample = `for i in $(seq "$2"); do
					sacctmgr -i add account "$1$i" Description="lab number $i" Fairshare=5
					for j in $(seq "$3"); do sacctmgr -i add user "$1${i}x$j" Account="$1$i"; done
				done`
				commandsSmall = len(slurmCommands(l, "plan"))
				l.WriteFile("/tmp/large.yaml", university(manyAccounts))
				calls := timed(sample, "before", fmt.Sprint(sampled), fmt.Sprint(usersEach))
				applying += timed("pcacct accounts apply --settings /tmp/large.yaml")
				calls += timed(sample, "after", fmt.Sprint(sampled), fmt.Sprint(usersEach))
				calling += calls * manyAccounts / (2 * sampled)

				expect.Equal(b, "the users", l.Run("sacctmgr -nP show users format=User | grep -c ^user"), fmt.Sprint(manyAccounts*usersEach))
				expect.Equal(b, "the plan", l.Run("pcacct accounts plan --settings /tmp/large.yaml"), "No changes.")
				commandsLarge = len(slurmCommands(l, "plan", "--settings", "/tmp/large.yaml"))
				expect.Equal(b, "the commands of a large plan", commandsLarge, commandsSmall)
			}
			b.ReportMetric(applying.Seconds()/float64(b.N), "apply-s")
			b.ReportMetric(calling.Seconds()/float64(b.N), "single-calls-s")
			b.ReportMetric(calling.Seconds()/applying.Seconds(), "times-faster")
			b.ReportMetric(float64(commandsSmall), "commands/empty-plan")
			b.ReportMetric(float64(commandsLarge), "commands/large-plan")
		})
	}
}
