#!/bin/bash
# Has systemd start slurmdbd again after a crash, which ParallelCluster's unit does not ask for.
source "${0%/*}/../../lib/step.sh"

runs_slurmdbd || exit 0

make_directory "$UNITS/slurmdbd.service.d" root 755
# Starts this far apart never reach the limit at which systemd gives up.
write_file "$UNITS/slurmdbd.service.d/pcacct.conf" root 644 "[Service]
Restart=on-failure
RestartSec=5"
systemctl daemon-reload
