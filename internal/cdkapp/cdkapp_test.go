package cdkapp

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Every case stops before jsii starts. Tests that synthesize are in test/stack.
func TestRunExplainsWhatIsWrong(t *testing.T) {
	for _, c := range []struct{ name, settings, region, want string }{
		{"a bad setting", "database:\n  backup_days: 99\n", "us-east-1", "pcacct.yaml:2:"},
		{"China without a region", "", "cn-north-1", "region: cn-north-1"},
		{"no node programs", "region: cn-north-1\n", "cn-north-1", filepath.Join("bin", "node", "pcacct-linux-amd64")},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			t.Setenv("PCACCT_SETTINGS", "")
			t.Setenv("PCACCT_NODE_BINARIES", "")
			t.Setenv("CDK_DEFAULT_REGION", c.region)
			if err := os.WriteFile("pcacct.yaml", []byte(c.settings), 0o600); err != nil {
				t.Fatal(err)
			}
			if err := Run(); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want an error that mentions %q", err, c.want)
			}
		})
	}
}

func TestNodeBinariesAreFoundBesideAnInstalledProgram(t *testing.T) {
	prefix, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	program, link := filepath.Join(prefix, "bin", "app"), filepath.Join(t.TempDir(), "app")
	installed := filepath.Join(prefix, "libexec", "pcacct")
	for _, err := range []error{os.MkdirAll(installed, 0o750), os.MkdirAll(program, 0o750), os.Symlink(program, link)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for named, want := range map[string]string{"": installed, "elsewhere": "elsewhere"} {
		t.Setenv("PCACCT_NODE_BINARIES", named)
		if got := nodeBinariesDir(link); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
