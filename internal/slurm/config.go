package slurm

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
)

// Config is the configuration that a running daemon reports, which may differ from its file.
type Config map[string]string

// ControllerConfig asks slurmctld.
func (c Client) ControllerConfig(ctx context.Context) (Config, error) {
	text, err := c.run(ctx, "scontrol", "show", "config")
	if err != nil {
		return nil, err
	}
	if config := parseConfig(text); config.Get("ClusterName") != "" {
		return config, nil
	}
	return nil, errors.New("scontrol show config printed no ClusterName")
}

// DatabaseConfig asks slurmdbd, which tells any user.
func (c Client) DatabaseConfig(ctx context.Context) (Config, error) {
	text, err := c.run(ctx, "sacctmgr", "show", "config")
	if err != nil {
		return nil, err
	}
	return parseDatabaseConfig(text)
}

// parseDatabaseConfig leaves out the first section, which is the client's own configuration.
func parseDatabaseConfig(text string) (Config, error) {
	_, section, _ := strings.Cut(text, "SlurmDBD configuration:")
	if config := parseConfig(section); len(config) > 0 {
		return config, nil
	}
	return nil, errors.New("sacctmgr show config printed nothing from slurmdbd")
}

func parseConfig(text string) Config {
	config := Config{}
	for line := range strings.Lines(text) {
		key, value, ok := strings.Cut(strings.Replace(line, asOfKey+" ", asOfKey+"=", 1), "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		if _, seen := config[key]; ok && !seen {
			config[key] = strings.TrimPrefix(value, "(null)")
		}
	}
	return config
}

// asOfKey begins the line above the keys.
const asOfKey = "Configuration data as of"

// AsOf returns the time by slurmctld's clock at which it answered, or the zero time.
func (c Config) AsOf() time.Time { return parseTime(c.Get(asOfKey)) }

// Get returns a key's value, which is empty if it is unset. Keys have no case.
func (c Config) Get(key string) string { return c[strings.ToLower(key)] }

// LearnsOfLoadedUsers reports whether this slurmctld is told of the users that sacctmgr load adds.
// It was in 24.11, and is not in 25.11.
func (c Config) LearnsOfLoadedUsers() bool { return c.Get("SLURM_VERSION") < "25" }

// ReloadsOnReconfigure reports whether scontrol reconfigure makes this slurmctld read the accounts and users from the
// database again. Before 23.11 it only looks up the user ids that it lacks.
func (c Config) ReloadsOnReconfigure() bool { return c.Get("SLURM_VERSION") >= "23.11" }

// List returns the items of a value such as AccountingStorageTRES.
func (c Config) List(key string) []string {
	return strings.FieldsFunc(c.Get(key), func(r rune) bool { return r == ',' || r == ' ' })
}

// Has reports whether a list holds exactly that item, so gres/gpumem is not gres/gpu.
func (c Config) Has(key, item string) bool {
	return slices.ContainsFunc(c.List(key), func(have string) bool { return strings.EqualFold(have, item) })
}
