package setup

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/stack/release"
	"pcluster-accounting/test/harness/expect"
)

var shorterSteps = cluster("retention: {steps: 3 months}")

func TestTheLinesFollowTheSettings(t *testing.T) {
	const forever = "retention: {jobs: forever, events: forever, steps: forever}"
	for name, test := range map[string]struct{ settings, own, want string }{
		"defaults": {settings: cluster(), want: `ArchiveDir=/var/spool/slurm/archive
			ArchiveEvents=yes PurgeEventAfter=12months ArchiveJobs=yes PurgeJobAfter=24months
			ArchiveResvs=yes PurgeResvAfter=24months ArchiveSteps=yes PurgeStepAfter=6months
			ArchiveSuspend=yes PurgeSuspendAfter=24months ArchiveTXN=yes PurgeTXNAfter=24months
			ArchiveUsage=yes PurgeUsageAfter=24months`},
		"only steps, without an archive": {
			settings: cluster("retention: {jobs: forever, events: forever, steps: 90 days, purge_without_archive: true}"),
			want:     "ArchiveDir=/var/spool/slurm/archive ArchiveSteps=no PurgeStepAfter=90days",
		},
		"nothing to say": {settings: cluster(forever)},
		"privacy adds to the administrator's": {
			settings: cluster(forever, "private: true"), own: "PrivateData=events,jobs\n",
			want: "PrivateData=accounts,events,jobs,reservations,usage,users",
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.put(headnode.SlurmdbdConf, stockConf+test.own)
			m.mustUpdate(test.settings)
			expect.Equal(t, "lines", strings.Fields(strings.TrimPrefix(m.read(ourConf), ourHeader)), strings.Fields(test.want))
			expect.Equal(t, "included", strings.HasSuffix(m.read(headnode.SlurmdbdConf), includeLine), test.want != "")
			expect.Equal(t, "restarted", m.count("systemctl restart slurmdbd") == 1, test.want != "")
		})
	}
}

func TestOwnLinesThatNoneOfOursCanOutrank(t *testing.T) {
	m := newMachine(t)
	m.put(headnode.SlurmdbdConf, stockConf+"purgeeventafter = 1month # ours\n")
	failsWith(t, m.update(cluster("retention: {events: forever}")), "keeps records forever that PurgeEventAfter=1month")
	failsWith(t, m.update(cluster("adopted: true", "retention: {events: forever}")), "keeps records forever")
	m.mustUpdate(cluster("adopted: true"))
	expect.Contains(t, m.said.String(), "PurgeEventAfter=1month in /opt/slurm/etc/slurmdbd.conf goes on deleting")

	m.put(headnode.SlurmdbdConf, stockConf+"ArchiveScript=/bin/true\n")
	failsWith(t, m.update(cluster()), "sets ArchiveScript")
	expect.Equal(t, "restarts", m.count("systemctl restart"), 0)
}

func TestOnlyAShorterPeriodAsksForASnapshot(t *testing.T) {
	m := newMachine(t)
	m.put(headnode.SlurmdbdConf, stockConf+"PurgeJobAfter=6")
	expect.NoError(t, m.hook(release.Configured, cluster()))
	expect.Contains(t, m.said.String(), "PurgeJobAfter in /opt/slurm/etc/slurmdbd.conf gives way to 24months")
	expect.Equal(t, "reminders at creation", strings.Count(m.said.String(), "snapshot"), 0)

	m.mustUpdate(cluster("retention: {steps: 90 days, events: 9000 hours, jobs: 36 months}"))
	m.mustUpdate(cluster("retention: {steps: 2 months, events: 14 months, jobs: 36 months}"))
	if said := m.said.String(); strings.Contains(said, "PurgeEventAfter") || strings.Contains(said, "PurgeJobAfter is") {
		t.Errorf("a period that is no shorter brought a reminder:\n%s", said)
	}
	m.mustUpdate(cluster("retention: {steps: 30 days, events: 14 months, jobs: 36 months}"))
	expect.Contains(t, m.said.String(), "PurgeStepAfter is shortened from 2months to 30days. Take a database snapshot first")
}

// onMessage is an output that calls a function with each message.
type onMessage func(text string)

func (f onMessage) Write(text []byte) (int, error) {
	f(string(text))
	return len(text), nil
}

