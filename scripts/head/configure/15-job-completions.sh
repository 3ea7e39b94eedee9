#!/bin/bash
# Keeps job completion records private and rotates them. Records that the base file sends elsewhere
# are left alone: they may be somebody's only history, and rotation deletes.
source "${0%/*}/../../lib/step.sh"

log=
if [[ $(conf_value "$SLURM_CONF_FILE" JobCompLoc) == "$PCACCT_JOB_COMPLETIONS_FILE" ]]; then
	log=$PCACCT_JOB_COMPLETIONS_FILE
	make_directory "${log%/*}" slurm 700 # Slurm lets everyone read the file itself
fi
rotate_optional_log job_completions "$log"
