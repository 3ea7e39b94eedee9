#!/bin/bash
# Rotates the head node's Slurm logs, at the paths that Slurm's configuration gives them.
source "${0%/*}/../../lib/step.sh"

log=$(conf_value "$SLURM_CONF_FILE" SlurmctldLogFile)
[[ -z $log ]] || rotate_daemon_log slurmctld "$log" slurm

log=$(conf_value "$SLURMDBD_CONF_FILE" LogFile)
[[ -z $log ]] || rotate_daemon_log slurmdbd "$log" slurm

log=$(conf_value "$SLURM_CONF_FILE" SlurmSchedLogFile)
if [[ -n $log ]]; then
	rotate_log "$LOGROTATE_RULES/pcacct_scheduler_log_rotation" "$log" slurm slurmctld
else
	remove_file "$LOGROTATE_RULES/pcacct_scheduler_log_rotation"
fi
