package stack_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsec2"
	"github.com/aws/jsii-runtime-go"

	"pcluster-accounting/clusterconfig"
	"pcluster-accounting/constructs"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
)

// hostStack is someone else's stack, with CDK's ordinary VPC.
func hostStack(t *testing.T) (awscdk.Stack, *constructs.Network) {
	t.Helper()
	stack := awscdk.NewStack(newApp(t), jsii.String("Host"), nil)
	vpc := awsec2.NewVpc(stack, jsii.String("Vpc"), nil)
	private := *vpc.PrivateSubnets()
	return stack, &constructs.Network{Vpc: vpc, HeadNodeSubnet: private[0], ComputeSubnets: private[:1], DatabaseSubnets: private}
}

// runOwnApp runs the example program, once for all tests.
func runOwnApp(t *testing.T) *template {
	t.Helper()
	if synthesized[ownApp] == nil {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(standInBinaries)); err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), "go", "run", ".")
		cmd.Dir = filepath.Join(examples, ownApp)
		cmd.Env = append(os.Environ(), "CDK_VALIDATION=false", "CDK_OUTDIR="+dir, "PCACCT_NODE_BINARIES="+dir)
		run(t, cmd)
		synthesized[ownApp] = readTemplate(t, filepath.Join(dir, example(t, ownApp).Stack+".template.json"))
	}
	return synthesized[ownApp]
}

func TestAccountingInSomeoneElsesApp(t *testing.T) {
	tpl := runOwnApp(t)
	expect.Equal(t, "VPCs", len(tpl.ofType("AWS::EC2::VPC")), 1)
	expect.Equal(t, "the VPC's output", tpl.output(outputs.VpcID), "<Vpc>")
	expect.Equal(t, "the client group's VPC", tpl.get(t, "AccountingDatabaseClientGroup").property("VpcId"), "<Vpc>")

	deployed := map[string]string{}
	for name := range tpl.Outputs {
		deployed[name] = tpl.output(name)
	}
	if _, err := clusterconfig.Render(clusterconfig.Input{Settings: example(t, ownApp), Outputs: deployed}); err != nil {
		t.Errorf("its outputs do not render: %v", err)
	}
}

func TestConstructorsReturnErrors(t *testing.T) {
	stack, network := hostStack(t)
	good, bad := settings.Default(), settings.Default()
	bad.Network.ComputeZones = 9
	failure := func(_ any, err error) error { return err }
	for _, c := range []struct {
		err  error
		want string
	}{
		{failure(constructs.NewStack(newApp(t), constructs.StackProps{})), "no settings"},
		{failure(constructs.NewStack(newApp(t), constructs.StackProps{Settings: bad})), "compute_zones"},
		{failure(constructs.NewNetwork(stack, "A", bad)), "compute_zones"},
		{failure(constructs.NewNetwork(stack, "Vpc", good)), "already a Construct"},
		{failure(constructs.NewNetwork(nil, "B", good)), "scope"},
		{failure(constructs.NewNetwork(newApp(t), "C", good)), "Stack"},
		{failure(constructs.NewDatabase(stack, "D", constructs.DatabaseProps{Settings: good})), "DatabaseSubnets"},
		{failure(constructs.NewDatabase(stack, "E", constructs.DatabaseProps{Settings: bad, Network: network})), "compute_zones"},
		{failure(constructs.NewDatabase(stack, "H",
			constructs.DatabaseProps{Settings: example(t, "external-slurmdbd"), Network: network})), "external slurmdbd"},
		{failure(constructs.NewNodeFiles(stack, "F", constructs.NodeFilesProps{Settings: good})), "make node-binaries"},
		{failure(constructs.NewAccounting(stack, "G",
			constructs.AccountingProps{Settings: good, Network: &constructs.Network{}})), "HeadNodeSubnet"},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got error %v, want one that mentions %q", c.err, c.want)
		}
	}
}
