package constructs

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3assets"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3deployment"
	cdk "github.com/aws/constructs-go/constructs/v10"
)

// stage makes an asset of files, each given by its content or its path. The fingerprint must change
// whenever they do.
//
// It puts them where CDK would copy them to, which spares each synthesis from hashing and copying the binaries.
func stage(scope cdk.Construct, fingerprint string, contents map[string][]byte, paths map[string]string) (awss3deployment.ISource, error) {
	// CDK names its copy after the hash of the fingerprint, and the extension of the source.
	dir := filepath.Join(*awscdk.Stage_Of(scope).AssetOutdir(), fmt.Sprintf("asset.%x.files", sha256.Sum256([]byte(fingerprint))))
	if err := fillFolder(dir, contents, paths); err != nil {
		return nil, fmt.Errorf("cannot stage the node files: %w", err)
	}
	return awss3deployment.Source_Asset(&dir, &awss3assets.AssetOptions{AssetHash: &fingerprint}), nil
}

// fillFolder starts afresh: an earlier run may have been cut short, or its links written through.
func fillFolder(dir string, contents map[string][]byte, paths map[string]string) error {
	errs := []error{os.RemoveAll(dir)}
	place := func(key string) string {
		path := filepath.Join(dir, filepath.FromSlash(key))
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o755))
		return path
	}
	for key, content := range contents {
		err := os.WriteFile(place(key), content, 0o644)
		errs = append(errs, err)
	}
	for key, source := range paths {
		err := linkOrCopy(source, place(key))
		errs = append(errs, err)
	}
	return cmp.Or(errs...)
}

func linkOrCopy(source, target string) error {
	source, err := filepath.EvalSymlinks(source) // or the link would be to the symbolic link
	if err != nil || os.Link(source, target) == nil {
		return err
	}
	content, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	return os.WriteFile(target, content, 0o644)
}
