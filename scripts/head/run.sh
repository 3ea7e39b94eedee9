#!/bin/bash
# Runs a release's steps for the entry script: run.sh EVENT BUCKET CLUSTER STACK_FILE
#
# The steps in prepare/ run at every event, the first time before Slurm has any configuration.
# Those in configure/ run once Slurm is up, and at every update. Each must be safe to run again.
set -euo pipefail

release=$(dirname "$(dirname "$(readlink -f "$0")")")
export PCACCT_EVENT=$1 PCACCT_FILES_BUCKET=$2 PCACCT_CLUSTER=$3 PCACCT_STACK_FILE=$4 PCACCT_RELEASE_DIR=$release
# shellcheck source=SCRIPTDIR/../lib/basics.sh
source "$release/lib/basics.sh"

# One cluster file used under two names would put two slurmdbds on one database.
guard_name() {
	local stack_name
	# shellcheck source=/dev/null
	stack_name=$(source /etc/parallelcluster/cfnconfig && echo "$stack_name")
	[[ $stack_name == "$PCACCT_CLUSTER" ]] ||
		fail "this cluster is named $stack_name, but its file was rendered for $PCACCT_CLUSTER, whose database it would share." \
			"Declare $stack_name under clusters in pcacct.yaml, run cdk deploy, and use the file from: pcacct render $stack_name"
	[[ -f $release/clusters/$PCACCT_CLUSTER.env ]] ||
		fail "the cluster $PCACCT_CLUSTER is not declared. Add it under clusters in pcacct.yaml and run cdk deploy."
}

run_steps() {
	local step
	for step in "$release/head/$1"/*.sh; do
		say "step $1/${step##*/}"
		bash "$step" </dev/null || fail "the step $1/${step##*/} failed; the cause is above"
	done
}

guard_name
set -a
# shellcheck source=/dev/null
source "$PCACCT_STACK_FILE"
# shellcheck source=/dev/null
source "$release/clusters/$PCACCT_CLUSTER.env"
set +a

run_steps prepare
[[ $PCACCT_EVENT == start ]] || run_steps configure
say "release ${release##*/} is applied"
