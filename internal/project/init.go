package project

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"

	"pcluster-accounting/clusterconfig"
	"pcluster-accounting/internal/atomicfile"
	"pcluster-accounting/settings"
)

//go:generate go run ./schemagen ../..

// SchemaFile is the JSON Schema of the settings, which the starter settings point editors to.
const SchemaFile = "pcacct.schema.json"

var (
	//go:embed starter/pcacct.yaml
	starterSettings []byte
	//go:embed starter/cdk.json
	starterCDK []byte
	//go:embed starter/pcacct.schema.json
	schema []byte
)

// Init writes those of a new project's files that dir does not have yet.
func Init(dir string) (written, kept []string, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, nil, fmt.Errorf("cannot create the folder: %w", err)
	}
	cluster := settings.Default().Clusters[0]
	if own, err := LoadSettings(filepath.Join(dir, SettingsFile)); err == nil {
		cluster = own.Clusters[0] // its version decides the starter's operating system
	}
	for _, file := range []struct {
		name    string
		content []byte
	}{
		{SettingsFile, starterSettings},
		{BaseFile, clusterconfig.Starter(cluster)},
		{CDKFile, starterCDK},
		{SchemaFile, schema},
		{".gitignore", []byte("/cdk.out/\n")}, // it holds the head node's programs
	} {
		path := filepath.Join(dir, file.name)
		if exists(path) {
			kept = append(kept, path)
			continue
		}
		if err := atomicfile.Write(path, file.content); err != nil {
			return written, kept, err
		}
		written = append(written, path)
	}
	return written, kept, nil
}
