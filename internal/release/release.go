package release

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"

	"pcluster-accounting/scripts"
	"pcluster-accounting/settings"
)

// The entry script knows these names, and must go on reading the releases of earlier versions.
const (
	checksumsName = "SHA256SUMS"
	bundleName    = "head-node.tar"
	pointerName   = "current"
	hashLength    = 16
)

// Release is everything that one deployment gives to nodes.
type Release struct {
	// Hash names the release. It is the start of the SHA-256 of the release's checksum file,
	// so a node that knows the hash can verify every file.
	Hash string
	// Files is the content of each key to deploy.
	Files map[string][]byte
}

// New assembles the release for valid settings. binaries holds pcacct for Linux, by GOARCH.
func New(s *settings.Settings, binaries map[string][]byte) (*Release, error) {
	immutable, err := immutableFiles(s, binaries)
	if err != nil {
		return nil, err
	}
	immutable[checksumsName] = checksums(immutable)
	r := &Release{Hash: sha256Hex(immutable[checksumsName])[:hashLength], Files: map[string][]byte{}}
	for name, content := range immutable {
		r.Files[ReleasesPrefix+r.Hash+"/"+name] = content
	}
	if r.Files[EntryKey], err = scripts.Files.ReadFile("entry.sh"); err != nil {
		return nil, err
	}
	for _, c := range s.Clusters {
		r.Files[ClusterPrefix(c.Name)+pointerName] = []byte(r.Hash + "\n")
		if r.Files[ComputeScriptKey(c.Name)], err = computeScript(c); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func immutableFiles(s *settings.Settings, binaries map[string][]byte) (map[string][]byte, error) {
	if len(binaries) == 0 {
		return nil, errors.New("there is no pcacct binary for head nodes: build one with make")
	}
	bundle, err := headNodeBundle(s)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{bundleName: bundle}
	for arch, binary := range binaries {
		if len(binary) == 0 {
			return nil, fmt.Errorf("the %s pcacct binary for head nodes is empty: build it again with make", arch)
		}
		files["pcacct-linux-"+arch] = binary
	}
	return files, nil
}

// checksums lists the files as sha256sum does.
func checksums(files map[string][]byte) []byte {
	var list []byte
	for _, name := range slices.Sorted(maps.Keys(files)) {
		list = fmt.Appendf(list, "%s  %s\n", sha256Hex(files[name]), name)
	}
	return list
}

func sha256Hex(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
