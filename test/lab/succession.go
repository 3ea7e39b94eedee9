//go:build lab

package lab

// BootSuccessor is [Boot] for a new head node that finds this lab's database and archive bucket.
// Labs share nothing, so it is given copies.
func (l *Lab) BootSuccessor(options Options) *Lab {
	l.t.Helper()
	old, next := l.As("root"), Boot(l.t, options)
	dump := old.Run(`mariadb-dump --routines --hex-blob --databases "$1"`, l.Cluster().EffectiveDatabaseName())
	next.must(next.Feed(dump, "mariadb"))
	bucket := old.Run(`mkdir -p "/srv/s3/$1"; tar -C /srv/s3 -c "$1" | base64`, ArchiveBucket)
	next.must(next.Feed(bucket, "base64 -d | tar -C /srv/s3 -x"))
	return next
}
