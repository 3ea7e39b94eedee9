package settings

// Network is the VPC that holds the clusters and the database.
type Network struct {
	// CIDR is the VPC's address range, a /16. It cannot change after the first deployment.
	CIDR string `json:"cidr"`
	// Zones names two to four availability zones. The first holds the head node and the compute
	// nodes. Add zones at the end; never reorder them. Unset, the region's first two are used.
	Zones []string `json:"zones,omitempty"`
	// ComputeZones is how many of the zones, counted from the first, have a compute subnet.
	ComputeZones int `json:"compute_zones"`
	// PublicHeadNode gives head nodes a public address. It needs ssh_from.
	PublicHeadNode bool `json:"public_head_node,omitempty"`
	// SSHFrom is the address range that may reach a head node's SSH port. Unset, none may:
	// connect through Session Manager.
	SSHFrom string `json:"ssh_from,omitempty"`
}

func defaultNetwork() Network {
	return Network{CIDR: "10.0.0.0/16", ComputeZones: 1}
}
