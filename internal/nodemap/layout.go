// Package nodemap says which instance type stood behind a node at a moment. It learns that from
// the cluster's configuration, because a node's name can outlive a change of type.
package nodemap

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"pcluster-accounting/internal/instancetypes"
	"pcluster-accounting/internal/pcluster"
	"pcluster-accounting/internal/yamldoc"
	"pcluster-accounting/settings"
)

// Layout is a cluster's compute resources from one moment on. It is stored, so a field may be added but never changed.
type Layout struct {
	Since  time.Time `json:"since"`
	Groups []Group   `json:"groups"`
}

// Group is the nodes of one compute resource.
type Group struct {
	Queue         string   `json:"queue"`
	Resource      string   `json:"resource"`
	InstanceTypes []string `json:"instance_types"`
	Purchase      string   `json:"purchase"`
	// What Slurm can hand out on one node. CPUs is zero if a type's size was not known, and
	// MemoryMiB unless memory is scheduled.
	CPUs      int64 `json:"cpus"`
	GPUs      int64 `json:"gpus"`
	MemoryMiB int64 `json:"memory_mib"`
}

// FromClusterFile reads the layout that a ParallelCluster file describes.
func FromClusterFile(name string, data []byte, s *settings.Settings) (Layout, error) {
	root, err := yamldoc.Parse(name, data)
	if err != nil {
		return Layout{}, err
	}
	config := pcluster.Config{Node: root}
	var layout Layout
	for _, queue := range config.Queues() {
		for _, resource := range queue.Resources() {
			group := newGroup(queue, resource, s)
			if !schedulesMemory(config) {
				group.MemoryMiB = 0
			}
			layout.Groups = append(layout.Groups, group)
		}
	}
	if len(layout.Groups) == 0 {
		return Layout{}, fmt.Errorf("%s has no ComputeResources under Scheduling.SlurmQueues; name the file that the cluster was created from", name)
	}
	return layout, nil
}

func schedulesMemory(config pcluster.Config) bool {
	if custom := config.SlurmConf("SelectTypeParameters"); custom != nil {
		return strings.Contains(strings.ToLower(custom.Text()), "memory")
	}
	enabled, _ := config.SlurmSettings().Get("EnableMemoryBasedScheduling").Bool()
	return enabled
}

// schedulablePercent is the part of an instance's memory that ParallelCluster gives to Slurm by default.
const schedulablePercent = 95

// newGroup sizes a node as ParallelCluster does: by the smallest of the resource's types.
func newGroup(queue pcluster.Queue, resource pcluster.Resource, s *settings.Settings) Group {
	purchase := map[string]string{"SPOT": settings.Spot, "CAPACITY_BLOCK": settings.CapacityBlock}
	g := Group{
		Queue: queue.Name(), Resource: resource.Name(), InstanceTypes: []string{},
		Purchase: cmp.Or(purchase[strings.ToUpper(queue.Get("CapacityType").Text())], settings.OnDemand),
	}
	coresOnly, _ := resource.Get("DisableSimultaneousMultithreading").Bool()
	for i, name := range resource.InstanceTypes() {
		g.InstanceTypes = append(g.InstanceTypes, name.Text())
		t, _ := instancetypes.Find(name.Text(), s)
		cpus, gpus, memory := int64(t.VCPUs), int64(t.GPUs), int64(t.MemoryMiB)*schedulablePercent/100
		if coresOnly {
			cpus = int64(t.Cores)
		}
		if i > 0 {
			cpus, gpus, memory = min(cpus, g.CPUs), min(gpus, g.GPUs), min(memory, g.MemoryMiB)
		}
		g.CPUs, g.GPUs, g.MemoryMiB = cpus, gpus, memory
	}
	for _, given := range []*yamldoc.Node{resource.Get("SchedulableMemory"), resource.Get("CustomSlurmSettings", "RealMemory")} {
		if memory, ok := given.Int(); ok {
			g.MemoryMiB = int64(memory)
		}
	}
	return g
}

// Group returns the group that a node belongs to, or nil.
func (l *Layout) Group(node string) *Group {
	stem := strings.TrimRight(node, "0123456789")
	for i := range l.Groups {
		g := &l.Groups[i]
		if stem != node && (stem == g.Queue+"-st-"+g.Resource+"-" || stem == g.Queue+"-dy-"+g.Resource+"-") {
			return g
		}
	}
	return nil
}
