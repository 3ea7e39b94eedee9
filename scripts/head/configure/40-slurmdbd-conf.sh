#!/bin/bash
# Has slurmdbd archive and purge old records, and verify the database's certificate.
#
# Our lines have a file of their own, which the last line of slurmdbd.conf includes. A bad line
# kills slurmdbd, so a change is checked first, watched afterwards, and undone if it fails.
source "${0%/*}/../../lib/step.sh"

readonly our_name=pcacct_slurmdbd.conf
readonly our_file=$SLURM_ETC/$our_name
# The lines that last worked. The file exists only during a change, so the run after one that was
# killed knows that the change is unfinished, and what to go back to.
readonly working_lines=/var/lib/pcacct/slurmdbd-working.conf

wanted_lines() {
	[[ -z $PCACCT_RETENTION ]] || printf '%s\n' "ArchiveDir=$ARCHIVE_DIR" "$PCACCT_RETENTION"
	[[ -z $ca_file ]] || echo "StorageParameters=SSL_CA=$ca_file"
}

current_lines() { [[ ! -f $our_file ]] || sed '/^#/d' "$our_file"; }

our_text() { printf '%s\n' "# Written by pcacct from pcacct.yaml. Put your own lines in slurmdbd.conf." "$1"; }

# slurmdbd_text LINES
slurmdbd_text() {
	awk -v ours="include $our_name" '$0 != ours' "$SLURMDBD_CONF_FILE" || return 1
	[[ -z $1 ]] || echo "include $our_name"
}

# own_value KEY prints what the configuration says without our lines.
own_value() { slurmdbd_text "" | expand_conf "$SLURM_ETC" | last_value "$1"; }

# is_applied LINES
is_applied() {
	[[ ! -e $working_lines && $(current_lines) == "$1" && $(<"$SLURMDBD_CONF_FILE") == "$(slurmdbd_text "$1")" ]] &&
		{ [[ -z $1 ]] || has_content "$our_file" slurm 600 "$(our_text "$1")"; }
}

# write_lines LINES goes in the order that never leaves slurmdbd.conf including a missing file.
write_lines() {
	local text
	text=$(slurmdbd_text "$1") || fail "cannot read $SLURMDBD_CONF_FILE, which is unchanged"
	[[ -z $1 ]] || write_file "$our_file" slurm 600 "$(our_text "$1")"
	write_file "$SLURMDBD_CONF_FILE" slurm 600 "$text"
	[[ -n $1 ]] || remove_file "$our_file"
}

