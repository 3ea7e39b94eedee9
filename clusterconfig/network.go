package clusterconfig

import (
	"cmp"
	"slices"
	"strings"

	"pcluster-accounting/internal/outputs"
	"pcluster-accounting/internal/pcluster"
	"pcluster-accounting/internal/yamldoc"
)

// nobody is a range that no other host has. Left unset, AllowedIps would be the whole internet.
const nobody = "127.0.0.1/32"

// previewRegion is the likeliest region of a stack that is not deployed yet.
func (r *renderer) previewRegion() string {
	region := r.settings.Region
	if zones := r.settings.Network.Zones; region == "" && len(zones) > 0 {
		region = strings.TrimRight(zones[0], "abcdefghijklmnopqrstuvwxyz")
	}
	if own := r.config.Get("Region"); region == "" && !isPlaceholder(own) {
		region = own.Text()
	}
	return cmp.Or(region, "us-east-1")
}

func (r *renderer) setRegion() {
	region := r.output(outputs.Region)
	if r.cluster.Adopted && r.config.Get("Region") == nil {
		return // an update cannot add it
	}
	fillFirst(r.config.Node, "Region", yamldoc.String(region))
	r.require(r.config.Node, "Region", region, "a cluster must be in its stack's region: remove this line, or set region in pcacct.yaml")
}

func (r *renderer) placeHeadNode() {
	networking := r.mapping(r.config.Node, "HeadNode", "Networking")
	subnet := yamldoc.String(r.output(outputs.HeadNodeSubnetID))
	r.checkSubnet(fill(networking, "SubnetId", subnet))
	if r.settings.Network.PublicHeadNode && !r.cluster.Adopted {
		fill(networking, "ElasticIp", yamldoc.Bool(true))
	}
	for _, pool := range r.config.Get("LoginNodes", "Pools").Items() {
		if pool.Kind == yamldoc.Mapping {
			r.place(pool, subnet.Text())
		}
	}
}

func (r *renderer) placeQueues() {
	for _, queue := range r.config.Queues() {
		subnets := r.computeSubnets()
		if !canSpanZones(queue) {
			subnets = subnets[:1]
		}
		r.place(queue.Node, subnets...)
	}
}

// place gives a queue or a login pool the subnets, unless it has its own.
func (r *renderer) place(owner *yamldoc.Node, subnets ...string) {
	for _, subnet := range fill(r.mapping(owner, "Networking"), "SubnetIds", yamldoc.Strings(subnets...)).Items() {
		r.checkSubnet(subnet)
	}
}

func (r *renderer) computeSubnets() []string {
	return strings.Split(r.output(outputs.ComputeSubnetIDs), ",")
}

// canSpanZones reports whether ParallelCluster lets the queue have more than one subnet.
func canSpanZones(queue pcluster.Queue) bool {
	bindsZone := func(n *yamldoc.Node) bool {
		group := n.Get("Networking", "PlacementGroup")
		return group != nil && !group.Get("Enabled").IsFalse() || n.Get("CapacityReservationTarget") != nil
	}
	return !bindsZone(queue.Node) && !slices.ContainsFunc(queue.Resources(), func(resource pcluster.Resource) bool {
		return bindsZone(resource.Node) || resource.Get("Instances") == nil || resource.Get("Efa", "Enabled").IsTrue()
	})
}

// checkSubnet warns of a subnet that is probably in another VPC than the database.
func (r *renderer) checkSubnet(subnet *yamldoc.Node) {
	ours := append(r.computeSubnets(), r.output(outputs.HeadNodeSubnetID))
	if !slices.Contains(ours, subnet.Text()) && !isPlaceholder(subnet) {
		r.problems.Warnf(subnet.Position(), "%s is not one of the stack's subnets, and the cluster must be in the database's VPC; remove it to use the stack's", subnet.Describe())
	}
}

func (r *renderer) restrictSSH() {
	head := r.mapping(r.config.Node, "HeadNode")
	ssh, from := r.mapping(head, "Ssh"), r.settings.Network.SSHFrom
	if from != "" {
		r.require(ssh, "AllowedIps", from, "remove this line, or change network.ssh_from in pcacct.yaml")
		if ssh.Get("KeyName") == nil && r.config.Get("DirectoryService") == nil {
			r.problems.Warnf(r.config.Locate("HeadNode"), "ssh_from opens SSH, but no key pair can log in, and an update cannot add one; name yours under HeadNode, Ssh, KeyName")
		}
		return
	}
	if !ssh.Get("AllowedIps").IsNull() {
		return
	}
	ssh.Set("AllowedIps", yamldoc.String(nobody))
	if key := ssh.Get("KeyName"); key != nil && head.Get("Networking", "SecurityGroups") == nil {
		r.problems.Warnf(key.Position(), "no range is named for SSH, so the port stays closed and this key works only through Session Manager; add AllowedIps to open it")
	}
	for _, pool := range r.config.Get("LoginNodes", "Pools").Items() {
		if pool.Get("Ssh", "AllowedIps") == nil && pool.Get("Networking", "SecurityGroups") == nil {
			r.problems.Warnf(pool.Position(), "login nodes take the head node's SSH range, and none is named, so nobody can log in; set network.ssh_from in pcacct.yaml")
		}
	}
}
