package stack_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/jsii-runtime-go"

	"pcluster-accounting/constructs"
	"pcluster-accounting/internal/stack/outputs"
	"pcluster-accounting/internal/stack/release"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/harness/expect"
)

func TestBucketsArePrivateVersionedAndTLSOnly(t *testing.T) {
	eachScenario(t, func(t *testing.T, _ *settings.Settings, tpl *template) {
		for _, id := range tpl.ofType("AWS::S3::Bucket") {
			name := unhashed(id)
			bucket := tpl.get(t, name)
			expect.Equal(t, name+" access", bucket.property("PublicAccessBlockConfiguration"),
				"{BlockPublicAcls=true BlockPublicPolicy=true IgnorePublicAcls=true RestrictPublicBuckets=true}")
			expect.Equal(t, name+" versions", bucket.property("VersioningConfiguration"), "{Status=Enabled}")
			expect.Equal(t, name+" policy", flat(object(tpl.get(t, name+"Policy").Properties["PolicyDocument"])["Statement"]),
				"[{Action=s3:* Condition={Bool={aws:SecureTransport=false}} Effect=Deny Principal={AWS=*} Resource=[<"+name+".Arn> <"+name+".Arn>/*]}]")
		}
	})
}

func TestNothingCanExpireOrDeleteArchives(t *testing.T) {
	eachScenario(t, func(t *testing.T, s *settings.Settings, tpl *template) {
		archive := "<NodeFilesArchive"
		if s.Restore != nil {
			archive = s.Restore.ArchiveBucket
		} else if rules := tpl.get(t, "NodeFilesArchive").property("LifecycleConfiguration"); strings.Contains(rules, "Expiration") {
			t.Errorf("archives expire: %s", rules)
		}
		for _, id := range slices.Concat(tpl.ofType("AWS::IAM::Policy"), tpl.ofType("AWS::IAM::ManagedPolicy")) {
			for _, grant := range tpl.get(t, id).grants() {
				action, _, _ := strings.Cut(grant, " ")
				if strings.Contains(grant, archive) && !slices.Contains([]string{"s3:GetObject", "s3:PutObject", "s3:ListBucket"}, action) {
					t.Errorf("%s allows %s", id, grant)
				}
			}
		}
	})
}

func TestNodePoliciesAllowNoMoreThanNeeded(t *testing.T) {
	tpl := synthesize(t, threeZones())
	want := []string{
		"s3:GetObject <NodeFilesArchive.Arn>/clusters/gpu-lab/*",
		"s3:PutObject <NodeFilesArchive.Arn>/clusters/gpu-lab/*",
		"s3:ListBucket <NodeFilesArchive.Arn> {StringLike={s3:prefix=[clusters/gpu-lab/*]}}",
		"s3:GetObject <NodeFilesBucket.Arn>/entry.sh",
		"s3:GetObject <NodeFilesBucket.Arn>/" + release.StackKey,
		"s3:GetObject <NodeFilesBucket.Arn>/releases/*",
		"s3:GetObject <NodeFilesBucket.Arn>/clusters/gpu-lab/*",
		"secretsmanager:GetSecretValue <DatabasePassword>",
		"cloudwatch:PutMetricData * {StringEquals={cloudwatch:namespace=pcacct}}",
	}
	slices.Sort(want)
	expect.Equal(t, "head node", tpl.get(t, "NodeFilesGpuLabHeadNodePolicy").grants(), want)
	expect.Equal(t, "compute nodes", tpl.get(t, "NodeFilesGpuLabComputeNodePolicy").grants(),
		[]string{"s3:GetObject <NodeFilesBucket.Arn>/clusters/gpu-lab/compute-node.sh"})
	expect.Equal(t, "head node output", tpl.output(outputs.HeadNodePolicy("gpu-lab")), "<NodeFilesGpuLabHeadNodePolicy>")
	expect.Equal(t, "compute node output", tpl.output(outputs.ComputeNodePolicy("gpu-lab")), "<NodeFilesGpuLabComputeNodePolicy>")
}

func TestAStockDeployerMayAttachTheNodePolicies(t *testing.T) {
	eachScenario(t, func(t *testing.T, s *settings.Settings, tpl *template) {
		policies := tpl.ofType("AWS::IAM::ManagedPolicy")
		expect.Equal(t, "policies", len(policies), 2*len(s.Clusters))
		for _, id := range policies {
			expect.Equal(t, id+"'s path", tpl.get(t, id).property("Path"), "/parallelcluster/")
		}
	})
}

func TestUploadsNeverPruneAndHaveRoomForThePrograms(t *testing.T) {
	tpl := synthesize(t, settings.Default())
	for _, name := range []string{"NodeFilesReleaseCustomResource", "NodeFilesPointersCustomResource"} {
		upload := tpl.get(t, name)
		expect.Equal(t, name, upload.property("DestinationBucketName")+" prune="+upload.property("Prune"), "<NodeFilesBucket> prune=false")
		expect.Equal(t, name+" overrides RetainOnDelete", upload.property("RetainOnDelete"), "")
	}
	uploader := tpl.get(t, tpl.ofType("AWS::Lambda::Function")[0])
	expect.Equal(t, "megabytes and seconds", uploader.property("MemorySize")+" "+uploader.property("Timeout"), "1024 900")
}

