// Package moto runs a local stand-in for AWS that the real CDK CLI can deploy to. moto accepts
// almost anything, so passing on it proves that the parts are wired together, not that AWS agrees.
package moto

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
)

// Server is an empty AWS account that lasts as long as a test.
type Server struct {
	// Env points a program's AWS clients at the server.
	Env []string
	// Endpoint is the server's address.
	Endpoint string
}

// Start returns once the server is listening on loopback.
func Start(t testing.TB) *Server {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "moto.log"))
	expect.NoError(t, err)
	cmd := exec.Command(python(t), "-m", "standin")
	cmd.Dir, cmd.Env, cmd.Stderr = tool.InRepo(t, "test/harness/moto"), tool.Env(t, tool.Nowhere), log
	cmd.Env = append(cmd.Env, "MOTO_IAM_LOAD_MANAGED_POLICIES=true")
	lifeline, err := cmd.StdinPipe() // the server ends when this closes, even if the test is killed
	expect.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	expect.NoError(t, err)
	expect.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_, _, _ = lifeline.Close(), cmd.Wait(), log.Close()
		if text, _ := os.ReadFile(log.Name()); t.Failed() && len(text) > 0 {
			t.Logf("moto's log:\n%s", text)
		}
	})
	endpoint, err := bufio.NewReader(stdout).ReadString('\n')
	expect.NoError(t, err)
	endpoint = strings.TrimSpace(endpoint)
	return &Server{Env: tool.Env(t, endpoint), Endpoint: endpoint}
}

// Call makes one API call under boto3's names, such as "rds", "stop_db_cluster", and prints its answer as JSON.
func (s *Server) Call(t testing.TB, service, operation string, parameters map[string]any) tool.Result {
	t.Helper()
	encoded, err := json.Marshal(parameters)
	expect.NoError(t, err)
	return tool.Run(t, "", s.Env, python(t), tool.InRepo(t, "test/harness/moto/call.py"), service, operation, string(encoded))
}

// MustCall is [Server.Call] for a call that has to succeed. It decodes the answer into answer, unless that is nil.
func (s *Server) MustCall(t testing.TB, service, operation string, parameters map[string]any, answer any) {
	t.Helper()
	result := s.Call(t, service, operation, parameters)
	if result.ExitCode != 0 {
		t.Fatalf("%s %s: %s", service, operation, result.Stderr)
	}
	if answer != nil {
		expect.NoError(t, json.Unmarshal([]byte(result.Stdout), answer))
	}
}

func python(t testing.TB) string { return tool.Installed(t, "moto/bin/python") }
