# shellcheck shell=bash
# Messages and file writing, for every kind of node.

say() { echo "pcacct: $*"; }

fail() {
	say "error: $*"
	exit 1
}

# has_content FILE OWNER MODE TEXT succeeds if the file already is what write_file would make it.
has_content() {
	[[ -f $1 && $(stat -c '%U %a' "$1") == "$2 $3" ]] && cmp -s "$1" - <<<"$4"
}

# write_file FILE OWNER MODE TEXT replaces the file whole or not at all, and only if it differs.
write_file() {
	local file=$1 owner=$2 mode=$3 text=$4
	has_content "$@" && return 0
	# logrotate and systemd both ignore a name that ends in a tilde.
	local new=$file.pcacct~
	if ! { install -o "$owner" -g "$(id -g "$owner")" -m "$mode" /dev/null "$new" &&
		printf '%s\n' "$text" >"$new" && mv -T "$new" "$file"; }; then
		rm -f "$new"
		fail "cannot write $file, which is unchanged. Is the disk full?"
	fi
	say "wrote $file"
}

# remove_file FILE
remove_file() {
	[[ -e $1 ]] || return 0
	rm "$1"
	say "removed $1"
}

# make_directory DIRECTORY OWNER MODE
make_directory() {
	[[ -d $1 && $(stat -L -c '%U %a' "$1") == "$2 $3" ]] && return 0
	install -d -o "$2" -g "$(id -g "$2")" -m "$3" "$1"
	say "set up $1"
}
