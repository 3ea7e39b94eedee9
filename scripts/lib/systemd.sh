# shellcheck shell=bash
# Timers. Units use nothing newer than systemd 219, which Amazon Linux 2 has. Needs basics.sh.

readonly UNITS=/etc/systemd/system
readonly NODE_ENVIRONMENT=/etc/pcacct/node.env

# install_timer NAME DESCRIPTION CALENDAR COMMAND [ARGUMENT...]
# pcacct-NAME.timer runs the command as root with the variables of node.env, on a systemd calendar,
# and at boot if the node was off when a run was due. Name a script by its path under /opt/pcacct/current.
install_timer() {
	local unit=pcacct-$1 description=$2 calendar=$3 word
	shift 3
	for word; do
		[[ $word =~ ^[[:alnum:]/._=:,+@-]+$ ]] || fail "$unit cannot run '$word', which systemd would not take as one plain word"
	done
	write_file "$UNITS/$unit.service" root 644 "[Unit]
Description=$description
Wants=network-online.target
After=network-online.target munge.service slurmdbd.service slurmctld.service

[Service]
Type=oneshot
EnvironmentFile=$NODE_ENVIRONMENT
ExecStart=$*
TimeoutStartSec=6h"
	write_file "$UNITS/$unit.timer" root 644 "[Unit]
Description=$description

[Timer]
OnCalendar=$calendar
Persistent=true

[Install]
WantedBy=timers.target"
	# Always, since an earlier run may have ended between writing the units and here.
	systemctl daemon-reload
	systemctl enable --quiet "$unit.timer"
	systemctl start "$unit.timer"
}

# remove_timer NAME
remove_timer() {
	local unit=pcacct-$1
	if [[ -e $UNITS/$unit.timer ]]; then
		systemctl stop "$unit.timer"
		systemctl disable --quiet "$unit.timer"
	fi
	remove_file "$UNITS/$unit.timer"
	remove_file "$UNITS/$unit.service"
	systemctl daemon-reload
}
