package settings

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pcluster-accounting/internal/pcluster"
)

// ExistingVPC is a VPC that you already have. It needs DNS support and DNS host names.
type ExistingVPC struct {
	// VPC is the VPC's id.
	VPC string `json:"vpc" jsonschema:"required"`
	// HeadNodeSubnet is the subnet id for head nodes.
	HeadNodeSubnet string `json:"head_node_subnet" jsonschema:"required"`
	// ComputeSubnets lists one subnet id for each zone, the head node's zone first.
	ComputeSubnets []string `json:"compute_subnets" jsonschema:"required"`
	// DatabaseSubnets lists subnet ids in at least two zones. It is required if the stack creates the database.
	DatabaseSubnets []string `json:"database_subnets,omitempty"`
}

func (e *ExistingVPC) validate(v validator, needsDatabase bool) {
	v.id("vpc", e.VPC, "vpc")
	v.id("head_node_subnet", e.HeadNodeSubnet, "subnet")
	validateSubnets(v, "compute_subnets", e.ComputeSubnets)
	validateSubnets(v, "database_subnets", e.DatabaseSubnets)
	if len(e.ComputeSubnets) == 0 {
		v.errorf("compute_subnets", "compute_subnets is missing; list at least one subnet, which may be the head node's")
	}
	if needsDatabase && len(e.DatabaseSubnets) < 2 {
		v.errorf("database_subnets", "database_subnets lists %d; list at least 2, because Aurora needs subnets in two zones",
			len(e.DatabaseSubnets))
	}
}

func validateSubnets(v validator, key string, ids []string) {
	for i, id := range ids {
		path := fmt.Sprint(key, ".", i)
		if slices.Index(ids, id) < i {
			v.errorf(path, "%s is listed twice; name a subnet in another zone", id)
		} else {
			v.id(path, id, "subnet")
		}
	}
}

// ExistingDatabase is a MySQL or MariaDB server that you already have, on AWS or elsewhere.
type ExistingDatabase struct {
	// Host is the server's name or IPv4 address.
	Host string `json:"host" jsonschema:"required"`
	// Port is the server's port. The default is 3306.
	Port int `json:"port,omitempty"`
	// User is the user that slurmdbd logs in as. It needs every privilege on each cluster's database.
	User string `json:"user" jsonschema:"required"`
	// Secret is the full ARN of the secret whose whole value is that user's password.
	Secret string `json:"secret" jsonschema:"required"`
	// SecretKMSKey is the ARN of the secret's customer-managed KMS key, if any.
	SecretKMSKey string `json:"secret_kms_key,omitempty"`
	// ClientSecurityGroup is the id of a security group that the server already allows. If unset, the stack creates
	// one.
	ClientSecurityGroup string `json:"client_security_group,omitempty"`
	// ServerSecurityGroup is the id of the server's security group. The stack opens it to head nodes.
	ServerSecurityGroup string `json:"server_security_group,omitempty"`
}

var userPattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.@-]*$`)

func (e *ExistingDatabase) validate(v validator, s *Settings) {
	validateAddress(v, e.Host, e.Port)
	v.match("user", e.User, userPattern, "a user name of letters, digits and _ . @ -")
	if strings.Contains(e.Secret, ":secret:rds!") {
		v.errorf("secret",
			"RDS manages this secret, which holds JSON and rotates; "+
				"make a database user for Slurm, and a secret that holds only its password")
	} else {
		v.arn("secret", e.Secret, secretARN, s.EffectiveRegion())
	}
	v.optionalARN("secret_kms_key", e.SecretKMSKey, keyARN, s.EffectiveRegion())
	validateSecurityGroup(v, "client_security_group", e.ClientSecurityGroup, s)
	if e.ClientSecurityGroup != "" && e.ServerSecurityGroup != "" {
		v.errorf("server_security_group",
			"the server already admits client_security_group, so no rule is needed; remove one of the two")
	} else {
		validateSecurityGroup(v, "server_security_group", e.ServerSecurityGroup, s)
	}
}

// ExternalSlurmdbd is a slurmdbd that you already run.
type ExternalSlurmdbd struct {
	// Host is the slurmdbd's host name or IPv4 address.
	Host string `json:"host" jsonschema:"required"`
	// Port is the slurmdbd's port. The default is 6819.
	Port int `json:"port,omitempty"`
	// MungeKeySecret is the full ARN of the secret that holds its munge key, in base64.
	MungeKeySecret string `json:"munge_key_secret" jsonschema:"required"`
	// SecretKMSKey is the ARN of the secret's customer-managed KMS key, if any.
	SecretKMSKey string `json:"secret_kms_key,omitempty"`
	// ClientSecurityGroup is the id of a security group that head and login nodes must join to reach the slurmdbd.
	ClientSecurityGroup string `json:"client_security_group,omitempty"`
}

func (e *ExternalSlurmdbd) validate(v validator, s *Settings) {
	validateAddress(v, e.Host, e.Port)
	v.arn("munge_key_secret", e.MungeKeySecret, secretARN, s.EffectiveRegion())
	v.optionalARN("secret_kms_key", e.SecretKMSKey, keyARN, s.EffectiveRegion())
	validateSecurityGroup(v, "client_security_group", e.ClientSecurityGroup, s)
}

// OwnsDatabase reports whether the stack makes the database, rather than using a server or a
// slurmdbd that exists.
func (s *Settings) OwnsDatabase() bool {
	return s.Database.Existing == nil && s.ExternalSlurmdbd == nil
}

func (s *Settings) validateExternalSlurmdbd(v validator) {
	if s.ExternalSlurmdbd == nil {
		return
	}
	s.ExternalSlurmdbd.validate(v.in("external_slurmdbd"), s)
	if s.Database != defaultDatabase() {
		v.errorf("database",
			"the external slurmdbd has its own database, so these settings would do nothing; "+
				"remove database or external_slurmdbd")
	}
	for i, c := range s.Clusters {
		if c.lacks(pcluster.Version.HasExternalSlurmdbd) {
			v.in("clusters", i).errorf("pcluster_version",
				"ParallelCluster %s cannot use an external slurmdbd; use version 3.10 or later", c.PclusterVersion)
		}
	}
}

// lacks reports whether the cluster's version of ParallelCluster is valid and does not have a feature.
func (c Cluster) lacks(feature func(pcluster.Version) bool) bool {
	version, err := pcluster.ParseVersion(c.PclusterVersion)
	return err == nil && !feature(version)
}

var hostPattern = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?$`)

func validateAddress(v validator, host string, port int) {
	v.match("host", host, hostPattern, "a host name or an IPv4 address alone, with no scheme and no port")
	if port != 0 {
		v.between("port", port, 1, 65535)
	}
}

func validateSecurityGroup(v validator, key, id string, s *Settings) {
	if id == "" {
		return
	}
	if s.Network.Existing == nil {
		v.errorf(key,
			"a security group works only in its own VPC, and the stack would make a new one; "+
				"name that VPC under network.existing, or remove %s", key)
		return
	}
	v.id(key, id, "sg")
}
