#!/bin/bash
# The script that every head node hook names: entry.sh EVENT BUCKET CLUSTER [RELEASE]
#
# It fetches and verifies a release, and leaves everything else to that release. Clusters of every
# age run the newest copy of this file, so it must go on reading their releases.
set -euo pipefail
exec 2>&1 # ParallelCluster logs only stdout
umask 022

readonly event=$1 bucket=$2 cluster=$3
readonly releases=/opt/pcacct/releases

fail() {
	echo "pcacct: error: $*"
	exit 1
}

# An update's PATH lacks the sbin folders, and no hook is given the region.
set_up_environment() {
	local cfn_region cfn_proxy
	# shellcheck source=/dev/null
	source /etc/parallelcluster/cfnconfig
	export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/slurm/bin:/opt/slurm/sbin
	export AWS_REGION=$cfn_region AWS_DEFAULT_REGION=$cfn_region
	if [[ ${cfn_proxy:-NONE} != NONE ]]; then
		export http_proxy=$cfn_proxy https_proxy=$cfn_proxy no_proxy=${no_proxy:-localhost,127.0.0.1,169.254.169.254}
	fi
}

# download KEY FILE [ADVICE]
download() {
	aws s3api get-object --bucket "$bucket" --key "$1" "$2" >/dev/null ||
		fail "cannot read s3://$bucket/$1. ${3:-Check that the head node reaches S3 and has the policy that pcacct render attaches.}"
}

fetch_release() {
	local hash=$1 new=$work/release
	mkdir "$new"
	download "releases/$hash/SHA256SUMS" "$new/SHA256SUMS"
	download "releases/$hash/head-node.tar" "$work/head-node.tar"
	if [[ $(sha256sum <"$new/SHA256SUMS") != "$hash"* ]] ||
		! grep -qxF "$(cd "$work" && sha256sum head-node.tar)" "$new/SHA256SUMS"; then
		fail "the download of release $hash does not match its checksum, so nothing was changed. Try again."
	fi
	tar -xf "$work/head-node.tar" -C "$new"
	mv -T "$new" "$releases/$hash"
}

set_up_environment
mkdir -p "$releases"
exec 9>"$releases/.lock"
flock 9
readonly work=$releases/.download
rm -rf "$work"
mkdir "$work"
trap 'rm -rf "$work"' EXIT

if (($# < 4)); then
	download "clusters/$cluster/current" "$work/current" \
		"Check that pcacct.yaml declares the cluster $cluster, that cdk deploy has run since, and that the head node reaches S3."
fi
release=${4:-$(<"$work/current")}
[[ $release =~ ^[0-9a-f]{16}$ ]] || fail "'$release' is not the name of a release. Run cdk deploy and pcacct render again."
[[ -d $releases/$release ]] || fetch_release "$release"
download stack.env "$work/stack.env"
[[ -s $work/stack.env && -z $(tail -c 1 "$work/stack.env") ]] || fail "the download of stack.env was cut short, so nothing was changed. Try again."

bash "$releases/$release/head/run.sh" "$event" "$bucket" "$cluster" "$work/stack.env" 9>&-
