# shellcheck shell=bash
# The two buckets. Each function makes single S3 calls, so it needs only GetObject or PutObject.

sha256_of() { sha256sum <"$1" | cut -d ' ' -f 1; }

# download BUCKET KEY FILE
download() {
	aws s3api get-object --bucket "$1" --key "$2" "$3" >/dev/null
}

# upload FILE KEY stores a file at KEY under this cluster's part of the archive bucket. It succeeds
# only once it has read the same bytes back.
upload() {
	local file=$1 key=$PCACCT_ARCHIVE_PREFIX$2 copy status=0
	aws s3api put-object --bucket "$PCACCT_ARCHIVE_BUCKET" --key "$key" --body "$file" >/dev/null || return 1
	# In memory, because uploading is what frees a full disk.
	copy=$(mktemp -p /dev/shm) || return 1
	download "$PCACCT_ARCHIVE_BUCKET" "$key" "$copy" && cmp -s "$file" "$copy" || status=$?
	rm -f "$copy"
	return "$status"
}
