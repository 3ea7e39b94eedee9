package settings

// Database is the Aurora MySQL cluster that slurmdbd writes to.
type Database struct {
	// EngineVersion is an Aurora MySQL version, such as 3.10.4 or 8.4.7.
	EngineVersion string `json:"engine_version"`
	// MinCapacity is the fewest Aurora capacity units that a serverless instance scales down to.
	MinCapacity float64 `json:"min_capacity"`
	// MaxCapacity is the most Aurora capacity units that a serverless instance scales up to.
	MaxCapacity float64 `json:"max_capacity"`
	// InstanceClass, such as db.r6g.large, makes the instances provisioned instead of serverless.
	InstanceClass string `json:"instance_class,omitempty"`
	// Reader adds a standby instance in the second zone.
	Reader bool `json:"reader,omitempty"`
	// BackupDays is how long automatic backups are kept, from 1 to 35.
	BackupDays int `json:"backup_days"`
}

func defaultDatabase() Database {
	return Database{EngineVersion: "3.10.4", MinCapacity: 0.5, MaxCapacity: 4, BackupDays: 14}
}
