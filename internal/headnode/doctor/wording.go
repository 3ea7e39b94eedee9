package doctor

import (
	"fmt"
	"strings"
	"time"

	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/internal/ui/present"
)

// A check fails if records are being lost or figures are wrong, which raises an alarm. For anything less it warns.
func ok(format string, args ...any) check.Result   { return check.Resultf(check.OK, format, args...) }
func warn(format string, args ...any) check.Result { return check.Resultf(check.Warn, format, args...) }
func fail(format string, args ...any) check.Result { return check.Resultf(check.Fail, format, args...) }

// only is the whole answer of a check that has one result.
func only(result check.Result) (results, error) { return results{result}, nil }

// setInSlurmConf is the fix that gives slurm.conf a line. ParallelCluster writes that file itself.
func setInSlurmConf(line string) string {
	if isParallelCluster() {
		return fmt.Sprintf("set `%s` in the cluster file's CustomSlurmSettings, and update the cluster", line)
	}
	return fmt.Sprintf("set `%s` in slurm.conf, and restart slurmctld", line)
}

// setInSlurmdbdConf is the fix that gives slurmdbd.conf some lines.
func setInSlurmdbdConf(lines ...string) string {
	return fmt.Sprintf("set `%s` in slurmdbd.conf or the file that it includes, and run `systemctl restart slurmdbd`",
		strings.Join(lines, "` and `"))
}

// rollupCommand recomputes sreport's totals for a period. Given an end, it does not disturb slurmdbd's hourly rollups.
func rollupCommand(start, end time.Time) string {
	const layout = "2006-01-02T15:00"
	return fmt.Sprintf("sacctmgr -i roll %s %s", start.Local().Format(layout), end.Local().Format(layout))
}

func formatUTC(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }

func firstFew(names []string) string { return present.FirstFew(names, 8) }

func percent[N int | int64 | uint64](part, whole N) float64 {
	return 100 * float64(part) / float64(max(whole, 1))
}

// oneLine joins the lines in which Slurm's commands complain.
func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }
