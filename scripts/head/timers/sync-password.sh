#!/bin/bash
# Tells pcacct how slurmdbd reaches the database. No password passes through this script.
source "${0%/*}/../../lib/step.sh"

# A hook holds this lock, and may be restarting slurmdbd itself.
exec 9>/opt/pcacct/releases/.lock
flock --nonblock 9 || exit 0

storage() { conf_value "$SLURMDBD_CONF_FILE" "Storage$1"; }

pcacct sync-password --address="$(storage Host):$(storage Port)" --user="$(storage User)" --parameters="$(storage Parameters)" 9>&-
