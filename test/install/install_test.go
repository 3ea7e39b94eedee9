//go:build journey

package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/manual"
	"pcluster-accounting/test/harness/tool"
)

func TestInstallations(t *testing.T) {
	readme, page := manual.Read(t, "README.md"), manual.Read(t, "docs/start/install.md")
	repository, downloads := commitWorkingTree(t), t.TempDir()
	fromArchive, fromClone := newUser(t), newUser(t)

	build(t, repository, fromArchive, "make dist PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	expect.NoError(t, os.CopyFS(downloads, os.DirFS(filepath.Join(repository, "dist"))))
	fromArchive.run(t, "", "mkdir -p ~/.local/share && chmod 700 ~/.local/share")
	fromArchive.run(t, downloads, page.Script(t, "from-a-tarball", "tar"))

	fromClone.run(t, repository, "git commit --quiet --allow-empty --message 'The same source'")
	commit := fromClone.run(t, repository, "git rev-parse --short HEAD")
	clone := t.TempDir()
	build(t, clone, fromClone, "git clone --quiet 'file://"+repository+"' .\n"+page.Script(t, "from-source", "make install"))
	expect.NoError(t, os.RemoveAll(clone))
	expect.NoError(t, os.RemoveAll(repository))

	t.Run("unpacking leaves the user's folders as they are", func(t *testing.T) {
		expect.Contains(t, fromArchive.run(t, "", "ls -ld ~/.local/share"), "drwx------")
	})
	t.Run("the version names the commit", func(t *testing.T) {
		expect.Contains(t, fromClone.run(t, "", "pcacct --version"), "(commit "+strings.TrimSpace(commit)+")")
	})
	t.Run("the same source gives the same head node programs", func(t *testing.T) {
		fromClone.run(t, "", "diff -r ~/.local/libexec '"+fromArchive.home+"/.local/libexec'")
	})
	for name, u := range map[string]user{"an archive": fromArchive, "a clone": fromClone} {
		t.Run("the first project from "+name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			start, _, _ := strings.Cut(readme.Script(t, "create-a-real-cluster", "pcacct init"), "pcacct up") // the journey runs that
			expect.Contains(t, u.run(t, dir, start+readme.Script(t, "what-up-runs", "--preview")), "AccountingStorageTRES")
			expect.Contains(t, u.run(t, dir, "cat */cdk.out/*.template.json"), "AWS::RDS::DBCluster")
			for _, program := range []string{"pcacct-linux-amd64", "pcacct-linux-arm64"} {
				u.run(t, dir, "cmp ~/.local/libexec/pcacct/"+program+" */cdk.out/asset.*/releases/*/"+program)
			}
		})
	}
	t.Run("the head node's program runs", func(t *testing.T) {
		if runtime.GOOS != "linux" {
			t.Skip("it is for Linux")
		}
		expect.Contains(t, fromArchive.run(t, "", "~/.local/libexec/pcacct/pcacct-linux-"+runtime.GOARCH+" doctor --help"), "head node")
	})
	t.Run("completions", func(t *testing.T) {
		completions := []string{"bash-completion/completions/pcacct", "zsh/site-functions/_pcacct", "fish/vendor_completions.d/pcacct.fish"}
		for _, file := range completions {
			shell := strings.TrimSuffix(strings.Split(file, "/")[0], "-completion")
			fromArchive.run(t, "", "pcacct completion "+shell+" | cmp - ~/.local/share/"+file)
		}
	})
	t.Run("a cluster's life", func(t *testing.T) {
		t.Parallel()
		testLifecycle(t, fromArchive, readme.Script(t, "create-a-real-cluster", "pcacct up"))
	})
	t.Run("the example workflow", func(t *testing.T) {
		t.Parallel()
		testWorkflow(t, fromArchive, downloads)
	})
}

// user has a home folder, the CDK CLI, and no Go.
type user struct {
	home string
	env  []string
}

func newUser(t *testing.T) user {
	t.Helper()
	home := filepath.Join(t.TempDir(), "my home")
	tools := filepath.Join(home, "tools")
	expect.NoError(t, os.MkdirAll(tools, 0o755))
	node, err := exec.LookPath("node")
	expect.NoError(t, err)
	expect.NoError(t, os.Symlink(node, filepath.Join(tools, "node")))
	expect.NoError(t, os.Symlink(tool.Installed(t, "bin/cdk"), filepath.Join(tools, "cdk")))
	expect.NoError(t, os.WriteFile(filepath.Join(tools, "go"), []byte("#!/bin/sh\necho this user has no Go >&2\nexit 127\n"), 0o755))
	expect.NoError(t, os.WriteFile(filepath.Join(home, ".cdk.json"), []byte(`{"notices": false}`), 0o644))
	expect.NoError(t, os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[user]\nname = test\nemail = test@example.org\n"), 0o644))
	return user{home, append(tool.Env(t, tool.Nowhere),
		"HOME="+home, "PATH="+user{home: home}.path(),
		"AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=",
		"CDK_VALIDATION=false", // it costs ten seconds a synthesis, and has a test of its own
	)}
}

const systemPath = "/usr/bin:/bin:/sbin"

func (u user) path() string { return u.home + "/.local/bin:" + u.home + "/tools:" + systemPath }

func (u user) try(t *testing.T, dir, script string, env ...string) tool.Result {
	t.Helper()
	return tool.Run(t, dir, slices.Concat(u.env, env), "bash", "-eo", "pipefail", "-c", script)
}

func (u user) run(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	result := u.try(t, dir, script, env...)
	if result.ExitCode != 0 {
		t.Fatalf("%s\nexited %d:\n%s%s", script, result.ExitCode, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// build runs a script as the user, but with this machine's Go and its caches.
func build(t *testing.T, dir string, u user, script string) {
	t.Helper()
	env := []string{"PATH=" + os.Getenv("PATH")}
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS"} {
		env = append(env, name+"="+strings.TrimSpace(tool.MustRun(t, "", os.Environ(), "go", "env", name).Stdout))
	}
	u.run(t, dir, script, env...)
}

// commitWorkingTree makes a repository of the checkout as it is now, committed or not.
func commitWorkingTree(t *testing.T) string {
	t.Helper()
	root, dir := tool.InRepo(t, "."), t.TempDir()
	tool.MustRun(t, root, os.Environ(), "git", "init", "--quiet", dir)
	newUser(t).run(t, root, `git --git-dir "$TO/.git" --work-tree . add --all
		cd "$TO" && git commit --quiet --message 'The working tree' && git checkout --quiet .`, "TO="+dir)
	return dir
}
