package settings

import "regexp"

// Restore is what an earlier stack left behind. Its kms_key must be this stack's too.
type Restore struct {
	// Snapshot is the name or ARN of the Aurora cluster snapshot. Only the first deployment needs it.
	Snapshot string `json:"snapshot,omitempty"`
	// Secret is the earlier stack's output DatabaseSecretArn. The restored database gets that password.
	Secret string `json:"secret" jsonschema:"required"`
	// ArchiveBucket is the earlier stack's output ArchiveBucket.
	ArchiveBucket string `json:"archive_bucket" jsonschema:"required"`
}

var (
	// The name of a snapshot that RDS or AWS Backup took has a prefix.
	snapshotPattern = regexp.MustCompile(`^(?:arn:aws[a-z-]*:rds:([a-z0-9-]+):[0-9]{12}:cluster-snapshot:)?` +
		`(?:rds:|awsbackup:)?[A-Za-z](?:-?[A-Za-z0-9])*$`)
	bucketPattern = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]+[a-z0-9]$`)
)

func (s *Settings) validateRestore(v validator) {
	r := s.Restore
	if r == nil {
		return
	}
	if !s.OwnsDatabase() {
		v.errorf("restore", "restore makes a database, and these settings name one that exists; remove one of the two")
		return
	}
	v = v.in("restore")
	snapshot := arnKind{snapshotPattern, "the name or the ARN of a cluster snapshot, not of an instance's"}
	v.optionalARN("snapshot", r.Snapshot, snapshot, s.EffectiveRegion())
	v.arn("secret", r.Secret, secretARN, s.EffectiveRegion())
	const longestBucket = 63
	if !bucketPattern.MatchString(r.ArchiveBucket) || len(r.ArchiveBucket) > longestBucket {
		v.refuse("archive_bucket", r.ArchiveBucket, "a bucket's name alone, as in the earlier stack's output ArchiveBucket")
	}
}
