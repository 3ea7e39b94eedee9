package stack_test

import (
	"bytes"
	"path"
	"path/filepath"
	"regexp"
	"testing"

	"pcluster-accounting/internal/outputs"
	"pcluster-accounting/settings"
	"pcluster-accounting/test/golden"
)

var assetHash = regexp.MustCompile(`[0-9a-f]{64}\.zip`)

// The hashes are masked, so that editing a script or adding a setting changes no snapshot.
func TestSnapshots(t *testing.T) {
	eachScenario(t, func(t *testing.T, _ *settings.Settings, tpl *template) {
		text := assetHash.ReplaceAll(tpl.text, []byte("ASSET.zip"))
		for _, name := range []string{outputs.Release, outputs.SettingsDigest} {
			text = bytes.ReplaceAll(text, []byte(tpl.output(name)), []byte("HASH"))
		}
		golden.Check(t, filepath.Join("testdata", path.Base(t.Name())+".template.json"), append(text, '\n'))
	})
}
