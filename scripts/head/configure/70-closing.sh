#!/bin/bash
# Notes the nodes' instance types, and has months closed and weekly reports written to the bucket.
source "${0%/*}/../../lib/step.sh"

/usr/local/bin/pcacct record-nodes || say "warning: the nodes' instance types are not recorded yet. The timer pcacct-close tries again."

# Hourly, so that a month is closed soon after its end in any time zone, and a failure is soon made good.
# slurmdbd rolls up and purges on the hour.
install_timer close "Close the accounting months that have ended" '*:40' /usr/local/bin/pcacct close
# By then Monday has begun everywhere.
install_timer weekly-report "Write last week's usage report to S3" 'Mon 13:20' /opt/pcacct/current/head/timers/weekly-report.sh
