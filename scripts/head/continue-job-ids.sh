#!/bin/bash
# Runs before a successor's slurmctld, which does not start if this fails: continue-job-ids.sh NAME
# The first time, it sets FirstJobId above every id in the history of the Slurm cluster NAME.
# The unit that names this file is never rewritten, so every release must keep it.
source "${0%/*}/../lib/step.sh"

readonly inherited=$1 mark="# pcacct: job ids continue from the predecessor"
grep -qF "$mark" "$SLURM_CONF_FILE" && exit 0

name=$(conf_value "$SLURM_CONF_FILE" ClusterName)
[[ ${name,,} == "$inherited" ]] ||
	fail "Slurm calls this cluster $name, but its history is under $inherited. Put ClusterName=$inherited in the cluster's Slurm settings."
known=$(timeout 300 /opt/slurm/bin/sacctmgr --noheader --parsable2 show clusters format=Cluster) ||
	fail "slurmdbd does not answer, so the next job id is unknown. See /var/log/slurmdbd.log."
grep -qxF "$inherited" <<<"$known" ||
	fail "the database has no cluster $inherited to succeed. Check database_name and predecessors in pcacct.yaml."

last=$(/usr/local/bin/pcacct last-job-id) || fail "cannot read the predecessor's job ids"
((last > 0)) || say "warning: the database has no job of $inherited. If they were all purged, ids will repeat unless FirstJobId is set."
own=$(conf_value "$SLURM_CONF_FILE" FirstJobId)
first=$((last + 1 > ${own:-1} ? last + 1 : ${own:-1}))

# Last, so that it wins over a lower one that came with the predecessor's file.
conf=$(<"$SLURM_CONF_FILE")
write_file "$SLURM_CONF_FILE" root 644 "$conf
$mark
FirstJobId=$first"
say "job ids continue at $first"