# stage LINES FOLDER fills the folder with the configuration as it would be.
stage() {
	ln -s "$SLURM_ETC"/* "$2"
	write_file "$2/$our_name" slurm 600 "$(our_text "$1")"
	write_file "$2/slurmdbd.conf" slurm 600 "$(slurmdbd_text "$1")"
}

# check FOLDER: slurmdbd reads its configuration before its options, so -V is a dry run.
check() {
	local complaint
	complaint=$(SLURM_CONF=$1/slurm.conf timeout 20 slurmdbd -V 2>&1) ||
		fail "slurmdbd rejects the new configuration, so nothing was changed: ${complaint//"$1"/$SLURM_ETC}"
}

# check_own_lines looks for the user's lines that none of ours can outrank: slurmdbd has no way to
# say "never purge" or "no script".
check_own_lines() {
	local key period
	for key in $PCACCT_KEPT_FOREVER; do
		period=$(own_value "$key")
		[[ -z $period ]] ||
			fail "pcacct.yaml keeps records forever that $key=$period in $SLURMDBD_CONF_FILE deletes." \
				"Remove that line and restart slurmdbd, or give retention a period."
	done
	for key in $PCACCT_LEFT_ALONE; do
		period=$(own_value "$key")
		[[ -z $period ]] ||
			say "warning: $key=$period in $SLURMDBD_CONF_FILE goes on deleting records, since retention in pcacct.yaml has no period for them"
	done
	[[ -z $PCACCT_RETENTION || -z $(own_value ArchiveScript) ]] ||
		fail "$SLURMDBD_CONF_FILE sets ArchiveScript, which slurmdbd runs in place of archiving. Remove that line."
}

# hours_in PERIOD, where nothing means for ever and a bare number means months.
hours_in() {
	local count=${1%%[!0-9]*}
	case ${1,,} in
	"$count"h*) echo $((10#$count)) ;;
	"$count"d*) echo $((10#$count * 24)) ;;
	[0-9]*) echo $((10#$count * 730)) ;;
	*) echo $((1 << 40)) ;;
	esac
}

# warn_of_effects LINES
warn_of_effects() {
	local key value before
	while IFS='=' read -r key value; do
		[[ -n $key ]] || continue
		[[ -z $(own_value "$key") ]] ||
			say "warning: $key in $SLURMDBD_CONF_FILE gives way to $value, from pcacct.yaml"
		[[ $PCACCT_EVENT == updated && $key == Purge* ]] || continue
		before=$(conf_value "$SLURMDBD_CONF_FILE" "$key")
		if (($(hours_in "$value") < $(hours_in "$before"))); then
			say "warning: $key is shortened from ${before:-forever} to $value. Take a database snapshot first:" \
				"the next purge comes at the turn of the month, day or hour, by the period's unit."
		fi
	done <<<"$1"
}

undo() {
	say "going back to the previous configuration"
	write_lines "$(<"$working_lines")"
	if restart_slurmdbd; then
		say "slurmdbd runs again as it did before"
	else
		say "slurmdbd does not answer with the previous configuration either: check the database. slurmctld holds job records until it does."
	fi
	rm "$working_lines"
}

# change_to LINES
change_to() {
	local log log_size cause
	log=$(conf_value "$SLURMDBD_CONF_FILE" LogFile)
	log_size=$(stat -c %s "$log" 2>/dev/null) || log_size=0
	[[ -e $working_lines ]] || write_file "$working_lines" root 600 "$(current_lines)" >/dev/null
	trap undo EXIT
	write_lines "$1"
	if ! restart_slurmdbd; then
		cause=$(tail -c +$((log_size + 1)) "$log" | grep -E 'error|fatal' | tail -n 4) || cause="see journalctl -u slurmdbd"
		fail "slurmdbd does not answer with the new configuration:"$'\n'"$cause"
	fi
	trap - EXIT
	rm "$working_lines"
	say "slurmdbd runs with the new configuration"
}

if ! runs_slurmdbd; then
	say "slurmdbd runs on another host, which is where to set up archiving and purging"
	exit 0
fi

check_own_lines

# Not made without retention: a purge of the user's that fails for want of this folder would begin.
if [[ -n $PCACCT_RETENTION ]]; then
	make_directory "$ARCHIVE_DIR" slurm 700
	runuser -u slurm -- test -w "$ARCHIVE_DIR" ||
		fail "the user slurm cannot write in $ARCHIVE_DIR, so slurmdbd could not archive. Check its mount and its parents."
fi

# Named after its content, so that a new bundle is a change of our lines and can be undone like one.
ca_file=
if [[ -f $PCACCT_RELEASE_DIR/database-ca.pem ]]; then
	ca_file=/etc/pcacct/database-ca-$(sha256_of "$PCACCT_RELEASE_DIR/database-ca.pem" | cut -c 1-16).pem
	write_file "$ca_file" root 644 "$(<"$PCACCT_RELEASE_DIR/database-ca.pem")"
fi

lines=$(wanted_lines)
is_applied "$lines" && exit 0

staged=$(mktemp -d)
trap 'rm -rf "$staged"' EXIT
stage "$lines" "$staged" >/dev/null
check "$staged"
rm -rf "$staged"
warn_of_effects "$lines"
change_to "$lines"
