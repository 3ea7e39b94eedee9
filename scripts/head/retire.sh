#!/bin/bash
# Ends this head node's use of the database, before an upgrade or the cluster's deletion: sudo retire.sh
# It first stores all that only this node has. It is safe to run again.
source "${0%/*}/../lib/step.sh"

((EUID == 0)) || fail "only root can retire a cluster; use sudo"
set -a
# shellcheck source=/dev/null
source "$NODE_ENVIRONMENT"
set +a

readonly stored=/var/lib/pcacct/retired

# A job that is left would stay open in the database, since the successor has never heard of it.
refuse_jobs() {
	local jobs
	jobs=$(squeue --all --noheader --format=%i) || fail "slurmctld does not answer. Start it, and run this again."
	[[ -z $jobs ]] || fail "$(wc -l <<<"$jobs") jobs still wait or run. Let them end or cancel them, and run this again."
}

# What slurmctld holds for slurmdbd stays on this disk, and the successor would use those job ids again.
await_delivery() {
	local held deadline=$((SECONDS + 15))
	until held=$(sdiag | sed -n 's/^DBD Agent queue size: *//p') && [[ $held == 0 ]]; do
		((SECONDS < deadline)) || fail "slurmctld still holds ${held:-some} records for the database. Run pcacct doctor, and then this again."
		sleep 0.5
	done
}

store_everything() {
	local partition
	refuse_jobs
	for partition in $(sinfo --all --noheader --format=%R); do
		scontrol update "PartitionName=$partition" State=INACTIVE
	done
	refuse_jobs
	await_delivery
	pcacct close --final || fail "the last month is not closed; the cause is above"
	"${0%/*}/timers/upload-archives.sh"
	touch "$stored"
}

switch_off() {
	systemctl stop "$1"
	systemctl disable --quiet "$1"
}

if [[ ! -e $stored ]] || systemctl is-active --quiet slurmctld.service; then store_everything; fi
for timer in "$UNITS"/pcacct-*.timer; do switch_off "${timer##*/}"; done
switch_off slurmctld.service
if runs_slurmdbd; then
	switch_off slurmdbd.service
	# Without this file nothing can start slurmdbd, which would damage a database that a newer one has converted.
	mv "$SLURMDBD_CONF_FILE" "$SLURMDBD_CONF_FILE.retired"
fi
say "$PCACCT_CLUSTER is retired. For an upgrade, stop this instance and then take a snapshot of the database."
