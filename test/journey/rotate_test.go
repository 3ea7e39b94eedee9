//go:build journey

package journey

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"pcluster-accounting/internal/project"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/test/harness/expect"
	"pcluster-accounting/test/harness/tool"
)

// slowRDS stands before moto, which applies a password at once and never tells what it is. Here
// RDS first denies any change, then is busy, and only then has the password.
type slowRDS struct {
	sync.Mutex
	moto             http.Handler
	password, coming string
	looks            int    // at the cluster, since the change
	callsLeft        int    // until the crash
	crash            func() // comes after AWS has acted, and before it has answered
	crashedAt        []string
}

func (a *slowRDS) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	a.Lock()
	defer a.Unlock()
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	answer := httptest.NewRecorder()
	a.moto.ServeHTTP(answer, r)
	form, _ := url.ParseQuery(string(body))
	text := a.delay(form, answer.Body.String())
	a.callsLeft--
	if a.callsLeft == 0 {
		a.crashedAt = append(a.crashedAt, form.Get("Action")+strings.TrimPrefix(r.Header.Get("X-Amz-Target"), "secretsmanager."))
		a.crash()
		<-r.Context().Done()
		return
	}
	w.WriteHeader(answer.Code)
	_, _ = io.WriteString(w, text)
}

func (a *slowRDS) delay(form url.Values, answer string) string {
	switch action := form.Get("Action"); {
	case action == "ModifyDBCluster" && form.Get("ApplyImmediately") == "true":
		a.coming, a.looks = form.Get("MasterUserPassword"), 0
	case action == "DescribeDBClusters" && a.coming != "":
		a.looks++
		switch a.looks {
		case 2:
			const pending = "<PendingModifiedValues><MasterUserPassword>****</MasterUserPassword></PendingModifiedValues>"
			return strings.Replace(answer, "<DBCluster>", "<DBCluster>"+pending, 1)
		case 3:
			a.password, a.coming = a.coming, ""
		}
	}
	return answer
}

// passwords returns what the database has, and the secret's current value.
func (a *slowRDS) passwords(t *testing.T, arn string) (database, secret string) {
	t.Helper()
	a.Lock()
	defer a.Unlock()
	request := httptest.NewRequest(http.MethodPost, "http://127.0.0.1/", strings.NewReader(`{"SecretId": "`+arn+`"}`))
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", "secretsmanager.GetSecretValue")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=testing/20260101/"+tool.Region+"/secretsmanager/aws4_request")
	answer := httptest.NewRecorder()
	a.moto.ServeHTTP(answer, request)
	var value struct{ SecretString string }
	expect.NoError(t, json.Unmarshal(answer.Body.Bytes(), &value))
	return a.password, value.SecretString
}

// rotate runs pcacct rotate-password, and kills it at its nth call to AWS, if it makes so many.
func (a *slowRDS) rotate(t *testing.T, s *site, env []string, n int) (said string, killed bool) {
	t.Helper()
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	a.Lock()
	a.callsLeft, a.crash = n, kill
	a.Unlock()
	cmd := exec.CommandContext(ctx, pcacct(t), "rotate-password")
	cmd.Dir, cmd.Env = s.dir, env
	output, err := cmd.CombinedOutput()
	killed = errors.Is(ctx.Err(), context.Canceled)
	if err != nil && !killed {
		t.Fatalf("%v: %s", err, output)
	}
	return string(output), killed
}

// slowDown returns the environment that leads to the slow RDS.
func slowDown(t *testing.T, s *site, password string) (*slowRDS, []string) {
	endpoint, err := url.Parse(s.aws.Endpoint)
	expect.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(endpoint)
	proxy.Transport = &http.Transport{}
	aws := &slowRDS{moto: proxy, password: password}
	server := httptest.NewServer(aws)
	t.Cleanup(server.Close)
	return aws, tool.Env(t, server.URL)
}

