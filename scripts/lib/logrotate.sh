# shellcheck shell=bash
# Rotation of Slurm's logs, by PCACCT_LOG_KEEP and PCACCT_LOG_SIZE. Needs basics.sh.

readonly LOGROTATE_RULES=/etc/logrotate.d

# rotate_daemon_log DAEMON LOG OWNER replaces ParallelCluster's rule for a daemon's log.
# From 3.7 that rule has a file to itself, whose name ours takes so that the two can never both exist.
rotate_daemon_log() {
	drop_rule "$LOGROTATE_RULES/parallelcluster_log_rotation" "$2" # 3.6 has every rule in one file
	rotate_log "$LOGROTATE_RULES/parallelcluster_$1_log_rotation" "$2" "$3" "$1"
}

# rotate_optional_log NAME LOG, for a log of slurmctld's that is off if LOG is empty.
rotate_optional_log() {
	local file=$LOGROTATE_RULES/pcacct_$1_log_rotation
	if [[ -n $2 ]]; then rotate_log "$file" "$2" slurm slurmctld; else remove_file "$file"; fi
}

# rotate_log RULE_FILE LOG OWNER DAEMON
rotate_log() {
	local file=$1 log=$2 owner=$3 daemon=$4
	[[ $PCACCT_LOG_KEEP =~ ^[0-9]+$ && $PCACCT_LOG_SIZE =~ ^[0-9]+[kMG]?$ ]] ||
		fail "logs.keep must be a number, and logs.size a size such as 5M. Run pcacct validate."
	if [[ ! $log =~ ^/[[:alnum:]/._+@:-]+$ ]]; then
		say "warning: $log is not rotated, because it is not a plain absolute path"
		remove_file "$file"
		return 0
	fi
	# A pattern in another rule matches only a log that exists, and slurmd starts after its node's hook.
	[[ -e $log || ! -d ${log%/*} ]] || install -o "$owner" -g "$(id -g "$owner")" -m 640 /dev/null "$log"
	if has_other_rule "$file" "$log"; then
		say "warning: $log keeps the rule that it already has in $LOGROTATE_RULES or logrotate.conf. Remove that rule to have pcacct's."
		remove_file "$file"
	else
		write_file "$file" root 644 "$(rule "$log" "$owner" "$daemon")"
	fi
}

# rule LOG OWNER DAEMON
# Without "create" a daemon that is not root cannot make its new log, and stays on the old one.
# The signal takes a moment, and the old log is compressed as soon as postrotate ends.
rule() {
	cat <<RULE
# Written by pcacct. Change it with logs.keep and logs.size in pcacct.yaml.
$1 {
    size $PCACCT_LOG_SIZE
    rotate $PCACCT_LOG_KEEP
    compress
    nodelaycompress
    nodateext
    nocopytruncate
    missingok
    notifempty
    su root root
    create 0640 $2 $(id -gn "$2")
    postrotate
        pkill -x --signal SIGUSR2 $3 || exit 0
        for _ in \$(seq 50); do
            pgrep '^slurm' | xargs -I PID find /proc/PID/fd -lname '$1.1' 2>/dev/null | grep -q . || break
            sleep 0.1
        done
    endscript
}
RULE
}

# has_other_rule RULE_FILE LOG asks logrotate, since a rule may name the log by a pattern.
# Two rules for one log would make every run of logrotate fail.
has_other_rule() {
	local others plan
	others=$(mktemp -d)
	cp -a "$LOGROTATE_RULES/." "$others/rules"
	rm -f "$others/rules/${1##*/}"
	{ grep -svF "$LOGROTATE_RULES" /etc/logrotate.conf || true; echo "include $others/rules"; } >"$others/logrotate.conf"
	plan=$(logrotate --debug --state "$others/state" "$others/logrotate.conf" 2>&1) || true
	rm -rf "$others"
	grep -qxF "considering log $2" <<<"$plan"
}

# drop_rule RULE_FILE LOG
drop_rule() {
	[[ -f $1 ]] || return 0
	local rest
	rest=$(awk -v log_path="$2" '
		$1 == log_path && $2 == "{" { dropping = 1 }
		!dropping
		$1 == "}" { dropping = 0 }' "$1")
	[[ $rest == "$(<"$1")" ]] || write_file "$1" root 644 "$rest"
}
