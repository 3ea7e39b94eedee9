#!/bin/bash
# Installs the release's pcacct.
source "${0%/*}/../../lib/step.sh"

readonly installed=/usr/local/bin/pcacct

case $(uname -m) in
x86_64) name=pcacct-linux-amd64 ;;
aarch64) name=pcacct-linux-arm64 ;;
*) fail "pcacct is built for x86_64 and aarch64, and this node is $(uname -m)" ;;
esac
checksum=$(awk -v name="$name" '$2 == name { print $1 }' "$PCACCT_RELEASE_DIR/SHA256SUMS")
[[ -n $checksum ]] || fail "the release has no $name. Run make node-binaries and cdk deploy."

if [[ ! -x $installed || $(sha256_of "$installed") != "$checksum" ]]; then
	key=releases/${PCACCT_RELEASE_DIR##*/}/$name
	new=$installed.pcacct~
	trap 'rm -f "$new"' EXIT
	download "$PCACCT_FILES_BUCKET" "$key" "$new" || fail "cannot read s3://$PCACCT_FILES_BUCKET/$key"
	[[ $(sha256_of "$new") == "$checksum" ]] || fail "the download of $name does not match its checksum, so it was not installed. Try again."
	chmod 755 "$new"
	mv -T "$new" "$installed"
	say "installed $installed"
fi

# On Amazon Linux 2, RHEL and Rocky, sudo does not look in /usr/local/bin.
[[ -L /usr/bin/pcacct || -e /usr/bin/pcacct ]] || ln -s "$installed" /usr/bin/pcacct
