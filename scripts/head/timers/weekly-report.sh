#!/bin/bash
# Stores the report of the last whole week, Monday to Sunday, under the date of its Monday.
source "${0%/*}/../../lib/step.sh"

end=$(date -d "$(date +%F) $(($(date +%u) - 1)) days ago" +%F)
start=$(date -d "$end 7 days ago" +%F)

page=$(mktemp)
trap 'rm -f "$page"' EXIT
/usr/local/bin/pcacct report --start "$start" --end "$end" --format html --output "$page"
upload "$page" "reports/week-$start.html" || fail "cannot store the report in s3://$PCACCT_ARCHIVE_BUCKET/$PCACCT_ARCHIVE_PREFIX"
say "stored reports/week-$start.html"
