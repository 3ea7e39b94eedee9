package clusterconfig

import (
	"net/netip"

	"pcluster-accounting/internal/files/yamldoc"
)

// nobody is a range that no other host has. Left unset, AllowedIps would be the whole internet.
const nobody = "127.0.0.1/32"

// restrictSSH leaves the key pair to the user. CloudFormation would store the private key of one that the stack made in
// Parameter Store, where every instance with the usual Session Manager policy could read it.
func (r *renderer) restrictSSH() {
	if r.cluster.Adopted {
		return // its users would be locked out
	}
	head := r.mapping(r.config.Node, "HeadNode")
	ssh, from := r.mapping(head, "Ssh"), r.settings.Network.SSHFrom
	if from != "" {
		r.require(ssh, "AllowedIps", from, "remove this line, or change network.ssh_from in pcacct.yaml")
		if network := r.settings.Network; network.Existing == nil && !network.PublicHeadNode && isPublicRange(from) {
			r.problems.Warnf(r.config.Locate("HeadNode"),
				"ssh_from is on the internet, but the head node is private, and an update cannot move it; "+
					"set network.public_head_node in pcacct.yaml")
		}
		if ssh.Get("KeyName") == nil && r.config.Get("DirectoryService") == nil {
			r.problems.Warnf(r.config.Locate("HeadNode"),
				"ssh_from opens SSH, but no key pair can log in, and an update cannot add one; "+
					"name yours under HeadNode, Ssh, KeyName")
		}
		return
	}
	if !ssh.Get("AllowedIps").IsNull() {
		return
	}
	ssh.Set("AllowedIps", yamldoc.String(nobody))
	if key := ssh.Get("KeyName"); key != nil && head.Get("Networking", "SecurityGroups") == nil {
		r.problems.Warnf(key.Position(),
			"no range is named for SSH, so the port stays closed and this key works only through Session Manager; "+
				"add AllowedIps to open it")
	}
	for _, pool := range r.config.Get("LoginNodes", "Pools").Items() {
		if pool.Get("Ssh", "AllowedIps") == nil && pool.Get("Networking", "SecurityGroups") == nil {
			r.problems.Warnf(pool.Position(),
				"login nodes take the head node's SSH range, and none is named, so nobody can log in; "+
					"set network.ssh_from in pcacct.yaml")
		}
	}
}

func isPublicRange(cidr string) bool {
	prefix, err := netip.ParsePrefix(cidr)
	return err == nil && !prefix.Addr().IsPrivate()
}
