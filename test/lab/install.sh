#!/bin/bash
# Builds what the Slurm lab runs on: one Debian root tree for each Slurm version. The trees are
# cached outside the checkout, and nothing in them is installed or started on this machine.
set -euo pipefail

# The last part names the trees' contents: change it, here and in tree.go, when they change.
readonly cache=${XDG_CACHE_HOME:-$HOME/.cache}/pcacct/lab-2
readonly mirror=${DEBIAN_MIRROR:-http://deb.debian.org/debian}
readonly packages=slurmctld,slurmdbd,slurmd,slurm-client,munge,mariadb-server,logrotate,lsof,procps,iproute2,systemd,tzdata

cannot_run() {
	echo "THE SLURM LAB CANNOT RUN HERE: $1" >&2
	[[ ${CI:-} != true ]] || exit 1
	exit 0
}

install_builder() {
	command -v mmdebstrap >/dev/null && return
	command -v apt-get >/dev/null || cannot_run "it needs mmdebstrap; install that"
	apt-get update -qq
	apt-get install -y -qq --no-install-recommends mmdebstrap debian-archive-keyring
}

# build_tree SUITE [MMDEBSTRAP_OPTION...]
build_tree() {
	local suite=$1 tree=$cache/$1
	shift
	[[ ! -d $tree ]] || return 0
	install_builder
	echo "Building a Debian $suite tree with Slurm in $tree (once, a few minutes)"
	rm -rf --one-file-system "$tree.partial"
	unshare --mount --pid --fork --kill-child mmdebstrap --quiet --mode=root --variant=apt --include="$packages" \
		--keyring=/usr/share/keyrings/debian-archive-keyring.gpg \
		--aptopt='Acquire::Check-Valid-Until "false"' --dpkgopt=force-unsafe-io \
		--dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
		"$@" "$suite" "$tree.partial" "deb $mirror $suite main"
	mv "$tree.partial" "$tree"
}

unshare --mount --pid --net --fork true 2>/dev/null || cannot_run "it needs Linux, and root with the right to make namespaces"
mkdir -p "$cache"
exec 9>"$cache/install.lock"
flock 9

build_tree bookworm
# trixie's MariaDB client library kills slurmdbd at its first query, so it gets bookworm's.
# It also has the real AWS CLI, and what ParallelCluster's resume program needs.
libraries=$(dirname "$cache"/bookworm/usr/lib/*/libmariadb.so.3)
build_tree trixie --include=awscli,python3-boto3,python3-retrying,sudo \
	--customize-hook="cp -a '$libraries'/libmariadb* \"\$1\"/usr/lib/${libraries##*/}/"
