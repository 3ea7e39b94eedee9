package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/release"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
)

const labs = "accounts: {tree: [{name: physics, users: [alice], budget: {cpu_hours: 777, per: year}}]}"

func TestASecondRunChangesNothing(t *testing.T) {
	m := newMachine(t)
	m.mustUpdate(cluster(labs))
	m.mustUpdate(cluster(labs))
	for line := range strings.Lines(m.said.String()) {
		if !strings.HasPrefix(line, "pcacct: step ") && !strings.HasSuffix(line, " is applied\n") {
			t.Errorf("the second run said %s", line)
		}
	}
	expect.Equal(t, "restarts", m.count("systemctl restart"), 1)

	statuses, err := headnode.ReadStatuses(t.Context(), store.Folder(m.bucket.Path(headnode.StatusFolder)), "hpc")
	expect.NoError(t, err)
	applied := statuses[headnode.Applied]
	expect.Equal(t, "the note", applied.InstanceID+" "+applied.Release, "i-0123 "+shortHash([]byte(cluster(labs))))
}

func TestWhatIsNotWorthACluster(t *testing.T) {
	m := newMachine(t)
	m.Fail("pcacct *", 1, "")
	m.bucketIsDown.Store(true)
	m.mustUpdate(cluster(labs))
	expect.Contains(t, m.said.String(), "not recorded yet", "not fully applied", "no note of this release")
	failsWith(t, m.update("clusters: [{name: other}]"), "the cluster hpc is not declared")
}

func TestTheEnvironmentStaysText(t *testing.T) {
	const proxy = "http://a\"b$c`d\\e@proxy:3128"
	m := newMachine(t)
	t.Setenv("https_proxy", proxy)
	expect.NoError(t, m.hook(release.Start, cluster()))
	const script = `unset https_proxy; . "$0"; printf %s "$https_proxy"`
	printed, err := run(t.Context(), "sh", "-c", script, m.root+"/etc/pcacct/node.env")
	expect.NoError(t, err)
	expect.Equal(t, "the proxy", printed, proxy)
	expect.Equal(t, "commands before Slurm is configured", m.count(""), 1)
}

func TestScriptsAreToldWhereTheLogsAre(t *testing.T) {
	m := newMachine(t)
	m.put(headnode.SlurmConf, "SlurmctldLogFile=/old\nInclude more.conf\nJobCompLoc=/mine\n#SlurmSchedLogFile=/off\n")
	m.put("/opt/slurm/etc/more.conf", "A=1 slurmctldlogfile = \"/new log\" # why\r\n")
	folder := "/opt/pcacct/releases/" + shortHash([]byte(cluster()))
	m.put(folder+"/pcacct.yaml", cluster())
	m.put(folder+"/head/configure/10.sh",
		`echo "[$PCACCT_SLURMCTLD_LOG|$PCACCT_SLURMDBD_LOG|$PCACCT_SCHEDULER_LOG|$PCACCT_JOB_COMPLETIONS_LOG|$PCACCT_LOG_SIZE]"; exit 1`)
	failsWith(t, m.update(cluster()), "10.sh")
	expect.Contains(t, m.said.String(), "[/new log|/var/log/slurmdbd.log|||5M]")

	m.put("/opt/slurm/etc/more.conf", "include more.conf\n")
	failsWith(t, m.update(cluster()), "more.conf includes itself")
}

func (m *machine) timers() string {
	files, err := filepath.Glob(m.root + unitsDir + "/pcacct-*.timer")
	expect.NoError(m.t, err)
	return strings.NewReplacer(m.root+unitsDir+"/pcacct-", "", ".timer", "").Replace(strings.Join(files, " "))
}

func TestTimersComeAndGo(t *testing.T) {
	m := newMachine(t)
	for name, text := range map[string]string{"mine": "[Service]\n", "later": ourMark} {
		m.put(unitsDir+"/pcacct-"+name+".service", text)
		m.put(unitsDir+"/pcacct-"+name+".timer", "")
	}
	m.mustUpdate(cluster(labs))
	expect.Contains(t, " "+m.timers(), " accounts ", " password ", " upload-archives ", " mine ")
	expect.Equal(t, "another release's service", m.read(unitsDir+"/pcacct-later.service"), "")
	expect.Equal(t, "stops", m.count("systemctl stop pcacct-later.timer"), 1)

	m.Fail("pcacct accounts apply", 1, "")
	m.mustUpdate(cluster())
	expect.Contains(t, m.timers(), "accounts ")

	m.Answer("pcacct accounts apply", "")
	expect.NoError(t, os.Remove(m.root+headnode.SlurmdbdConf))
	m.mustUpdate(cluster())
	for _, gone := range []string{"accounts", "password", "upload-archives", "later"} {
		if strings.Contains(m.timers(), gone) {
			t.Errorf("%s is still among %s", gone, m.timers())
		}
	}
}

