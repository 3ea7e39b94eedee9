#!/usr/bin/env bash
# Writes the stack's template and each cluster's file into snapshots/, with no AWS account. Commit
# them, and every pull request shows what it would change. Keep this script beside pcacct.yaml.
set -euo pipefail
cd "$(dirname "$0")"

clusters=(hpc) # as pcacct.yaml names them

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/snapshots"

pcacct validate
CDK_OUTDIR=$work pcacct-stack
cp "$work"/*.template.json "$work/snapshots"
for cluster in "${clusters[@]}"; do
  pcacct render "$cluster" --preview >"$work/snapshots/$cluster.yaml"
done

rm -rf snapshots
mv "$work/snapshots" .
