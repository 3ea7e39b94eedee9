package constructs

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3assets"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3deployment"
	cdk "github.com/aws/constructs-go/constructs/v10"
)

// stage makes an asset of files, by key. The fingerprint must change whenever they do.
//
// It writes them where CDK would copy them to, and only if they are not there yet. That spares
// each synthesis from hashing and copying the programs again.
func stage(scope cdk.Construct, fingerprint string, files map[string][]byte) (awss3deployment.ISource, error) {
	// CDK names its copy after the hash of the fingerprint, and the extension of the source.
	dir := filepath.Join(*awscdk.Stage_Of(scope).AssetOutdir(), fmt.Sprintf("asset.%x.files", sha256.Sum256([]byte(fingerprint))))
	if _, err := os.Stat(dir); err != nil {
		if err := writeFolder(dir, files); err != nil {
			return nil, fmt.Errorf("cannot stage the node files: %w", err)
		}
	}
	return awss3deployment.Source_Asset(&dir, &awss3assets.AssetOptions{AssetHash: &fingerprint}), nil
}

// writeFolder makes the folder whole or not at all, as a partial one would be deployed by the next run.
func writeFolder(dir string, files map[string][]byte) error {
	partial := dir + ".partial"
	for key, content := range files {
		path := filepath.Join(partial, filepath.FromSlash(key))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return os.Rename(partial, dir)
}
