#!/bin/bash
# Runs before a successor's slurmctld, which does not start if this fails: take-over.sh NAME
# The first time, it readies slurmctld to continue the history of the Slurm cluster NAME.
# The unit that names this file is never rewritten, so every release must keep it.
source "${0%/*}/../lib/step.sh"

readonly inherited=$1 mark="# pcacct: job ids continue from the predecessor"
PATH=/opt/slurm/bin:/opt/slurm/sbin:/usr/local/bin:$PATH

find_history() {
	local name known
	name=$(conf_value "$SLURM_CONF_FILE" ClusterName)
	[[ ${name,,} == "$inherited" ]] ||
		fail "Slurm calls this cluster $name, but its history is under $inherited. Put ClusterName=$inherited in the cluster's Slurm settings."
	known=$(timeout 300 sacctmgr --noheader --parsable2 show clusters format=Cluster) ||
		fail "slurmdbd does not answer, so the next job id is unknown. See /var/log/slurmdbd.log."
	grep -qxF "$inherited" <<<"$known" ||
		fail "the database has no cluster $inherited to succeed. Check database_name and predecessors in pcacct.yaml."
}

# Up to 24.11, a slurmctld that finds no job_state ends every open job in the database as of now,
# so a job from a snapshot would be charged for all the time since. With an empty job_state they
# stay runaways, which nothing charges and the doctor reports.
spare_open_jobs() {
	local state open
	state=$(conf_value "$SLURM_CONF_FILE" StateSaveLocation)/job_state
	[[ $(slurmctld -V) == *" 2"[2-4].* && ! -e $state ]] || return 0
	open=$(timeout 300 sacct --local --allusers --allocations --duplicates --noheader --state=RUNNING,SUSPENDED --format=JobIDRaw) ||
		fail "cannot read the predecessor's open jobs"
	[[ -n $open ]] || return 0
	write_empty_job_state "$state"
	say "warning: $(wc -l <<<"$open") jobs of $inherited never ended in the database. pcacct doctor says what to do."
}

# write_empty_job_state FILE: only slurmctld knows the format, so one runs briefly, with no node and no database.
write_empty_job_state() (
	scratch=$(mktemp -d)
	trap 'rm -rf "$scratch"' EXIT
	export SLURM_CONF=$scratch/slurm.conf
	printf '%s\n' ClusterName=empty SlurmctldHost=localhost "NodeName=none State=FUTURE" "PartitionName=none State=INACTIVE" \
		"StateSaveLocation=$scratch" "SlurmctldPidFile=$scratch/pid" >"$SLURM_CONF"
	timeout 120 slurmctld -D &>"$scratch/log" &
	until scontrol shutdown slurmctld &>/dev/null || ! kill -0 $! 2>/dev/null; do sleep 0.2; done
	wait $! || fail "cannot make an empty job_state: $(tail -n 4 "$scratch/log")"
	install -o slurm -g "$(id -g slurm)" -m 600 "$scratch/job_state" "$1"
)

continue_job_ids() {
	local last own first conf
	last=$(pcacct last-job-id) || fail "cannot read the predecessor's job ids"
	((last > 0)) || say "warning: the database has no job of $inherited. If they were all purged, ids will repeat unless FirstJobId is set."
	own=$(conf_value "$SLURM_CONF_FILE" FirstJobId)
	first=$((last + 1 > ${own:-1} ? last + 1 : ${own:-1}))
	# Last, so that it wins over a lower one that came with the predecessor's file.
	conf=$(<"$SLURM_CONF_FILE")
	write_file "$SLURM_CONF_FILE" root 644 "$conf
$mark
FirstJobId=$first"
	say "job ids continue at $first"
}

grep -qF "$mark" "$SLURM_CONF_FILE" && exit 0
find_history
spare_open_jobs
continue_job_ids
