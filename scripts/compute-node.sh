# shellcheck shell=bash
# The end of the compute node's script, after the cluster's settings and the libraries it uses.

# A hook that fails takes its node out of service, which no log rotation is worth.
trap '(($? == 0)) || say "slurmd.log keeps the rotation that it had"; exit 0' EXIT
set -euo pipefail
exec 2>&1
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

rotate_daemon_log slurmd /var/log/slurmd.log root
