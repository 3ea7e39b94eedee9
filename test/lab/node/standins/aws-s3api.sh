#!/bin/bash
# get-object and put-object on /srv/s3/BUCKET/KEY, within what the head node's role allows.
# Two files make faults: /run/lab/s3-unreachable, and /run/lab/s3-truncated, which holds a pattern
# for the keys whose transfers silently end early.
set -euo pipefail

operation=$1
shift
while (($#)); do
	case $1 in
	--bucket) bucket=$2 && shift ;;
	--key) key=$2 && shift ;;
	--region) shift ;;
	--body) file=$2 && shift ;;
	-*) echo "Unknown options: $1" >&2 && exit 252 ;;
	*) file=$1 ;;
	esac
	shift
done
readonly object=/srv/s3/$bucket/$key

refuse() { echo "$*" >&2 && exit 254; }

is_allowed() {
	local grant
	while read -r grant; do
		# shellcheck disable=SC2053 # a grant is a pattern
		[[ "$operation $bucket/$key" == $grant ]] && return
	done </run/lab/s3-grants
	false
}

transfer() {
	if [[ -f /run/lab/s3-truncated ]] && grep -qEf /run/lab/s3-truncated <<<"$key"; then
		head -c $(($(stat -c %s "$1") / 2)) "$1" >"$2"
	else
		cat "$1" >"$2"
	fi
	echo '{"ETag": "lab"}'
}

[[ ! -e /run/lab/s3-unreachable ]] || refuse "Could not connect to the endpoint URL for $bucket"
is_allowed || refuse "An error occurred (AccessDenied) when calling $operation: Access Denied"
if [[ $operation == put-object ]]; then
	mkdir -p "${object%/*}"
	transfer "$file" "$object"
else
	[[ -f $object ]] || refuse "An error occurred (NoSuchKey) when calling $operation: The specified key does not exist."
	transfer "$object" "$file"
fi
