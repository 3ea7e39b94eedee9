package headnode

import "testing"

func TestVariablesAreUnquoted(t *testing.T) {
	const file = "AB=bare\nA=\"two \\$words\"\nB='it'\n"
	for name, want := range map[string]string{"A": "two $words", "AB": "bare", "B": "it", "C": ""} {
		if got := variable(file, name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}
