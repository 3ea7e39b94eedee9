#!/bin/bash
# Has slurmdbd's archives moved to the bucket, so that they outlive the head node.
source "${0%/*}/../../lib/step.sh"

if runs_slurmdbd; then
	# slurmdbd archives on the hour.
	install_timer upload-archives "Move Slurm's accounting archives to S3" '*:10/15' /opt/pcacct/current/head/timers/upload-archives.sh
else
	remove_timer upload-archives
fi
