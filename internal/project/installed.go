package project

import (
	"os"

	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/settings"
)

// LoadInstalled is [LoadSettings] for a command that may run on a head node: unless a file is
// named, the settings that the hooks installed there come first.
func LoadInstalled(path string) (*settings.Settings, error) {
	if path == "" && os.Getenv(SettingsVariable) == "" && exists(headnode.SettingsFile) {
		path = headnode.SettingsFile
	}
	return LoadSettings(path)
}
