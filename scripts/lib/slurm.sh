# shellcheck shell=bash disable=SC2034 # the steps use these paths
# Where ParallelCluster keeps Slurm, and what its configuration says.

readonly SLURM_ETC=/opt/slurm/etc
readonly SLURM_CONF_FILE=$SLURM_ETC/slurm.conf
readonly SLURMDBD_CONF_FILE=$SLURM_ETC/slurmdbd.conf
readonly ARCHIVE_DIR=/var/spool/slurm/archive

# conf_lines FILE prints a Slurm configuration with its includes in place, and without comments.
conf_lines() { [[ ! -f $1 ]] || expand_conf "${1%/*}" <"$1"; }

# expand_conf FOLDER is conf_lines for the text on stdin, whose includes are relative to the folder.
expand_conf() {
	local word rest
	sed -E 's/(^|[^\\])#.*/\1/; s/\r$//' | while read -r word rest || [[ -n $word ]]; do
		if [[ ${word,,} != include ]]; then
			printf '%s %s\n' "$word" "$rest"
		elif [[ $rest == /* ]]; then
			conf_lines "$rest"
		else
			conf_lines "$1/$rest"
		fi
	done
}

# last_value KEY prints the value that Slurm would take from the lines on stdin, or nothing.
last_value() {
	sed -nE 's/^(.*[[:space:]])?'"$1"'[[:space:]]*=[[:space:]]*("([^"]*)"|([^[:space:]]*)).*/\3\4/Ip' | tail -n 1
}

# conf_value FILE KEY
conf_value() { conf_lines "$1" | last_value "$2"; }

# runs_slurmdbd fails on a head node whose cluster uses an external slurmdbd.
runs_slurmdbd() { [[ -n $(conf_value "$SLURMDBD_CONF_FILE" StorageHost) ]]; }

# restart_slurmdbd succeeds once slurmdbd answers from its database. systemd calls the unit
# started before slurmdbd has read its configuration, so the restart alone proves nothing.
restart_slurmdbd() {
	systemctl restart slurmdbd.service || return 1
	local deadline=$((SECONDS + ${PCACCT_SLURMDBD_WAIT:-120}))
	until timeout 20 sacctmgr --noheader show clusters >/dev/null 2>&1; do
		systemctl is-active --quiet slurmdbd.service && ((SECONDS < deadline)) || return 1
		sleep 0.5
	done
}
