package stack_test

import (
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/test/harness/expect"
)

func TestRestoreTakesOverTheSecretAndTheArchives(t *testing.T) {
	s := example(t, "restored")
	tpl := synthesize(t, s)
	cluster := tpl.get(t, "DatabaseCluster")
	expect.Equal(t, "snapshot", cluster.property("SnapshotIdentifier"), "<RestoreSnapshot>")
	expect.Equal(t, "password", cluster.property("MasterUserPassword"), "{{resolve:secretsmanager:"+s.Restore.Secret+":SecretString:::}}")
	expect.Equal(t, "outputs", tpl.output(outputs.DatabaseSecretArn)+" "+tpl.output(outputs.ArchiveBucket),
		s.Restore.Secret+" "+s.Restore.ArchiveBucket)
	tpl.lacks(t, "AWS::SecretsManager::Secret")
	expect.Equal(t, "buckets", len(tpl.ofType("AWS::S3::Bucket")), 1)
	grants := strings.Join(tpl.get(t, "NodeFilesHpcHeadNodePolicy").grants(), "\n")
	for _, want := range []string{"GetSecretValue " + s.Restore.Secret, s.Restore.ArchiveBucket + "/clusters/hpc/*"} {
		if !strings.Contains(grants, want) {
			t.Errorf("the head node's policy lacks %s:\n%s", want, grants)
		}
	}
}

func TestRemovingTheSnapshotLeavesTheDatabaseAsItIs(t *testing.T) {
	s := example(t, "restored")
	before := synthesize(t, s)
	s.Restore.Snapshot = ""
	after := synthesize(t, s)
	expect.Equal(t, "the database", after.get(t, "DatabaseCluster"), before.get(t, "DatabaseCluster"))

	parameter := func(tpl *template) map[string]any {
		return object(object(parseJSON(t, tpl.text)["Parameters"])["RestoreSnapshot"])
	}
	expect.Equal(t, "before", flat(parameter(before)["Default"])+flat(parameter(before)["AllowedValues"]), "pcacct-final[pcacct-final]")
	// With no default, a deployment either keeps the previous value or does not start.
	expect.Equal(t, "after", flat(parameter(after)["Default"])+flat(parameter(after)["AllowedValues"])+flat(parameter(after)["MinLength"]),
		"1")
}

// CloudFormation refuses to replace a database that keeps its name.
func TestRemovingAllOfRestoreKeepsTheDatabasesNameAndID(t *testing.T) {
	s := example(t, "restored")
	before := synthesize(t, s)
	s.Restore = nil
	after := synthesize(t, s)
	expect.Equal(t, "logical id", after.ofType("AWS::RDS::DBCluster"), before.ofType("AWS::RDS::DBCluster"))
	for _, tpl := range []*template{before, after} {
		expect.Equal(t, "name", tpl.get(t, "DatabaseCluster").property("DBClusterIdentifier"), s.Stack)
	}
}

// The manual lists what remains, with its cost. The archive's policy is free, and goes on requiring TLS.
func TestTearingDownLeavesOnlyWhatTheManualLists(t *testing.T) {
	const all = "DatabaseCluster DatabasePassword NodeFilesArchive NodeFilesArchivePolicy NodeFilesBucket"
	for name, want := range map[string]string{"all-options": all, "restored": "DatabaseCluster NodeFilesBucket"} {
		var remaining []string
		for id, r := range synthesize(t, example(t, name)).Resources {
			if r.DeletionPolicy != "" && r.DeletionPolicy != "Delete" {
				remaining = append(remaining, unhashed(id))
			}
		}
		slices.Sort(remaining)
		expect.Equal(t, name, strings.Join(remaining, " "), want)
	}
}
