#!/bin/bash
# Has a successor's slurmctld wait for take-over.sh. OnNodeConfigured would be too late: by then
# slurmctld takes jobs, such as those of the cluster's own scripts.
source "${0%/*}/../../lib/step.sh"

[[ $PCACCT_EVENT == start && -n $PCACCT_INHERITED_NAME ]] || exit 0

make_directory "$UNITS/slurmctld.service.d" root 755
write_file "$UNITS/slurmctld.service.d/pcacct-succession.conf" root 644 "[Service]
PermissionsStartOnly=true
ExecStartPre=/opt/pcacct/current/head/take-over.sh $PCACCT_INHERITED_NAME
TimeoutStartSec=15min"
systemctl daemon-reload