func TestAFailedChangeLeavesTheWorkingLines(t *testing.T) {
	for name, test := range map[string]struct {
		fault    func(*machine)
		causes   []string
		restarts int
	}{
		"slurmdbd rejects them": {
			fault:  func(m *machine) { m.Fail("slurmdbd -V", 1, "fatal: bad value") },
			causes: []string{"nothing was changed", "fatal: bad value"},
		},
		"slurm cannot write archives": {
			fault:  func(m *machine) { m.Fail("runuser *", 1, "") },
			causes: []string{"the user slurm cannot write"},
		},
		"the database is down": {
			fault: func(m *machine) {
				m.Fail(askDBD, 1, "refused")
				m.put("/var/log/slurmdbd.log", "error: long ago\n")
				m.out = onMessage(func(text string) {
					if strings.Contains(text, ourConfName) {
						m.put("/var/log/slurmdbd.log", "error: long ago\nerror: no database\n")
					}
				})
			},
			causes: []string{"does not answer with the new configuration:\nerror: no database"}, restarts: 2,
		},
		"slurmdbd dies": {
			fault: func(m *machine) {
				m.Fail(askDBD, 1, "refused")
				m.Answer("systemctl is-active *", "activating")
			},
			causes: []string{"does not answer with the new configuration"}, restarts: 2,
		},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMachine(t)
			m.mustUpdate(cluster())
			before := m.files("/opt/slurm/etc")
			test.fault(m)
			failsWith(t, m.update(shorterSteps), test.causes...)
			expect.Equal(t, "the configuration", m.files("/opt/slurm/etc"), before)
			expect.Equal(t, "restarts", m.count("systemctl restart slurmdbd")-1, test.restarts)
			expect.Equal(t, "state", m.files(headnode.StateDir), map[string]string{})
		})
	}
}

func TestASignalUndoesTheChange(t *testing.T) {
	m := newMachine(t)
	m.mustUpdate(cluster())
	before := m.files("/opt/slurm/etc")
	ctx, signal := context.WithCancel(t.Context())
	defer signal()
	m.out = onMessage(func(text string) {
		if strings.Contains(text, ourConfName) {
			signal()
		}
	})
	conf, err := m.task().readDatabaseConf()
	expect.NoError(t, err)
	failsWith(t, conf.changeTo(ctx, "PurgeStepAfter=1days\n"), "does not answer")
	expect.Equal(t, "the configuration", m.files("/opt/slurm/etc"), before)
	expect.Equal(t, "restarts", m.count("systemctl restart slurmdbd"), 2)
}

// killedAt runs an update that ends abruptly at its nth message, and reports whether it had that many.
// The hook tells of each change just after making it.
func (m *machine) killedAt(n int, settings string) (killed bool) {
	m.out = onMessage(func(string) {
		n--
		if n == 0 {
			killed = true
			panic("killed")
		}
	})
	defer func() {
		m.out = io.Discard
		if killed {
			_ = recover()
		}
	}()
	m.mustUpdate(settings)
	return false
}

func TestAHookKilledAfterAnyChangeIsMadeGoodByTheNext(t *testing.T) {
	settings := cluster("private: true", "accounts: {}")
	whole := newMachine(t)
	whole.mustUpdate(settings)
	want := whole.files("/")
	for n, killed := 1, true; killed; n++ {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			m := newMachine(t)
			killed = m.killedAt(n, settings)
			if strings.Contains(m.read(headnode.SlurmdbdConf), includeLine) && m.read(ourConf) == "" {
				t.Error("slurmdbd.conf includes a missing file")
			}
			m.mustUpdate(settings)
			got := m.files("/")
			got["/etc/pcacct/node.env"] = want["/etc/pcacct/node.env"] // its PATH names this test's fake commands
			expect.Equal(t, "files", got, want)
			if m.count("systemctl restart slurmdbd") == 0 {
				t.Error("slurmdbd never read the new lines")
			}
		})
	}
}

func TestAfterAKillTheLinesThatLastWorkedComeBack(t *testing.T) {
	m := newMachine(t)
	m.mustUpdate(cluster())
	before := m.files("/opt/slurm/etc")
	for n := 1; !strings.Contains(m.read(ourConf), "3months"); n++ {
		if !m.killedAt(n, shorterSteps) {
			t.Fatal("the hook ended without writing the lines")
		}
	}
	m.Fail("systemctl restart *", 1, "")
	failsWith(t, m.update(shorterSteps), "does not answer")
	expect.Equal(t, "the configuration", m.files("/opt/slurm/etc"), before)
}
