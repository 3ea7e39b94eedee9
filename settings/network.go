package settings

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"pcluster-accounting/internal/pcluster"
)

// Network is the VPC that holds the clusters and the database.
type Network struct {
	// CIDR is the VPC's address range, a /16. It cannot change after the first deployment.
	CIDR string `json:"cidr"`
	// Zones lists two to four availability zones. The first holds the head node. Add zones only at the end. If unset,
	// the region's first two are used.
	Zones []string `json:"zones,omitempty"`
	// ComputeZones is how many of the zones, counted from the first, have a compute subnet.
	ComputeZones int `json:"compute_zones"`
	// PublicHeadNode gives head nodes a public address. It needs ssh_from.
	PublicHeadNode bool `json:"public_head_node,omitempty"`
	// SSHFrom is the address range that may reach head nodes by SSH. If unset, the port is closed.
	SSHFrom string `json:"ssh_from,omitempty"`
	// NoInternet keeps the nodes off the internet. The stack's VPC gets endpoints for AWS services instead of a NAT
	// gateway.
	NoInternet bool `json:"no_internet,omitempty"`
	// ExtraEndpoints lists more AWS services to create endpoints for. Login nodes need autoscaling and
	// elasticloadbalancing.
	ExtraEndpoints []string `json:"extra_endpoints,omitempty"`
	// Existing is your own VPC, to use instead of a new one.
	Existing *ExistingVPC `json:"existing,omitempty"`
}

func defaultNetwork() Network {
	return Network{CIDR: "10.0.0.0/16", ComputeZones: 1}
}

const maxZones = 4

var zonePattern = regexp.MustCompile(`^[a-z]{2,4}(-[a-z]+)+-[0-9]+[a-z]$`)

func (n Network) validate(v validator, s *Settings) {
	n.validateSSH(v, s.Clusters)
	if n.NoInternet && n.PublicHeadNode {
		v.errorf("no_internet", "a public head node needs the internet; remove no_internet or public_head_node")
	}
	if n.Existing != nil {
		n.Existing.validate(v.in("existing"), s.OwnsDatabase())
		n.refuseNewVPCKeys(v)
		return
	}
	n.validateCIDR(v)
	n.validateZones(v, s.EffectiveRegion())
	for i, service := range n.ExtraEndpoints {
		v.match(fmt.Sprint("extra_endpoints.", i), service, servicePattern,
			"the part of an endpoint's service name after the region, such as fsx or ecr.api")
	}
}

var servicePattern = regexp.MustCompile(`^[a-z][a-z0-9-]*(\.[a-z][a-z0-9-]*){0,2}$`)

func (n Network) refuseNewVPCKeys(v validator) {
	usual := defaultNetwork()
	v.unused("it describes a new VPC, and existing names yours", map[string]bool{
		"cidr":            n.CIDR != usual.CIDR,
		"zones":           len(n.Zones) > 0,
		"compute_zones":   n.ComputeZones != usual.ComputeZones,
		"extra_endpoints": len(n.ExtraEndpoints) > 0,
	})
}

func (n Network) validateCIDR(v validator) {
	switch cidr, err := netip.ParsePrefix(n.CIDR); {
	case err != nil || !cidr.Addr().Is4() || cidr.Bits() != 16 || cidr != cidr.Masked():
		v.errorf("cidr", "cidr is %q; it must be an IPv4 range of size /16, such as 10.0.0.0/16", n.CIDR)
	case !cidr.Addr().IsGlobalUnicast() || cidr.Addr().As4()[0] == 0:
		v.errorf("cidr", "cidr is %s, a reserved range that no VPC may have; use a private one, such as 10.0.0.0/16", cidr)
	}
}

func (n Network) validateZones(v validator, region string) {
	if len(n.Zones) == 1 || len(n.Zones) > maxZones {
		v.errorf("zones", "zones lists %d; it must list 2 to %d, because Aurora needs subnets in two zones", len(n.Zones), maxZones)
	}
	for i, zone := range n.Zones {
		path := fmt.Sprint("zones.", i)
		switch {
		case !zonePattern.MatchString(zone):
			v.errorf(path, "%q is not the name of an availability zone; write a name such as us-east-1a, not an id", zone)
		case slices.Index(n.Zones, zone) < i:
			v.errorf(path, "%s is listed twice; name a different zone", zone)
		case region != "" && zone[:len(zone)-1] != region:
			v.errorf(path, "%s is not in %s; name a zone of that region, such as %sa", zone, region, region)
		}
	}
	if available := max(len(n.Zones), 2); n.ComputeZones < 1 || n.ComputeZones > available {
		v.errorf("compute_zones", "compute_zones is %d; it must be from 1 to %d, or list more zones", n.ComputeZones, available)
	}
}

func (n Network) validateSSH(v validator, clusters []Cluster) {
	if n.SSHFrom == "" {
		if n.PublicHeadNode {
			v.errorf("public_head_node",
				"a public head node needs ssh_from; add the range that may reach it, such as ssh_from: 203.0.113.0/24")
		}
		return
	}
	cidr, err := netip.ParsePrefix(n.SSHFrom)
	switch {
	case strings.HasPrefix(n.SSHFrom, "pl-"):
		v.id("ssh_from", n.SSHFrom, "pl")
		isTooOld := func(c Cluster) bool { return c.lacks(pcluster.Version.HasPrefixListsForSSH) }
		if i := slices.IndexFunc(clusters, isTooOld); i >= 0 {
			v.errorf("ssh_from",
				"ParallelCluster %s, which %s uses, takes no prefix list; name an IPv4 range, or use version 3.7 or later",
				clusters[i].PclusterVersion, clusters[i].Name)
		}
	case err != nil || !cidr.Addr().Is4():
		v.errorf("ssh_from", "ssh_from is %q; it must be an IPv4 range, such as 203.0.113.0/24, or /32 for one address", n.SSHFrom)
	case cidr != cidr.Masked():
		v.errorf("ssh_from",
			"ssh_from is %s, which does not start its range; write %s for the range, or %s/32 for the one address", cidr,
			cidr.Masked(), cidr.Addr())
	}
}
