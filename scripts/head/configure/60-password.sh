#!/bin/bash
# Has slurmdbd follow a change of the database's password, which ParallelCluster never notices.
source "${0%/*}/../../lib/step.sh"

if runs_slurmdbd; then
	install_timer password "Give slurmdbd the database's current password" '*:00/2' /opt/pcacct/current/head/timers/sync-password.sh
else
	remove_timer password
fi
