package settings

import (
	"strings"
	"testing"
)

func TestTheAlarmEmailIsOneBareAddress(t *testing.T) {
	for email, valid := range map[string]bool{
		"hpc+alarms@example.org": true, "admins": false, "a@example.org, b@example.org": false, "HPC <hpc@example.org>": false,
	} {
		_, err := Parse("pcacct.yaml", []byte("alarms:\n  email: "+email))
		if valid != (err == nil) || err != nil && !strings.Contains(err.Error(), "pcacct.yaml:2:") {
			t.Errorf("%s: %v", email, err)
		}
	}
}
