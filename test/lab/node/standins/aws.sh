#!/bin/bash
# Stands in for the AWS CLI, with one script beside this one for each service.
set -euo pipefail

echo "$* (proxy ${https_proxy:-none})" >>/var/log/lab/aws
[[ -n ${AWS_DEFAULT_REGION:-} || $* == *--region* ]] || { echo "You must specify a region." >&2 && exit 253; }
exec bash "/lab/standins/aws-$1.sh" "${@:2}"
