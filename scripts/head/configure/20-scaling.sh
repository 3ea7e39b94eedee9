#!/bin/bash
# Tells ParallelCluster's resume program how to launch nodes. ParallelCluster writes that program's
# file only at creation, so without this step a ScalingStrategy changed by an update has no effect.
source "${0%/*}/../../lib/step.sh"

readonly cluster_file=/opt/parallelcluster/shared/cluster-config.yaml
readonly resume_conf=/etc/parallelcluster/slurm_plugin/parallelcluster_slurm_resume.conf
readonly either_key='^[[:space:]]*(scaling_strategy|all_or_nothing_batch)[[:space:]]*[=:]'

# A later ParallelCluster may move these files. It sets the strategy at creation by itself, so that is no cause to fail.
if [[ ! -f $cluster_file ]] || ! grep -qs '^\[slurm_resume\]' "$resume_conf"; then
	say "warning: nodes are launched as ParallelCluster set it up, since $cluster_file or [slurm_resume] in $resume_conf is missing"
	exit 0
fi

# From 3.8 the node's copy of the cluster file, which has every default filled in, names a strategy.
strategy=$(sed -nE 's/^  ScalingStrategy: ([a-z-]+)$/\1/p' "$cluster_file")
if [[ -n $strategy ]]; then
	line="scaling_strategy = $strategy"
elif [[ $PCACCT_SCALING == best-effort ]]; then
	line="all_or_nothing_batch = False"
else
	line="all_or_nothing_batch = True"
fi

# A key that appears twice stops the resume program, and so all scaling.
if [[ $(grep -iE "$either_key" "$resume_conf") != "$line" ]]; then
	text=$(sed -E -e "/$either_key/Id" -e "/^\[slurm_resume\]/a $line" "$resume_conf")
	write_file "$resume_conf" "$(stat -c %U "$resume_conf")" "$(stat -c %a "$resume_conf")" "$text"
fi
say "nodes are launched with $line"
