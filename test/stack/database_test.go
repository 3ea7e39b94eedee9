package stack_test

import (
	"regexp"
	"strings"
	"testing"

	"pcluster-accounting/constructs"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
)

// eachDatabase runs on the scenarios in which the stack owns the database.
func eachDatabase(t *testing.T, check func(*testing.T, *template)) {
	t.Helper()
	eachScenario(t, func(t *testing.T, s *settings.Settings, tpl *template) {
		if s.OwnsDatabase() {
			check(t, tpl)
		}
	})
}

func TestDatabaseIsEncryptedPrivateAndProtected(t *testing.T) {
	eachDatabase(t, func(t *testing.T, tpl *template) {
		cluster := tpl.get(t, "DatabaseCluster")
		expect.Equal(t, "encryption", cluster.property("StorageEncrypted"), "true")
		expect.Equal(t, "deletion protection", cluster.property("DeletionProtection"), "true")
		expect.Equal(t, "on delete and on replace", cluster.DeletionPolicy+" "+cluster.UpdateReplacePolicy, "Snapshot Snapshot")
		expect.Equal(t, "logs", cluster.property("EnableCloudwatchLogsExports"), "[error]")
		expect.Equal(t, "log group", tpl.get(t, "DatabaseErrorLog").property("LogGroupName"),
			"/aws/rds/cluster/"+cluster.property("DBClusterIdentifier")+"/error")
		expect.Equal(t, "parameter group", cluster.property("DBClusterParameterGroupName"), "<DatabaseParameters>")
		expect.Equal(t, "parameters", tpl.get(t, "DatabaseParameters").property("Parameters"),
			"{innodb_lock_wait_timeout=900 max_allowed_packet=67108864 require_secure_transport=ON}")
		for _, id := range tpl.ofType("AWS::RDS::DBInstance") {
			expect.Equal(t, id+" is public", tpl.get(t, id).property("PubliclyAccessible"), "false")
			expect.Equal(t, id+" upgrades itself", tpl.get(t, id).property("AutoMinorVersionUpgrade"), "false")
		}
	})
}

// eachNewSecret leaves out those of them that take over an earlier stack's secret.
func eachNewSecret(t *testing.T, check func(*testing.T, *template)) {
	t.Helper()
	eachScenario(t, func(t *testing.T, s *settings.Settings, tpl *template) {
		if s.OwnsDatabase() && s.Restore == nil {
			check(t, tpl)
		}
	})
}

func TestPasswordStaysABareStringInTheSecret(t *testing.T) {
	eachNewSecret(t, func(t *testing.T, tpl *template) {
		expect.Equal(t, "password", tpl.get(t, "DatabaseCluster").property("MasterUserPassword"),
			"{{resolve:secretsmanager:<DatabasePassword>:SecretString:::}}")
		expect.Equal(t, "attachments, which make it JSON", len(tpl.ofType("AWS::SecretsManager::SecretTargetAttachment")), 0)
		expect.Equal(t, "the full ARN", tpl.output(outputs.DatabaseSecretArn), "<DatabasePassword>")
		expect.Equal(t, "uses of the password", strings.Count(string(tpl.text), "{{resolve:"), 1)
	})
}

func TestOnlyTheClientGroupReachesTheDatabase(t *testing.T) {
	eachDatabase(t, func(t *testing.T, tpl *template) {
		expect.Equal(t, "groups", tpl.get(t, "DatabaseCluster").property("VpcSecurityGroupIds"), "[<DatabaseServerGroup.GroupId>]")
		expect.Equal(t, "inline rules", tpl.get(t, "DatabaseServerGroup").property("SecurityGroupIngress"), "")
		var rules []string
		for _, id := range tpl.ofType("AWS::EC2::SecurityGroupIngress") {
			if r := tpl.get(t, id); r.property("GroupId") == "<DatabaseServerGroup.GroupId>" {
				rules = append(rules, r.property("SourceSecurityGroupId")+" "+r.property("FromPort")+"-"+r.property("ToPort"))
			}
		}
		expect.Equal(t, "rules", rules, []string{"<DatabaseClientGroup.GroupId> 3306-3306"})
		expect.Equal(t, "output", tpl.output(outputs.DatabaseClientSecurityGroup), "<DatabaseClientGroup.GroupId>")
	})
}