func TestEveryFileIsUploadedAndTheReleaseBeforeItsPointers(t *testing.T) {
	s, app := threeZones(), newApp(t)
	tpl := templateOf(t, app, newStack(t, app, s).Stack)
	first := uploadedFiles(t, *app.Outdir(), tpl.get(t, "NodeFilesReleaseCustomResource"))
	pointers := tpl.get(t, "NodeFilesPointersCustomResource")
	second := uploadedFiles(t, *app.Outdir(), pointers)
	if !slices.ContainsFunc(pointers.DependsOn, func(id string) bool { return unhashed(id) == "NodeFilesReleaseCustomResource" }) {
		t.Errorf("the pointers wait only for %v", pointers.DependsOn)
	}

	want, err := release.New(s, standInBinaries)
	if err != nil {
		t.Fatal(err)
	}
	for key, path := range want.Binaries {
		want.Files[key] = readFile(t, path)
	}
	expect.Equal(t, "release", tpl.output(outputs.Release), want.Hash)
	expect.Equal(t, "files, with the stack's own", len(first)+len(second), len(want.Files)+1)
	for key, content := range want.Files {
		upload := second
		if strings.HasPrefix(key, release.ReleasesPrefix) {
			upload = first
		}
		expect.Equal(t, key, upload[key], string(content))
	}
	if markers := tpl.get(t, "NodeFilesReleaseCustomResource").property("SourceMarkers"); !strings.Contains(markers, "<NodeFilesArchive>") {
		t.Errorf("nodes are not told the archive bucket: %s", markers)
	}
}

func TestASecondSynthesisUploadsWhatChanged(t *testing.T) {
	outdir, s := t.TempDir(), settings.Default()
	computeScript := func() string {
		app := awscdk.NewApp(&awscdk.AppProps{Outdir: &outdir, BuiltinCloudFormationValidation: jsii.Bool(false)})
		tpl := templateOf(t, app, newStack(t, app, s).Stack)
		return uploadedFiles(t, outdir, tpl.get(t, "NodeFilesPointersCustomResource"))[release.ComputeScriptKey("hpc")]
	}
	before := computeScript()
	expect.Equal(t, "with no change", computeScript(), before)
	s.Clusters[0].Logs.Size = "77M"
	if after := computeScript(); !strings.Contains(after, "77M") {
		t.Errorf("the script is stale:\n%s", after)
	}
	copies, err := filepath.Glob(filepath.Join(outdir, "*", "releases", "*"))
	if err != nil || len(copies) != 2 {
		t.Errorf("want each of two releases staged once, got %v, %v", copies, err)
	}
}

// A staged binary is a hard link, so copying a new version over the installed one changes it too.
func TestGoingBackToOlderBinariesUploadsThem(t *testing.T) {
	outdir, installed := t.TempDir(), t.TempDir()
	for _, version := range []string{"old", "new", "old"} {
		for _, goarch := range []string{"amd64", "arm64"} {
			if err := os.WriteFile(filepath.Join(installed, release.BinaryName(goarch)), []byte(version), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		app := awscdk.NewApp(&awscdk.AppProps{Outdir: &outdir, BuiltinCloudFormationValidation: jsii.Bool(false)})
		stack, err := constructs.NewStack(app, constructs.StackProps{Settings: settings.Default(), NodeBinaries: installed})
		if err != nil {
			t.Fatal(err)
		}
		files := uploadedFiles(t, outdir, templateOf(t, app, stack.Stack).get(t, "NodeFilesReleaseCustomResource"))
		expect.Equal(t, "the binary", files[release.ReleasesPrefix+stack.NodeFiles.Release+"/"+release.BinaryName("arm64")], version)
		if version == "new" { // as a later installation that replaces the files does
			if err := os.Remove(filepath.Join(installed, release.BinaryName("arm64"))); err != nil {
				t.Fatal(err)
			}
		}
	}
}

// uploadedFiles reads, by key, the staged assets that an upload names.
func uploadedFiles(t *testing.T, outdir string, upload resource) map[string]string {
	t.Helper()
	manifests, err := filepath.Glob(filepath.Join(outdir, "*.assets.json"))
	if err != nil || len(manifests) != 1 {
		t.Fatalf("want one manifest of assets, got %v, %v", manifests, err)
	}
	assets, files := object(readJSON(t, manifests[0])["files"]), map[string]string{}
	for _, zip := range list(upload.Properties["SourceObjectKeys"]) {
		asset := object(assets[strings.TrimSuffix(flat(zip), ".zip")])
		dir := filepath.Join(outdir, flat(object(asset["source"])["path"]))
		err := fs.WalkDir(os.DirFS(dir), ".", func(key string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[key] = string(readFile(t, filepath.Join(dir, key)))
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return files
}
