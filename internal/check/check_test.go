package check

import (
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	var report Report
	report.Add("secret", Resultf(OK, "usable"))
	report.Add("database", Resultf(Fail, "%s is stopped", "db").WithFix("start it"), Resultf(Skipped, "one\ntwo"))
	want := `ok       secret    usable
fail     database  db is stopped
                   fix: start it
skipped  database  one
                   two

1 ok, 0 warn, 1 fail, 1 skipped
`
	var got strings.Builder
	if err := report.WriteText(&got); err != nil || got.String() != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, &got, want)
	}
}

func TestJSONAlwaysHasEveryField(t *testing.T) {
	for want, report := range map[string]Report{
		`{"checks":[]}`: {},
		`{"checks":[{"id":"a","status":"warn","message":"1<2","fix":""}]}`: {[]Result{{"a", Warn, "1<2", ""}}},
	} {
		var got strings.Builder
		if err := report.WriteJSON(&got); err != nil || strings.Join(strings.Fields(got.String()), "") != want {
			t.Errorf("got %v and %s, want %s", err, &got, want)
		}
	}
}
