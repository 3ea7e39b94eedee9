// Package installed finds the settings for a command that may run on a cluster: unless a file is named,
// the settings that the hooks installed there come first.
package installed

import (
	"errors"
	"os"

	"pcluster-accounting/internal/headnode"
	"pcluster-accounting/internal/project"
	"pcluster-accounting/settings"
)

// Settings is [project.LoadSettings] with the installed settings first.
func Settings(path string) (*settings.Settings, error) {
	return project.LoadSettings(orInstalled(path))
}

// WholeSettings is [Settings] for a command that divides a bill or writes a ledger. It refuses the settings that a head
// node shares with its users, which leave out who pays for what.
func WholeSettings(path string) (*settings.Settings, error) {
	if isOnlyAPart(path) {
		return nil, errors.New("this needs all of the settings, and only a part is shared with users; " +
			"use sudo on the head node, or name the whole file with --settings")
	}
	return Settings(path)
}

// SettingsForCosts is [Settings] for a command that shows what jobs cost. It warns if the costs depend on what is not shared with users.
func SettingsForCosts(path string, warn func(string)) (*settings.Settings, error) {
	s, err := Settings(path)
	if err == nil && s.Billing.Spread == settings.SpreadByCause && isOnlyAPart(path) {
		warn("users are not told which labs own nodes, so a cost may include unused time that the invoice charges to an owner")
	}
	return s, err
}

func isOnlyAPart(path string) bool {
	node := headnode.This()
	return node.Shared && orInstalled(path) == node.SettingsFile()
}

// Project is [project.Open] with the installed settings first.
func Project(path string) (*project.Project, error) { return project.Open(orInstalled(path)) }

func orInstalled(path string) string {
	if path != "" || os.Getenv(project.SettingsVariable) != "" {
		return path
	}
	file := headnode.This().SettingsFile()
	if _, err := os.Lstat(file); errors.Is(err, os.ErrNotExist) {
		return ""
	}
	return file
}
