#!/bin/bash
# Gives pcacct and the timers the release's settings and scripts, and the environment they need.
source "${0%/*}/../../lib/step.sh"

# environment NAME... prints those that are set, in the quoting that systemd and bash share.
environment() {
	local name
	for name; do
		[[ -z ${!name:-} ]] || printf '%s="%s"\n' "$name" "$(printf %s "${!name}" | sed 's/["$`\\]/\\&/g')"
	done
}

make_directory /etc/pcacct root 755
make_directory /var/lib/pcacct root 755
write_file /etc/pcacct/pcacct.yaml root 644 "$(<"$PCACCT_RELEASE_DIR/pcacct.yaml")"
write_file "$NODE_ENVIRONMENT" root 644 \
	"$(environment PATH AWS_REGION AWS_DEFAULT_REGION http_proxy https_proxy no_proxy PCACCT_CLUSTER PCACCT_ARCHIVE_PREFIX)
$(<"$PCACCT_STACK_FILE")"

if [[ $(readlink /opt/pcacct/current) != "$PCACCT_RELEASE_DIR" ]]; then
	ln -sfn "$PCACCT_RELEASE_DIR" /opt/pcacct/current.new
	mv -T /opt/pcacct/current.new /opt/pcacct/current
fi
