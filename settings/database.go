package settings

import (
	"math"
	"regexp"
)

// Database is the Aurora MySQL cluster that slurmdbd writes to.
type Database struct {
	// EngineVersion is the Aurora MySQL version. It can only go up, and a change restarts the database. If unset, a
	// newer pcacct may raise it.
	EngineVersion string `json:"engine_version"`
	// MinCapacity is a serverless instance's minimum, in Aurora capacity units.
	MinCapacity float64 `json:"min_capacity"`
	// MaxCapacity is a serverless instance's maximum, in Aurora capacity units.
	MaxCapacity float64 `json:"max_capacity"`
	// InstanceClass is a provisioned class, such as db.r6g.large, to use instead of serverless instances.
	InstanceClass string `json:"instance_class,omitempty"`
	// Reader adds a standby instance in the second zone.
	Reader bool `json:"reader,omitempty"`
	// BackupDays is how many days automatic backups are kept, from 1 to 35.
	BackupDays int `json:"backup_days"`
	// Existing is your own MySQL or MariaDB server, to use instead of Aurora.
	Existing *ExistingDatabase `json:"existing,omitempty"`
	// CABundle makes slurmdbd verify the database's certificate. It is the RDS CA bundle: a path relative to the
	// settings file, or the PEM text.
	CABundle string `json:"ca_bundle,omitempty"`
}

// formerDefaultEngine is still accepted wherever the default is.
const formerDefaultEngine = "3.10.4"

func defaultDatabase() Database {
	return Database{EngineVersion: "3.10.6", MinCapacity: 0.5, MaxCapacity: 4, BackupDays: 14}
}

var (
	engineVersionPattern = regexp.MustCompile(`^(3\.[0-9]{2}|8\.4)\.[0-9]{1,2}$`)
	instanceClassPattern = regexp.MustCompile(`^db\.[a-z][a-z0-9-]*\.[a-z0-9]+$`)
)

func (d Database) validate(v validator, s *Settings) {
	d.validateCABundle(v)
	if d.Existing != nil {
		d.Existing.validate(v.in("existing"), s)
		d.refuseAuroraKeys(v)
		return
	}
	v.match("engine_version", d.EngineVersion, engineVersionPattern, "an Aurora MySQL version in three parts, such as 3.10.6 or 8.4.7")
	if d.InstanceClass != "" {
		v.match("instance_class", d.InstanceClass, instanceClassPattern,
			"an RDS instance class, such as db.r6g.large; remove it for serverless")
		v.unused("it sizes a serverless instance, and instance_class names a provisioned one", map[string]bool{
			"min_capacity": d.MinCapacity != defaultDatabase().MinCapacity,
			"max_capacity": d.MaxCapacity != defaultDatabase().MaxCapacity,
		})
	}
	validateCapacity(v, "min_capacity", d.MinCapacity, 0)
	validateCapacity(v, "max_capacity", d.MaxCapacity, 1)
	if d.MinCapacity > d.MaxCapacity {
		v.errorf("min_capacity", "min_capacity is %v, above max_capacity of %v; lower it, or raise max_capacity",
			d.MinCapacity, d.MaxCapacity)
	}
	if d.MinCapacity == 0 && engineVersionPattern.MatchString(d.EngineVersion) && d.EngineVersion < "3.08" {
		v.errorf("min_capacity", "Aurora MySQL %s cannot scale to 0; use min_capacity: 0.5, or version 3.08 or later", d.EngineVersion)
	}
	v.between("backup_days", d.BackupDays, 1, 35)
}

func (d Database) refuseAuroraKeys(v validator) {
	usual := defaultDatabase()
	v.unused("it describes a new database, and existing names yours", map[string]bool{
		"engine_version": d.EngineVersion != usual.EngineVersion && d.EngineVersion != formerDefaultEngine,
		"min_capacity":   d.MinCapacity != usual.MinCapacity,
		"max_capacity":   d.MaxCapacity != usual.MaxCapacity,
		"instance_class": d.InstanceClass != "",
		"reader":         d.Reader,
		"backup_days":    d.BackupDays != usual.BackupDays,
	})
}

func validateCapacity(v validator, key string, units, least float64) {
	const most = 256
	if units < least || units > most || math.Mod(units, 0.5) != 0 {
		v.errorf(key, "%s is %v; it must be from %v to %d, in steps of 0.5", key, units, least, most)
	}
}
