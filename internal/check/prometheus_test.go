package check

import (
	"strings"
	"testing"
)

func TestPrometheusGivesEachCheckItsWorstStatusOnce(t *testing.T) {
	var report Report
	report.Add("purge", Resultf(Warn, "steps"), Resultf(Fail, "jobs"), Resultf(Skipped, "the rest"))
	var text strings.Builder
	if err := report.WritePrometheus(&text); err != nil {
		t.Fatal(err)
	}
	const want = `# TYPE pcacct_check_status gauge
pcacct_check_status{check="purge",status="ok"} 0
pcacct_check_status{check="purge",status="skipped"} 0
pcacct_check_status{check="purge",status="warn"} 0
pcacct_check_status{check="purge",status="fail"} 1
# HELP pcacct_check_timestamp_seconds`
	if !strings.Contains(text.String(), want) || !strings.HasSuffix(text.String(), "\n") {
		t.Errorf("got:\n%s", &text)
	}
}
