#!/bin/bash
# Moves the files that slurmdbd has archived to the bucket. A file is deleted here only once the
# bucket has given back the same bytes, so a failed run loses nothing and the next one tries again.
source "${0%/*}/../../lib/step.sh"

# slurmdbd writes an archive in place, under its final name.
is_open() { [[ -n $(find /proc/[0-9]*/fd -maxdepth 1 -lname "$1" -print -quit 2>/dev/null) ]]; }

# store FILE FOLDER: slurmdbd uses a name again once its file is gone, so the key holds a hash.
store() { upload "$1" "$2/${1##*/}.$(sha256_of "$1" | cut -c 1-16)"; }

# store_table NAME SACCTMGR_ARGUMENT...: archived records name associations, QOS and TRES only by id.
store_table() {
	timeout 300 sacctmgr --parsable2 show "${@:2}" >"$tables/$1" && store "$tables/$1" tables
}

store_tables() {
	store_table associations.psv associations withdeleted format=ID,Cluster,Account,User,Partition,ParentName,Share,QOS,DefaultQOS &&
		store_table qos.psv qos withdeleted format=ID,Name,Priority,UsageFactor &&
		store_table tres.psv tres withdeleted format=ID,Type,Name
}

folder=$(readlink -m "$ARCHIVE_DIR")
closed=()
for file in "$folder"/*_archive_*; do
	[[ ! -f $file || -L $file ]] || is_open "$file" || closed+=("$file")
done
((${#closed[@]} > 0)) || exit 0

tables=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$tables"' EXIT
# Without the tables the archives still go to the bucket, but stay here too, to bring a next try.
has_tables=true
store_tables || has_tables=false

for file in "${closed[@]}"; do
	# A full disk leaves an empty file, and slurmdbd keeps the records that it could not write.
	if [[ -s $file ]]; then
		store "$file" archives || fail "cannot store $file in s3://$PCACCT_ARCHIVE_BUCKET/$PCACCT_ARCHIVE_PREFIX. It stays here for the next run."
		say "stored ${file##*/}"
	fi
	if $has_tables; then rm "$file"; fi
done
$has_tables || fail "cannot store the association, QOS and TRES tables. The archives stay here too for the next run."