func TestDatabaseIsCreatedLast(t *testing.T) {
	eachDatabase(t, func(t *testing.T, tpl *template) {
		cluster := tpl.ofType("AWS::RDS::DBCluster")[0]
		before := tpl.needs(cluster)
		if before[cluster] {
			t.Error("the cluster depends on itself: other resources must use its Identifier, not a reference")
		}
		for id, r := range tpl.Resources {
			if id != cluster && r.Type != "AWS::RDS::DBInstance" && !before[id] {
				t.Errorf("%s can fail after the protected cluster exists, and block the rollback", id)
			}
		}
	})
}

func TestDefaultDatabaseIsOneServerlessWriter(t *testing.T) {
	tpl := synthesize(t, settings.Default())
	cluster := tpl.get(t, "DatabaseCluster")
	if version := cluster.property("EngineVersion"); !strings.HasPrefix(version, "8.0.mysql_aurora.3.10.") {
		t.Errorf("version %s is not on the long-term support line", version)
	}
	expect.Equal(t, "family", tpl.get(t, "DatabaseParameters").property("Family"), "aurora-mysql8.0")
	expect.Equal(t, "capacity", cluster.property("ServerlessV2ScalingConfiguration"), "{MaxCapacity=4 MinCapacity=0.5}")
	expect.Equal(t, "instances", len(tpl.ofType("AWS::RDS::DBInstance")), 1)
	expect.Equal(t, "class", tpl.get(t, "DatabaseWriter").property("DBInstanceClass"), "db.serverless")
}

func TestProvisionedDatabaseWithAReader(t *testing.T) {
	tpl := synthesize(t, threeZones())
	cluster, writer, reader := tpl.get(t, "DatabaseCluster"), tpl.get(t, "DatabaseWriter"), tpl.get(t, "DatabaseReader")
	expect.Equal(t, "version", cluster.property("EngineVersion"), "8.4.mysql_aurora.8.4.7")
	expect.Equal(t, "family", tpl.get(t, "DatabaseParameters").property("Family"), "aurora-mysql8.4")
	expect.Equal(t, "capacity", cluster.property("ServerlessV2ScalingConfiguration"), "")
	expect.Equal(t, "backups", cluster.property("BackupRetentionPeriod"), "35")
	expect.Equal(t, "writer", writer.property("DBInstanceClass")+" "+writer.property("AvailabilityZone"), "db.r6g.large eu-west-1c")
	expect.Equal(t, "reader", reader.property("DBInstanceClass")+" "+reader.property("AvailabilityZone"), "db.r6g.large eu-west-1a")
	if len(reader.DependsOn) != 1 || unhashed(reader.DependsOn[0]) != "DatabaseWriter" {
		t.Errorf("the reader waits for %v, so it may become the writer", reader.DependsOn)
	}
}

func TestAnyStackNameGivesADistinctIdentifierThatRDSAccepts(t *testing.T) {
	accepted := regexp.MustCompile(`^[a-z](-?[a-z0-9])*$`)
	long := strings.Repeat("a", 22) + "-" + strings.Repeat("b", 20)
	seen := map[string]bool{}
	for _, name := range []string{"lab", "Lab", "lab-a", long + "1", long + "2"} {
		s := settings.Default()
		s.Stack = name
		stack, network := hostStack(t)
		db, err := constructs.NewDatabase(stack, "Database", constructs.DatabaseProps{Settings: s, Network: network})
		if err != nil {
			t.Fatal(err)
		}
		if id := db.Identifier; !accepted.MatchString(id) || len(id) > 30 || seen[id] {
			t.Errorf("stack %q gives identifier %q", name, id)
		}
		seen[db.Identifier] = true
	}
	if !seen["lab"] {
		t.Error("a plain name was changed")
	}
}
