#!/bin/bash
# Has the accounting checked four times an hour, and the verdict sent to the stack's alarms.
source "${0%/*}/../../lib/step.sh"

# One day of jobs, to go easy on slurmdbd. The alarms expect a run in every quarter of an hour.
install_timer doctor "Check that Slurm's accounting can be trusted" '*:05/15' /usr/local/bin/pcacct doctor --days=1 --publish
