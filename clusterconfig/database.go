package clusterconfig

import (
	"net"
	"slices"

	"pcluster-accounting/internal/outputs"
	"pcluster-accounting/internal/yamldoc"
)

func (r *renderer) connectDatabase() {
	slurm := r.mapping(r.config.Node, "Scheduling", "SlurmSettings")
	if external := slurm.Get("ExternalSlurmdbd"); external != nil {
		r.problems.Errorf(external.Position(), "ExternalSlurmdbd excludes a database of the cluster's own; remove it to use the stack's")
		return
	}
	const fix = "remove Database to use the stack's"
	hadAccounting := !slurm.Get("Database").IsNull()
	r.stopsFleet = r.stopsFleet || !hadAccounting
	database := r.mapping(slurm, "Database")
	host, port := r.output(outputs.DatabaseHost), r.output(outputs.DatabasePort)
	if database.Get("Uri").Text() != host || port != "3306" {
		r.require(database, "Uri", net.JoinHostPort(host, port), fix)
	}
	r.require(database, "UserName", r.output(outputs.DatabaseAdminUser), fix)
	r.require(database, "PasswordSecretArn", r.output(outputs.DatabaseSecretArn), fix)
	switch {
	case r.cluster.Adopted && (hadAccounting || r.cluster.DatabaseName == ""):
		r.keepDatabaseName(database)
	case r.version.HasDatabaseName():
		r.require(database, "DatabaseName", r.cluster.EffectiveDatabaseName(), "to keep this name, set the cluster's database_name in pcacct.yaml")
	}
	r.joinSecurityGroup(r.output(outputs.DatabaseClientSecurityGroup))
}

// joinSecurityGroup adds a group to the head node. SecurityGroups would replace ParallelCluster's
// own group and cut the head node off, so it is used only where the base already does so.
func (r *renderer) joinSecurityGroup(id string) {
	networking := r.mapping(r.config.Node, "HeadNode", "Networking")
	key := "AdditionalSecurityGroups"
	if len(networking.Get("SecurityGroups").Items()) > 0 {
		key = "SecurityGroups"
	}
	if groups := r.list(networking, key); !slices.Contains(groups.Texts(), id) {
		groups.Children = append(groups.Children, yamldoc.String(id))
	}
}