// rotationCrashes kills a rotation at each of its calls in turn, and has a second run finish it.
func rotationCrashes(t *testing.T, s *site, aws *slowRDS, env []string) {
	arn := s.output(t, outputs.DatabaseSecretArn)
	_, password := aws.passwords(t, arn)
	for call, killed := 1, true; killed; call++ {
		var said, saidAgain string
		said, killed = aws.rotate(t, s, env, call)
		if killed {
			if database, secret := aws.passwords(t, arn); secret != password && secret != database {
				t.Fatalf("killed at call %d: the secret was promoted before RDS had applied it", call)
			}
			saidAgain, _ = aws.rotate(t, s, env, 0)
		}
		database, secret := aws.passwords(t, arn)
		if database != secret || secret == password || len(secret) != 32 || strings.Contains(said+saidAgain, secret) {
			t.Fatalf("killed at call %d: from %q, the database went to %q and the secret to %q\n%s%s",
				call, password, database, secret, said, saidAgain)
		}
		password = secret
	}
	for _, change := range []string{"PutSecretValue", "ModifyDBCluster", "UpdateSecretVersionStage"} {
		if !slices.Contains(aws.crashedAt, change) {
			t.Errorf("no crash at %s, only at %v", change, aws.crashedAt)
		}
	}
	t.Log("crashed at", aws.crashedAt)
}

// rotationAfterAChangeByHand needs an earlier rotation, whose version keeps the label AWSPENDING.
func rotationAfterAChangeByHand(t *testing.T, s *site, aws *slowRDS, env []string) {
	arn := s.output(t, outputs.DatabaseSecretArn)
	_, ended := aws.passwords(t, arn)
	// This takes several calls, because after a rotation a single put leaves two versions current in moto.
	var current, byHand struct{ VersionID string }
	s.aws.MustCall(t, "secretsmanager", "get_secret_value", parameters{"SecretId": arn}, &current)
	s.aws.MustCall(t, "secretsmanager", "put_secret_value",
		parameters{"SecretId": arn, "SecretString": "ByHand12", "VersionStages": []string{"own"}}, &byHand)
	s.aws.MustCall(t, "secretsmanager", "update_secret_version_stage", parameters{
		"SecretId": arn, "VersionStage": "AWSCURRENT", "RemoveFromVersionId": current.VersionID, "MoveToVersionId": byHand.VersionID,
	}, nil)
	said, _ := aws.rotate(t, s, env, 0)
	if database, secret := aws.passwords(t, arn); database != secret || secret == ended {
		t.Errorf("after %q was ended by hand, the database went to %q and the secret to %q\n%s", ended, database, secret, said)
	}
}

// rotationRefusals leaves the database stopped.
func rotationRefusals(t *testing.T, s *site) {
	versions := func() (secret struct{ VersionIDsToStages json.RawMessage }) {
		s.aws.MustCall(t, "secretsmanager", "describe_secret", parameters{"SecretId": s.output(t, outputs.DatabaseSecretArn)}, &secret)
		return secret
	}
	refuses := func(complaint string, args ...string) {
		result := tool.Run(t, s.dir, s.env, pcacct(t), append([]string{"rotate-password"}, args...)...)
		if result.ExitCode != 2 || !strings.Contains(result.Stderr, complaint) {
			t.Errorf("want %q, got %+v", complaint, result)
		}
	}
	before := versions()
	refuses("set AWS_PROFILE", "--outputs", edited(t, s.path(project.OutputsFile), s.output(t, outputs.DatabaseHost), "namesake.example.org"))
	s.aws.MustCall(t, "rds", "stop_db_cluster", parameters{"DBClusterIdentifier": s.output(t, outputs.DatabaseIdentifier)}, nil)
	refuses("start-db-cluster")
	if after := versions(); !bytes.Equal(after.VersionIDsToStages, before.VersionIDsToStages) {
		t.Errorf("a refused rotation changed the secret: %s", after)
	}
}
