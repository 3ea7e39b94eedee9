package setup

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pcluster-accounting/internal/files/store"
	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/stack/release"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/fakeaws"
	"pcluster-accounting/test/harness/fakeslurm"
)

const (
	stockConf = "LogFile=/var/log/slurmdbd.log\ninclude database.conf\n"
	ourConf   = "/opt/slurm/etc/" + ourConfName
	askDBD    = "sacctmgr * show clusters *"
	askStats  = "sacctmgr show stats"
	rolledUp  = "Internal DBD rollup last ran Mon Mar 02 10:00:00 2026 (1772445600)\n"
)

// machine is a head node in a folder, with fake commands and a bucket.
type machine struct {
	*fakeslurm.Slurm
	t    *testing.T
	root string
	out  io.Writer
	said bytes.Buffer
	// bucket holds the cluster's part of the archive bucket.
	bucket                   store.Folder
	bucketIsDown, bucketLies atomic.Bool
}

// newMachine returns a healthy head node that no hook has run on.
func newMachine(t *testing.T) *machine {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	expect.NoError(t, err)
	m := &machine{Slurm: fakeslurm.New(t), t: t, root: root, bucket: store.Folder(t.TempDir())}
	m.out = &m.said
	m.put(headnode.SlurmConf, "ClusterName=hpc\nStateSaveLocation=/var/spool/slurm.state\n")
	m.put(headnode.SlurmdbdConf, stockConf)
	m.put("/opt/slurm/etc/database.conf", "StorageHost=db\nStoragePass=Secret123\n")
	m.put(unitsDir+"/slurmdbd.service", "")
	m.put("/var/lib/cloud/data/instance-id", "i-0123\n")
	m.put("/stack.env", "PCACCT_ARCHIVE_BUCKET='archives'\n")
	for _, pattern := range []string{"systemctl *", "slurmdbd -V", "runuser *", "pcacct *"} {
		m.Answer(pattern, "")
	}
	m.Answer("systemctl is-active *", "active\n")
	m.Answer(askDBD, "hpc\n")
	m.Answer("sdiag", diagnostics(0))
	m.Answer(askStats, rolledUp)
	m.serveBucket()
	return m
}

func diagnostics(heldRecords int) string {
	return fmt.Sprintf("Data since (1)\nAgent queue size: 0\nDBD Agent queue size: %d\n"+
		"Backfilling stats\nTotal backfilled jobs (since last stats cycle start): 0\n", heldRecords)
}

func (m *machine) serveBucket() {
	const prefix = "clusters/hpc/"
	fakeaws.Serve(m.t, func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, "/archives/"+prefix)
		switch {
		case m.bucketIsDown.Load():
			w.WriteHeader(http.StatusForbidden)
		case r.Method == http.MethodPut:
			body, _ := io.ReadAll(r.Body)
			_ = m.bucket.Write(r.Context(), name, body)
		case r.URL.Query().Has("list-type"):
			fmt.Fprint(w, "<ListBucketResult>")
			for _, name := range m.stored(strings.TrimPrefix(r.URL.Query().Get("prefix"), prefix)) {
				fmt.Fprintf(w, "<Contents><Key>%s</Key></Contents>", prefix+name)
			}
			fmt.Fprint(w, "</ListBucketResult>")
		case m.bucketLies.Load():
			fmt.Fprint(w, "other bytes")
		default:
			http.ServeFile(w, r, m.bucket.Path(name))
		}
	})
	m.t.Setenv("AWS_REGION", "eu-west-1")
	m.t.Setenv("PCACCT_CLUSTER", "")
	m.t.Setenv("PCACCT_SETTINGS", "")
}

// stored lists the bucket's files whose names begin so.
func (m *machine) stored(prefix string) []string {
	all, _ := m.bucket.List(m.t.Context())
	var names []string
	for _, name := range all {
		if strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	return names
}

func (m *machine) task() *Task {
	me, err := user.Current()
	expect.NoError(m.t, err)
	task := New(headnode.At(m.root), m.out)
	task.slurmUser = me.Username
	task.patience = time.Second
	return task
}

// cluster returns a pcacct.yaml whose one cluster has these keys.
func cluster(keys ...string) string {
	return "clusters: [{" + strings.Join(append([]string{"name: hpc"}, keys...), ", ") + "}]\n"
}

func (m *machine) hook(event release.Event, settings string) error {
	folder := "/opt/pcacct/releases/" + shortHash([]byte(settings))
	if !exists(m.root + folder) {
		m.put(folder+"/pcacct.yaml", settings)
	}
	m.said.Reset()
	call := Call{Event: event, Cluster: "hpc", ReleaseDir: m.root + folder, StackFile: m.root + "/stack.env"}
	return m.task().RunHook(m.t.Context(), call)
}

func (m *machine) update(settings string) error { return m.hook(release.Updated, settings) }

func (m *machine) mustUpdate(settings string) {
	m.t.Helper()
	expect.NoError(m.t, m.update(settings))
}

func (m *machine) put(path, text string) {
	m.t.Helper()
	expect.NoError(m.t, store.Folder(m.root).Write(m.t.Context(), path, []byte(text)))
}

// read returns nothing for a missing file.
func (m *machine) read(path string) string {
	m.t.Helper()
	text, err := readOrEmpty(m.root + path)
	expect.NoError(m.t, err)
	return text
}

// files returns the mode and the content of each file under a folder.
func (m *machine) files(folder string) map[string]string {
	m.t.Helper()
	files := map[string]string{}
	expect.NoError(m.t, filepath.WalkDir(m.root+folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		name := strings.TrimPrefix(path, m.root)
		files[name] = m.mode(name) + " " + m.read(name)
		return nil
	}))
	return files
}

func (m *machine) mode(path string) string {
	m.t.Helper()
	info, err := os.Stat(m.root + path)
	expect.NoError(m.t, err)
	return fmt.Sprintf("%o", info.Mode().Perm())
}

// count returns how many of the commands so far began so.
func (m *machine) count(command string) int {
	return strings.Count("\n"+strings.Join(m.Calls(), "\n"), "\n"+command)
}

func failsWith(t *testing.T, err error, causes ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("want an error with %q", causes)
	}
	expect.Contains(t, err.Error(), causes...)
}
