package usage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pcluster-accounting/internal/ui/problem"
)

// stateCodes has each state that a run can have, with Slurm's short code for it.
var stateCodes = map[string]string{
	"BOOT_FAIL": "BF", "CANCELLED": "CA", "COMPLETED": "CD", "CONFIGURING": "CF", "DEADLINE": "DL", "FAILED": "F",
	"NODE_FAIL": "NF", "OUT_OF_MEMORY": "OOM", "PENDING": "PD", "PREEMPTED": "PR", "REQUEUED": "RQ", "RESIZING": "RS",
	"REVOKED": "RV", "RUNNING": "R", "SUSPENDED": "S", "TIMEOUT": "TO",
}

var stateWords = map[string]string{
	"TIMEOUT": "timed out", "NODE_FAIL": "node lost", "BOOT_FAIL": "boot failed", "PENDING": "waiting",
	"CONFIGURING": "booting",
}

// StateInWords names a state for people.
func StateInWords(state string) string {
	return cmp.Or(stateWords[state], strings.ToLower(strings.ReplaceAll(state, "_", " ")))
}

// UnsuccessfulStates are the ends that a job's user did not want. Slurm's FAILED is only one of them.
var UnsuccessfulStates = []string{"FAILED", "OUT_OF_MEMORY", "TIMEOUT", "NODE_FAIL", "BOOT_FAIL", "DEADLINE", "PREEMPTED"}

// ParseStates reads states in any case, Slurm's codes for them, and "unsuccessful".
func ParseStates(names []string) (states []string, err error) {
	known := slices.Sorted(maps.Keys(stateCodes))
	for _, name := range names {
		word := strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		i := slices.IndexFunc(known, func(state string) bool { return word == state || word == stateCodes[state] })
		switch {
		case i >= 0:
			states = append(states, known[i])
		case word == "UNSUCCESSFUL":
			states = append(states, UnsuccessfulStates...)
		default:
			return nil, fmt.Errorf("%q is not a job's state; %s", name, problem.Choices(word, append(known, "UNSUCCESSFUL")))
		}
	}
	return states, nil
}
