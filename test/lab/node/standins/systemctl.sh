#!/bin/bash
# Stands in for systemd, for the units in /etc/systemd/system. Like systemd, it sees a changed unit
# only after daemon-reload, and gives a service no environment but the unit's. Timers never fire:
# a test starts their services.
set -euo pipefail
readonly state=/run/lab/systemd

# setting UNIT KEY
setting() { cat "$state/loaded/$1" "$state/loaded/$1".d/*.conf 2>/dev/null | sed -n "s/^$2=//p" | tail -n 1 || true; }

main_pid() { cat "$state/$1.pid" 2>/dev/null; }

is_active() { [[ -e $state/$1.waiting ]] || kill -0 "$(main_pid "$1")" 2>/dev/null; }

# become UNIT [KEY] replaces this process with the unit's command. /etc/lab-environment stands in for
# the instance's role.
become() {
	# shellcheck disable=SC2016 # the new shell expands these
	exec env -i PATH=/usr/sbin:/usr/bin bash -c 'set -a; source /etc/lab-environment; [[ -z $1 ]] || source "$1"; cd /; exec $2' \
		- "$(setting "$1" EnvironmentFile)" "$(setting "$1" "${2:-ExecStart}")"
}

supervise() {
	echo $$ >"$state/$1.supervisor"
	while :; do
		become "$1" &
		echo $! >"$state/$1.pid"
		wait $! && break
		[[ $(setting "$1" Restart) == on-failure ]] || break
		sleep "$(setting "$1" RestartSec)"
	done
	rm "$state/$1.supervisor"
}

start() {
	[[ -f $state/loaded/$1 ]] || { echo "Unit $1 not found." >&2 && exit 5; }
	is_active "$1" && return
	echo "$1" >>/var/log/lab/starts
	if [[ $1 == *.timer ]]; then
		touch "$state/$1.waiting"
	elif [[ $(setting "$1" Type) == oneshot ]]; then
		(become "$1")
	else
		stop "$1"
		[[ -z $(setting "$1" ExecStartPre) ]] || (become "$1" ExecStartPre) || exit 1
		setsid --fork "$0" supervise "$1" </dev/null &>>"/var/log/lab/$1.out" 9>&-
		until [[ -s $state/$1.pid ]]; do sleep 0.02; done
	fi
}

stop() {
	kill "$(cat "$state/$1.supervisor" 2>/dev/null)" 2>/dev/null || true
	rm -f "$state/$1".{supervisor,waiting}
	local deadline=$((SECONDS + 30))
	kill "$(main_pid "$1")" 2>/dev/null || true
	while is_active "$1"; do
		((SECONDS < deadline)) || kill -KILL "$(main_pid "$1")" || true
		sleep 0.05
	done
	rm -f "$state/$1.pid"
}

words=()
report="echo"
for argument; do
	case $argument in
	--quiet | -q) report=true ;;
	-*) echo "the lab's systemctl has no $argument" >&2 && exit 64 ;;
	*) words+=("$argument") ;;
	esac
done
unit=${words[1]:-}
[[ $unit == *.* ]] || unit+=.service
link=/etc/systemd/system/timers.target.wants/$unit

case ${words[0]} in
daemon-reload) rm -rf "$state/loaded" && mkdir -p "$state" && cp -a /etc/systemd/system "$state/loaded" ;;
start) start "$unit" ;;
stop) stop "$unit" ;;
restart) setsid --fork --wait "$0" stop-and-start "$unit" ;; # systemd finishes a job whose caller is killed
try-restart) ! is_active "$unit" || "$0" restart "$unit" ;;
stop-and-start) stop "$unit" && start "$unit" ;;
supervise) supervise "$unit" ;;
reload) kill -HUP "$(main_pid "$unit")" ;;
is-active) if is_active "$unit"; then $report active; else $report inactive && exit 3; fi ;;
enable) [[ -L $link ]] || ln -s "/etc/systemd/system/$unit" "$link" ;;
disable) rm -f "$link" ;;
is-enabled) if [[ -L $link ]]; then $report enabled; else $report disabled && exit 1; fi ;;
*) echo "the lab's systemctl has no ${words[0]}" >&2 && exit 64 ;;
esac
