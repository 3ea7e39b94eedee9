//go:build journey

package journey

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pcluster-accounting/internal/accounts"
	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/internal/stack/release"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/fakeslurm"
	"pcluster-accounting/test/harness/tool"
)

// warnings has Bio.Lab overspend on the cluster x86. Neither physics nor its namesake on the other cluster may hear of it.
func warnings(t *testing.T, s *site) {
	stackFile := filepath.Join(t.TempDir(), release.StackKey)
	s.aws.MustCall(t, "s3", "download_file",
		parameters{"Bucket": s.output(t, outputs.NodeFilesBucket), "Key": release.StackKey, "Filename": stackFile}, nil)
	topics := release.ContactTopics(headnode.Assigned(stackFile, "PCACCT_CONTACT_TOPICS"), "x86")
	self, err := os.Executable()
	expect.NoError(t, err)
	env := slices.Concat(s.env, []string{"PCACCT_CLUSTER=x86", "PCACCT_CONTACT_TOPICS=" + topics})
	tool.MustRun(t, s.dir, env, self, "-test.run=^TestAHeadNodeWhereALabOverspends$")

	var mail struct{ Messages []struct{ Body string } }
	s.aws.MustCall(t, "sqs", "receive_message", parameters{"QueueUrl": "mail", "MaxNumberOfMessages": 10}, &mail)
	var got []string
	for _, message := range mail.Messages {
		got = append(got, message.Body)
	}
	slices.Sort(got)
	const subject = ": bio.lab has spent 80% of its budget"
	if want := []string{"bio-office@example.org" + subject, "bio-pi@example.org" + subject}; !slices.Equal(got, want) {
		t.Errorf("the mail is %q, want %q", got, want)
	}
}

// A head node finds Slurm and AWS through its environment, which a parallel test cannot set. So it is a process of its own.
func TestAHeadNodeWhereALabOverspends(t *testing.T) {
	if os.Getenv("PCACCT_CONTACT_TOPICS") == "" {
		t.Skip("TestOtherSettings runs this, against its deployment")
	}
	slurm := fakeslurm.New(t)
	for _, command := range []string{"sacct", "sacctmgr", "scontrol", "squeue", "getent"} {
		slurm.Answer(command+" *", "")
	}
	slurm.Answer("scontrol show config", "ClusterName = x86\n")
	slurm.Answer("sacctmgr show config", "SlurmDBD configuration:\nPurgeJobAfter = 3 months\n")
	slurm.Answer("sacctmgr * show associations *", "x86|root||||||||||\nx86|bio.lab|||root|||||||\nx86|physics|||root|||||||\n")
	m, err := accounts.Open(project.SettingsFile)
	expect.NoError(t, err)
	m.StateFile, m.SlurmConf = filepath.Join(t.TempDir(), "accounts.json"), filepath.Join(t.TempDir(), "slurm.conf")
	write(t, m.SlurmConf, "")
	for _, minutes := range []string{"0", "5400"} {
		slurm.Answer("sshare *", "bio.lab||cpu="+minutes+"|cpu=0\nphysics||cpu=0|cpu=0\n")
		_, err := m.Apply(t.Context(), func(accounts.Change) {}) // its outcome has failures, as the fake Slurm keeps no change
		expect.NoError(t, err)
	}
	if backlog, err := m.Backlog(); err != nil || len(backlog.Warnings) > 0 {
		t.Errorf("got %+v, %v", backlog, err)
	}
}
