//go:build lab

// Package accounts_test runs pcacct accounts against real Slurm daemons.
package accounts_test

import (
	"strings"
	"testing"

	"pcluster-accounting/internal/accounts"
	"pcluster-accounting/internal/ui/check"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/lab"
)

const ledgerFile = "/var/lib/pcacct/accounts.json"

// declaring returns settings whose cluster has these lines under its accounts key.
func declaring(lines string) string {
	return under("accounts:" + strings.ReplaceAll("\n"+lines, "\n", "\n  "))
}

// under returns settings whose cluster has these lines.
func under(lines string) string {
	return "billing: {rates: [{instance_type: g5.12xlarge, hourly: 4.8}]}\nclusters:\n- name: hpc" +
		strings.ReplaceAll("\n"+lines, "\n", "\n  ")
}

// balance is asked for as a user who has no account.
func balance(t testing.TB, l *lab.Lab, account, measure string) accounts.Balance {
	t.Helper()
	for _, b := range expect.JSON[accounts.Statement](t, l.As("carol").Run("pcacct accounts balance --format json")).Budgets {
		if b.Account == account && b.Measure == measure {
			return b
		}
	}
	t.Fatalf("%s has no balance in %s", account, measure)
	return accounts.Balance{}
}

// diagnosis returns what the doctor's check of accounts tells a plain user.
func diagnosis(t testing.TB, l *lab.Lab) (text string) {
	t.Helper()
	for _, result := range expect.JSON[check.Report](t, l.As("alice").Try("pcacct doctor --format json").Stdout).Checks {
		if result.ID == "accounts" {
			text += string(result.Status) + ": " + result.Message + "\n"
		}
	}
	return text
}

// slurmCommands runs pcacct accounts, and returns each of Slurm's commands that it issued.
func slurmCommands(l *lab.Lab, args ...string) []string {
	return strings.Split(l.Run(`
		spies=$(mktemp -d)
		for command in /opt/slurm/bin/s*; do
			printf '#!/bin/sh\necho "%s $*" >>%s/log\nexec %s "$@"\n' "${command##*/}" "$spies" "$command" >"$spies/${command##*/}"
		done
		chmod +x "$spies"/*
		PATH=$spies:$PATH pcacct accounts "$@" >&2
		cat "$spies/log"`, args...), "\n")
}

func members(l *lab.Lab, account string) string {
	return l.Run(`sacctmgr -nP show associations account="$1" format=User | sort | xargs`, account)
}

func awaitHeld(l *lab.Lab, job, reason string) {
	l.AwaitOutput("PENDING "+reason, `squeue -h -j "$1" -o '%T %r'`, job)
}
