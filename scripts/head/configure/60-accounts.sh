#!/bin/bash
# Applies the declared accounts, now and on a timer that follows Unix groups and opens each budget's
# new period. A problem with accounts is not worth a cluster, so this step never fails for one.
source "${0%/*}/../../lib/step.sh"

# The limit leaves the cluster time to signal its creation. The timer does whatever is left.
apply() {
	timeout 600 pcacct accounts apply 2>&1 && return
	say "warning: the accounts are not fully applied, and a timer will try again. pcacct doctor shows what is wrong."
	return 1
}

if $PCACCT_HAS_ACCOUNTS; then
	install_timer accounts "Apply the accounts and budgets of pcacct.yaml" '*:0/15' /usr/local/bin/pcacct accounts apply
	apply || true
elif [[ -e $UNITS/pcacct-accounts.timer ]] && apply; then # which lifts the enforcement and the budgets of earlier settings
	remove_timer accounts
fi