func TestATimerWaitsForBothDaemons(t *testing.T) {
	m := newMachine(t)
	await := func() error { return m.task().AwaitTurn(t.Context(), "close") }
	m.AnswerInTurn("sdiag", diagnostics(3), diagnostics(0))
	expect.NoError(t, await())
	expect.Equal(t, "questions to slurmctld", m.count("sdiag"), 2)

	m.Fail("sdiag", 1, "no controller")
	failsWith(t, await(), "gave up waiting for slurmctld.service", "no controller")
	m.Fail(askDBD, 1, "refused")
	m.Answer("systemctl is-active *", "activating")
	failsWith(t, await(), "gave up waiting for slurmdbd.service", "refused")
	m.Fail("systemctl is-active *", 3, "inactive")
	failsWith(t, await(), "slurmdbd.service is not running")
}

func TestOnlyTimersThatReadSreportWaitForTheRollup(t *testing.T) {
	for name, want := range map[string]int{"close": 2, "weekly-report": 2, "doctor": 2, "accounts": 0} {
		m := newMachine(t)
		m.AnswerInTurn(askStats, "All statistics are in microseconds\n", rolledUp)
		m.Fail("systemctl is-active pcacct-*", 3, "inactive")
		expect.NoError(t, m.task().AwaitTurn(t.Context(), name))
		expect.Equal(t, "questions before "+name, m.count(askStats), want)
	}
}

func TestTheDoctorWaitsForTheTimersThatItChecks(t *testing.T) {
	m := newMachine(t)
	m.AnswerInTurn("systemctl is-active pcacct-close.service", "activating", "inactive")
	task := m.task()
	task.patience = time.Minute
	expect.NoError(t, task.AwaitTurn(t.Context(), "doctor"))
	expect.Equal(t, "questions", m.count("systemctl is-active pcacct-close.service"), 2)
}

func TestLoginNodesGetValidSettingsAndNoSecret(t *testing.T) {
	examples, err := filepath.Glob(filepath.Join(tool.InRepo(t, "examples"), "*", "pcacct.yaml"))
	if err != nil || len(examples) == 0 {
		t.Fatalf("found no examples (%v)", err)
	}
	for _, example := range examples {
		s, err := project.LoadSettings(example)
		expect.NoError(t, err)
		for _, c := range s.Clusters {
			if err := sharedSettings(s, c).Validate(); err != nil {
				t.Errorf("%s, cluster %s: %v", example, c.Name, err)
			}
		}
	}

	m := newMachine(t)
	m.put("/var/lib/pcacct/database-password", "Secret123")
	m.put("/var/lib/pcacct/nodes/layout.json", "a layout")
	m.put("/opt/slurm/pcacct/nodes/dropped.json", "dropped layout")
	m.mustUpdate("billing: {currency: EUR}\nclusters: [{name: hpc, " + labs + "}, {name: teaching}]")
	shared := fmt.Sprint(m.files(headnode.SharedDir))
	expect.Contains(t, shared, "EUR", "777", "644 a layout")
	for _, word := range []string{"Secret123", "teaching", "archives", "dropped"} {
		if strings.Contains(shared, word) {
			t.Errorf("%s is among the shared files:\n%s", word, shared)
		}
	}
}

func TestPrivacyClosesEveryFileThatNamesALab(t *testing.T) {
	m := newMachine(t)
	modes := func() string {
		return m.mode("/opt/pcacct/releases") + " " + m.mode(headnode.StateDir) + " " + m.mode("/etc/pcacct/pcacct.yaml")
	}
	m.Answer("pcacct accounts apply", "+ account physics")
	m.mustUpdate(cluster(labs))
	expect.Equal(t, "modes", modes(), "755 755 644")
	m.put("/opt/slurm/pcacct/accounts.json", "physics")

	m.mustUpdate(cluster(labs, "private: true") + `billing: {spread: by-cause, shared_costs_account: physics,
  funds: [{account: physics, code: G1}], owners: [{account: physics, queue: gpu}]}`)
	expect.Equal(t, "modes", modes(), "700 700 600")
	if public := fmt.Sprint(m.files(headnode.SharedDir), m.said.String()); strings.Contains(public, "physics") {
		t.Errorf("any user can read:\n%s", public)
	}

	m.mustUpdate("clusters: [{name: hpc}, {name: other, private: true}]")
	expect.Equal(t, "modes when another cluster is private", modes(), "700 700 600")
	m.mustUpdate(cluster(labs))
	expect.Equal(t, "modes", modes(), "755 755 644")
}
