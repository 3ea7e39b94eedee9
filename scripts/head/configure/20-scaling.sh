#!/bin/bash
# Tells ParallelCluster's resume program how to launch nodes. ParallelCluster writes that program's
# file only at creation, so without this step a ScalingStrategy changed by an update has no effect.
source "${0%/*}/../../lib/step.sh"

readonly resume_conf=/etc/parallelcluster/slurm_plugin/parallelcluster_slurm_resume.conf
readonly either_key='^[[:space:]]*(scaling_strategy|all_or_nothing_batch)[[:space:]]*[=:]'

# From 3.8 the node's copy of the cluster file, which has every default filled in, names a strategy.
strategy=$(sed -nE 's/^  ScalingStrategy: ([a-z-]+)$/\1/p' /opt/parallelcluster/shared/cluster-config.yaml)
if [[ -n $strategy ]]; then
	line="scaling_strategy = $strategy"
elif [[ $PCACCT_SCALING == best-effort ]]; then
	line="all_or_nothing_batch = False"
else
	line="all_or_nothing_batch = True"
fi

grep -q '^\[slurm_resume\]' "$resume_conf" || fail "$resume_conf has no [slurm_resume] section to set '$line' in"
# A key that appears twice stops the resume program, and so all scaling.
if [[ $(grep -iE "$either_key" "$resume_conf") != "$line" ]]; then
	write_file "$resume_conf" "$(stat -c %U "$resume_conf")" "$(stat -c %a "$resume_conf")" \
		"$(sed -E -e "/$either_key/Id" -e "/^\[slurm_resume\]/a $line" "$resume_conf")"
fi
say "nodes are launched with $line"
