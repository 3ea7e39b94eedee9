# shellcheck shell=bash
# The first thing that a step, or a script that a timer runs, sources.
set -euo pipefail

source "${BASH_SOURCE[0]%/*}/basics.sh"
source "${BASH_SOURCE[0]%/*}/logrotate.sh"
source "${BASH_SOURCE[0]%/*}/s3.sh"
source "${BASH_SOURCE[0]%/*}/slurm.sh"
source "${BASH_SOURCE[0]%/*}/systemd.sh"
