#!/bin/bash
# Rotates the head node's Slurm logs, at the paths that Slurm's configuration gives them.
source "${0%/*}/../../lib/step.sh"

log=$(conf_value "$SLURM_CONF_FILE" SlurmctldLogFile)
[[ -z $log ]] || rotate_daemon_log slurmctld "$log" slurm

log=$(conf_value "$SLURMDBD_CONF_FILE" LogFile)
[[ -z $log ]] || rotate_daemon_log slurmdbd "$log" slurm

rotate_optional_log scheduler "$(conf_value "$SLURM_CONF_FILE" SlurmSchedLogFile)"
